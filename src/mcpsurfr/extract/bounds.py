"""Limits on the text that other text repeats: titles, headings, terms and tables' headers.

A passage is shown under these, so their size is paid for again with every passage. What is cut
from a block stays in the page, once, as ordinary text.
"""

from collections.abc import Iterator
from dataclasses import replace

from mcpsurfr.extract.markdown import cells_of
from mcpsurfr.page import Block, Page

# All in characters. Higher keeps more of them whole, and makes each passage under one cost more.
MAX_TITLE = 300
MAX_HEADING = 500
MAX_TERM = 800  # The longest signatures in real manuals have about 600.
MAX_HEADER = 1_000


def bounded(page: Page) -> Page:
    return replace(page, title=page.title[:MAX_TITLE], blocks=tuple(_bounded_blocks(page.blocks)))


def _bounded_blocks(blocks: tuple[Block, ...]) -> Iterator[Block]:
    long_header = short_header = ""
    for block in blocks:
        if len(block.header) > MAX_HEADER:
            if block.header != long_header:
                short_header = _shortened(block.header)
                yield replace(block, text=block.header, linked="", header="", anchors=())
            long_header = block.header
            yield replace(block, header=short_header)
        elif block.level and len(block.text) > MAX_HEADING:
            yield from _divided(block, MAX_HEADING, block.depth)
        elif block.kind == "term" and len(block.text) > MAX_TERM:
            yield from _divided(block, MAX_TERM, block.depth + 1)
        else:
            yield block


def _divided(block: Block, limit: int, depth_of_rest: int) -> Iterator[Block]:
    space = block.text.rfind(" ", limit // 2, limit)
    cut = space if space > 0 else limit
    yield replace(block, text=block.text[:cut], linked="")
    if block.kind == "verbatim":
        yield replace(block, text=block.text[cut:], level=0, anchors=())
    else:
        text = block.text[cut:].lstrip()
        yield replace(
            block, kind="prose", text=text, linked="", level=0, anchors=(), depth=depth_of_rest
        )


def _shortened(header: str) -> str:
    """The start of each column's name, or no header if there are too many columns even for that."""
    cells = cells_of(header)
    room = (MAX_HEADER - 1) // len(cells) - len(" … |")
    if room < 1:
        return ""
    names = (cell if len(cell) <= room else cell[:room] + "…" for cell in cells)
    return "| " + " | ".join(names) + " |"
