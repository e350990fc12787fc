"""Lines joined into headings, paragraphs, items, code and rows."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from mcpsurfr.extract.markdown import cells_of, escape_lines, escape_links, row_text
from mcpsurfr.extract.pdf.lines import BROKEN, LEADER, Line, Table, first_word_width, spaces
from mcpsurfr.extract.pdf.tables import is_number
from mcpsurfr.extract.unspaced import unwrapped
from mcpsurfr.page import Block
from mcpsurfr.text import one_line

# Type this much larger than the body's is a heading: lower finds more, and mistakes lead-ins.
HEADING_SIZE = 1.15
# Lines this much further apart than usual part paragraphs: lower splits at formulas.
PARAGRAPH_GAP = 1.25
# A first row with a longer cell holds values, and does not name the columns.
MAX_COLUMN_NAME = 60

_BOLD_HEADING = re.compile(r"[^\W_].{1,70}[^\s.,:;。]")
_BROKEN_WORD = re.compile(rf"(\w{{0,40}}){BROKEN}\n?(\w{{0,40}})")
_MARKER = re.compile(r"(?:[•◦▪■●‣\uf0a7\uf0b7] ?|[-–*] |(\d{1,3}[.)]) )(?=\S)")


def blocks_of(pages: list[list[Line]], first_page: int) -> Iterator[Block]:
    return _with_structure(_blocks(pages, first_page))


def _blocks(pages: list[list[Line]], first_page: int) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += _chars(line)
    body = max(sizes, key=lambda size: sizes[size], default=1)
    hyphenated = (line for lines in pages for line in lines if "-" in line.text)
    compounds = {word.lower() for line in hyphenated for word in _compounds(line)}
    edges = Counter(_shape(line) for lines in pages for line in {*lines[:1], *lines[-1:]})
    open_header = ""
    for number, lines in enumerate(pages, first_page):
        header, open_header = open_header, ""
        for group in _paragraphs(lines):
            line = group[0]
            if line.table:
                rows = _rows(line.table, compounds, header)
                # `_with_structure` numbers the tables, and knows a new one by this mark.
                yield replace(rows[0], page=number, groups=(0,))
                yield from (replace(row, page=number) for row in rows[1:])
                header, open_header = "", rows[0].header
                continue
            running = (
                len(group) == 1
                and (line is lines[0] or line is lines[-1])
                and line.size < body * HEADING_SIZE
                and edges[_shape(line)] >= (3 if line.text.isdecimal() else max(3, len(pages) / 3))
                and (len(lines) > 3 or any(other.table for other in lines))
            )
            if not running and line is not lines[-1]:
                header = open_header = ""
            yield replace(_block(group, body, compounds), page=number, main=not running)


def _with_structure(blocks: Iterator[Block]) -> Iterator[Block]:
    """A number for each run of items and each table, and `#page=N`, as viewers take it, for the
    first block of a page and for its headings."""
    group = page = 0
    in_list = False
    for block in blocks:
        anchors = (f"page={block.page}",) if block.level or block.page != page else ()
        page = block.page
        if block.main:  # A list goes on past a running head.
            group += bool(block.groups) or (block.kind == "item" and not in_list)
            in_list = block.kind == "item"
        groups = (group,) if block.kind in ("item", "row") else ()
        yield replace(block, anchors=anchors, groups=groups) if anchors or groups else block


def _chars(line: Line) -> int:
    return (
        sum(len(cell) for row in line.table.rows for cell in row) if line.table else len(line.text)
    )


def _compounds(line: Line) -> list[str]:
    return [word.strip(".,;:()") for word in line.text.split() if "-" in word]


def _shape(line: Line) -> tuple[str, int]:
    """What a running head or foot has in common from page to page."""
    return re.sub(r"\d+", "", line.text), round(line.baseline)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = [(a.baseline - b.baseline) / b.size for a, b in pairwise(lines)]
    usual = statistics.median_low([step for step in steps if 0.8 < step < 2.6] or [1.2])
    start = 0
    for n, (before, line) in enumerate(pairwise(lines), 1):
        step = steps[n - 1]
        if before.table or line.table or before.alone or line.alone:
            ends = True
        elif before.fixed and line.fixed:
            ends = not 0 <= step < 3 * usual
        elif LEADER.search(before.text):
            ends = True
        elif before.text.endswith(BROKEN):
            ends = False
        else:
            near = lines[max(0, n - 4) : n + 3]
            column = (
                other
                for other in near
                if not other.table
                if abs(other.left - before.left) < 4 * before.size and other.size == before.size
            )
            room = max((other.right for other in column), default=0) - before.right
            ends = (
                step > usual * PARAGRAPH_GAP
                or (step < -1 and not line.text[0].islower())
                or abs(line.size - before.size) > 0.1 * line.size
                or bool(_MARKER.match(line.text))
                or (before.bold and not line.bold and line.text[0].isupper())
                or (step > 0.5 and room > first_word_width(line) + 2 * line.size)
            )
        if ends:
            yield lines[start:n]
            start = n
    if lines:
        yield lines[start:]


def _block(lines: list[Line], body: float, compounds: set[str]) -> Block:
    if all(line.fixed for line in lines):
        margin = min(line.left for line in lines)
        code = "\n".join(spaces((line.left - margin) / line.size) + line.text for line in lines)
        return Block("code", code.replace(BROKEN, "-"))
    text = _mended("\n".join(line.text for line in lines), compounds)
    size = lines[0].size / body
    if size >= HEADING_SIZE and len(text) < 200 and not lines[0].alone:
        return Block("heading", text, level=1 if size > 1.6 else 2 if size > 1.3 else 3)
    if len(lines) == 1 and lines[0].bold and size > 0.95 and _BOLD_HEADING.fullmatch(text):
        return Block("heading", text, level=4)
    if marker := _MARKER.match(text):
        return Block("item", f"{marker[1] or '-'} {escape_lines(text[marker.end() :])}")
    return Block("prose", escape_lines(text))


def _mended(lines: str, compounds: set[str]) -> str:
    """As one line. A broken word keeps its hyphen if the document has it so elsewhere."""

    def mend(found: re.Match[str]) -> str:
        hyphenated = f"{found[1]}-{found[2]}"
        keep = hyphenated.lower() in compounds or not found[2][:1].islower()
        return hyphenated if keep else found[1] + found[2]

    if BROKEN in lines:
        lines = _BROKEN_WORD.sub(mend, lines)
    return escape_links(one_line(unwrapped(LEADER.sub("...", lines))))


def _rows(table: Table, compounds: set[str], open_header: str) -> list[Block]:
    """`open_header` is that of a table that the page before ended with."""
    rows = [[_mended(cell, compounds) for cell in row] for row in table.rows]
    header = ""
    if len(rows) > 1 and _has_header(table):
        header = row_text(rows.pop(0))
    elif len(cells_of(open_header)) == len(rows[0]):
        header = open_header
    return [Block("row", row_text(row), header=header) for row in rows]


def _has_header(table: Table) -> bool:
    first, *others = table.rows
    if table.starts_bold:
        return True
    if any(map(is_number, first)) or any(len(cell) > MAX_COLUMN_NAME for cell in first):
        return False
    # Two columns of words are as often names and their meanings.
    if len(first) > 2 or all(is_number(row[-1]) for row in others if row[-1]):
        return True
    are_names = all(cell[:1].isupper() and cell.count(" ") < 3 for cell in first)
    return are_names and 2 * sum(row[-1].count(" ") > 2 for row in others) > len(others)
