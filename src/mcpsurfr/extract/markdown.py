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


def escape_lines(text: str) -> str:
    """Prose whose lines cannot be taken for a heading, list, quote, fence, table or page mark."""
    if text[:1].isalpha() and "\n" not in text:
        return text
    return _STRUCTURE.sub(lambda found: found[0] + "\\", text)


def escape_links(text: str) -> str:
    return text.replace("](", "]\\(")


def markdown(blocks: Iterable[Block], *, links: bool) -> str:
    """Any subsequence of a page's blocks, in order."""
    parts: list[str] = []
    for page, on_page in groupby(blocks, lambda block: block.page):
        if page:
            parts.append(f"[page {page}]")
        for _, run in groupby(on_page, lambda block: (block.kind, block.header)):
            parts.extend(_written(list(run), links))
    return "\n\n".join(parts)


def _written(run: list[Block], links: bool) -> Iterator[str]:
    texts = [(links and block.linked) or block.text for block in run]
    match run[0].kind:
        case "heading":
            yield from (f"{'#' * b.level} {text}" for b, text in zip(run, texts, strict=True))
        case "code":
            for block in run:
                fence = backticks(block.text, 3)
                yield f"{fence}{block.language}\n{block.text}\n{fence}"
        case "row":
            header = run[0].header or "|" + " |" * max(map(_columns, texts))
            yield "\n".join([header, "|" + "---|" * _columns(header), *texts])
        case "item":
            yield "\n".join(_outdented(texts))
        case "verbatim":
            yield "".join(texts)
        case "prose" | "term":
            yield from texts


def _columns(row: str) -> int:
    return len(_CELL_EDGE.findall(row)) - 1


def _outdented(items: list[str]) -> Iterator[str]:
    """An indented item whose parent is left out would read as code."""
    margin = len(items[0])
    for item in items:
        margin = min(margin, len(item) - len(item.lstrip(" ")))
        yield item[margin:].replace("\n" + " " * margin, "\n")
