"""Blocks as Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from mcpsurfr.page import Block
from mcpsurfr.text import backticks

_STRUCTURE = re.compile(
    r"""^(?: \d{1,9} (?=[.)](?:\ |$))
           | (?= \#{1,6}(?:\ |$) | [-+*](?:\ |$) | [>|] | ``` (?!.*`) | ~~~ | <[A-Za-z/!?]
               | [-=_*][-=_*\ ]*$ | :?-+:?\ ?\| | \[[^\]\n]{1,999}\]: | \[page\ \d+\] ) )""",
    re.MULTILINE | re.VERBOSE | re.ASCII,
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_MARKER = re.compile(r"-(?!\d)|-?\d{1,10}[.)]")
_DESCRIPTION_INDENT = len(": ")
# Definitions that are nested deeper are written at this margin.
_MAX_MARGIN = 24


def escape_lines(text: str) -> str:
    """Prose whose lines cannot be taken for a heading, list, quote, fence, table or page mark."""
    if text[:1].isalpha() and "\n" not in text:
        return text
    return _STRUCTURE.sub(lambda found: found[0] + "\\", text)


def escape_links(text: str) -> str:
    return text.replace("](", "]\\(")


def row_text(cells: Iterable[str]) -> str:
    escaped = (cell.replace("|", "\\|") for cell in cells)
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in escaped)


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_EDGE.split(row)[1:-1]]


def markdown(blocks: Iterable[Block], *, links: bool) -> str:
    """Any subsequence of a page's blocks, in order.

    A definition is written as its term, and then its description after `: `, indented.
    """
    parts: list[str] = []
    margins = _Margins()
    before: Block | None = None
    for run in _runs(blocks):
        block = run[0]
        if block.page and block.page != (before.page if before else 0):
            parts += "\n\n", f"[page {block.page}]"
            before = None
        text = _written(run, links)
        margin = margins.place(block)
        is_described = before and before.kind == "term" and block.depth > before.depth
        if is_described and block.kind == "code":
            # A tab's sample is there to be pasted, and its fence already shows where it ends.
            margin = max(margin - _DESCRIPTION_INDENT, 0)
        if block.kind == "item":
            text = _outdented(text)
        if margin:
            text = "\n".join(line and " " * margin + line for line in text.split("\n"))
        if is_described and block.kind == "prose" and margin >= _DESCRIPTION_INDENT:
            parts += "\n", " " * (margin - _DESCRIPTION_INDENT) + ": " + text[margin:]
        elif before and before.kind == block.kind == "item":
            parts += "\n", text
        else:
            parts += "\n\n", text
        before = block
    return "".join(parts[1:])


class _Margins:
    """How far to indent each block. Text whose item or term is left out is not indented for it,
    since it would then read as code."""

    def __init__(self) -> None:
        # For each open item or term: the least depth and column of what it holds, and its margin.
        self._open: list[tuple[int, int, int]] = []

    def place(self, block: Block) -> int:
        column = _leading_spaces(block.text) if block.kind == "item" else block.indent
        while self._open and (block.depth < self._open[-1][0] or column < self._open[-1][1]):
            self._open.pop()
        margin = self._open[-1][2] if self._open else 0
        if block.kind == "term" and margin < _MAX_MARGIN:
            self._open.append((block.depth + 1, column, margin + _DESCRIPTION_INDENT))
        elif block.kind == "item" and (marker := _MARKER.match(block.text, column)):
            width = len(marker[0]) + 1
            self._open.append((block.depth, column + width, margin + width))
        return margin


def _runs(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """What is written as one piece: a table's rows, a file's lines, or any other block alone."""
    for (kind, *_), run in groupby(blocks, lambda b: (b.kind, b.page, b.header)):
        if kind == "verbatim":
            yield list(run)
        elif kind == "row":
            yield from (list(rows) for _, rows in groupby(run, lambda block: block.groups))
        else:
            yield from ([block] for block in run)


def _written(run: list[Block], links: bool) -> str:
    block = run[0]
    texts = [(links and each.linked) or each.text for each in run]
    match block.kind:
        case "heading":
            return f"{'#' * block.level} {texts[0]}"
        case "code":
            fence = backticks(block.text, 3)
            return f"{fence}{block.language}\n{block.text}\n{fence}"
        case "row":
            header = block.header or "|" + " |" * max(map(_columns, texts))
            return "\n".join([header, "|" + "---|" * _columns(header), *texts])
        case _:
            return "".join(texts)


def _columns(row: str) -> int:
    return len(_CELL_EDGE.findall(row)) - 1


def _leading_spaces(text: str) -> int:
    return len(text) - len(text.lstrip(" "))


def _outdented(item: str) -> str:
    margin = _leading_spaces(item)
    return item[margin:].replace("\n" + " " * margin, "\n")
