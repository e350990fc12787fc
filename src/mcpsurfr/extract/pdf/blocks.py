"""Lines joined into headings, paragraphs, items and code."""

import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from mcpsurfr.extract.markdown import escape_lines, escape_links
from mcpsurfr.extract.pdf.lines import BROKEN, Line
from mcpsurfr.extract.unspaced import unwrapped
from mcpsurfr.page import Block
from mcpsurfr.text import one_line

# Type this much larger than the body's is a heading: lower finds more, and mistakes lead-ins.
HEADING_SIZE = 1.15
# Lines this much further apart than usual part paragraphs: lower splits at formulas.
PARAGRAPH_GAP = 1.25

_BROKEN_WORD = re.compile(rf"(\w{{0,40}}){BROKEN}\n?(\w{{0,40}})")
_MARKER = re.compile(r"(?:[•◦▪■●‣\uf0a7\uf0b7] ?|[-–*] |(\d{1,3}[.)]) )(?=\S)")


def blocks_of(pages: list[list[Line]], first_page: int) -> Iterator[Block]:
    return _with_structure(_blocks(pages, first_page))


def _blocks(pages: list[list[Line]], first_page: int) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    compounds = {word.lower() for lines in pages for line in lines for word in _compounds(line)}
    edges = Counter(_shape(line) for lines in pages for line in {*lines[:1], *lines[-1:]})
    for number, lines in enumerate(pages, first_page):
        for group in _paragraphs(lines):
            line = group[0]
            running = (
                len(group) == 1
                and (line is lines[0] or line is lines[-1])
                and line.size < body * HEADING_SIZE
                and edges[_shape(line)] >= (3 if line.text.isdecimal() else max(3, len(pages) / 3))
                and len(lines) > 3
            )
            yield replace(_block(group, body, compounds), page=number, main=not running)


def _with_structure(blocks: Iterator[Block]) -> Iterator[Block]:
    """A number for each run of items, and `#page=N`, as viewers take it, for the first block of a
    page and for its headings."""
    group = page = 0
    in_list = False
    for block in blocks:
        anchors = (f"page={block.page}",) if block.level or block.page != page else ()
        page = block.page
        if block.main:  # A list goes on past a running head.
            group += block.kind == "item" and not in_list
            in_list = block.kind == "item"
        yield replace(block, anchors=anchors, groups=(group,) if block.kind == "item" else ())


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
        if before.fixed and line.fixed:
            ends = not 0 <= step < 3 * usual
        elif before.text.endswith(BROKEN):
            ends = False
        else:
            near = lines[max(0, n - 4) : n + 3]
            column = (o for o in near if abs(o.left - before.left) < 4 * before.size)
            room = max((other.right for other in column), default=0) - before.right
            ends = (
                step > usual * PARAGRAPH_GAP
                or (step < -1 and not line.text[0].islower())
                or abs(line.size - before.size) > 0.1 * line.size
                or bool(_MARKER.match(line.text))
                or (step > 0.5 and room > _first_word_width(line) + 2 * line.size)
            )
        if ends:
            yield lines[start:n]
            start = n
    if lines:
        yield lines[start:]


def _first_word_width(line: Line) -> float:
    """Had there been room for it on the line before, that line was ended on purpose."""
    word = line.text.split()[0]
    return line.size * (2 if unicodedata.east_asian_width(word[0]) in "WF" else 0.6 * len(word))


def _block(lines: list[Line], body: float, compounds: set[str]) -> Block:
    if all(line.fixed for line in lines):
        margin = min(line.left for line in lines)
        indents = (min(80, round((line.left - margin) / (0.6 * line.size))) for line in lines)
        code = "\n".join(" " * n + line.text for n, line in zip(indents, lines, strict=True))
        return Block("code", code.replace(BROKEN, "-"))

    def mend(found: re.Match[str]) -> str:
        hyphenated = f"{found[1]}-{found[2]}"
        keep = hyphenated.lower() in compounds or not found[2][:1].islower()
        return hyphenated if keep else found[1] + found[2]

    text = "\n".join(line.text for line in lines)
    if BROKEN in text:
        text = _BROKEN_WORD.sub(mend, text)
    text = escape_links(one_line(unwrapped(text)))
    size = lines[0].size / body
    if size >= HEADING_SIZE and len(text) < 200:
        return Block("heading", text, level=1 if size > 1.6 else 2 if size > 1.3 else 3)
    if marker := _MARKER.match(text):
        return Block("item", f"{marker[1] or '-'} {escape_lines(text[marker.end() :])}")
    return Block("prose", escape_lines(text))
