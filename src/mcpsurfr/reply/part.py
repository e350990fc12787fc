"""The reply of `read_url`: as much of one page as fits, and how to get the rest."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from mcpsurfr import urls
from mcpsurfr.extract.markdown import markdown
from mcpsurfr.faults import SearchError
from mcpsurfr.page import Block, Page
from mcpsurfr.reply.cutting import main_blocks
from mcpsurfr.reply.data import TITLE_BYTES
from mcpsurfr.text import clipped

# The most of a part that one block may take, and its address. A larger block is divided.
_BLOCK_SHARE, _URL_SHARE = 0.33, 0.125
# Where a heading that repeats the title is looked for.
_TOP_BLOCKS = 3
_TRUNCATED = "truncated: the page was too large or too slow to read to its end"


def part(page: Page, url: str, offset: int, warnings: Sequence[str], *, max_bytes: int) -> str:
    """Offsets count characters of the blocks' text; a part starts and ends between blocks."""
    title, blocks = _titled(page.title, main_blocks(page, int(_BLOCK_SHARE * max_bytes)))
    # The caller knows the address that it asked for.
    address = (
        clipped(urls.readable(page.url), int(_URL_SHARE * max_bytes))
        if page.url != url or not title
        else ""
    )
    starts = list(accumulate((len(block.text) for block in blocks), initial=0))
    if offset >= starts[-1]:
        raise SearchError(f"offset: {offset} is past the page's end, which is at {starts[-1]}.")
    first = bisect_right(starts, offset) - 1
    notes = [*warnings, _TRUNCATED] if page.truncated else warnings

    def written(end: int) -> str:
        following = f"read_url with offset={starts[end]} (of {starts[-1]})"
        header = {
            "url": address,
            "date": page.date,
            "next": following if end < len(blocks) else "",
            "warnings": "; ".join(notes),
        }
        lines = "".join(f"{name}: {value}\n" for name, value in header.items() if value)
        return f"{title}{lines}\n{markdown(blocks[first:end], links=True)}"

    ends = range(first + 1, bisect_right(starts, starts[first] + max_bytes))
    if len((text := written(ends[-1])).encode()) <= max_bytes:
        return text
    end = first + max(1, bisect_right(ends, max_bytes, key=lambda end: len(written(end).encode())))
    # A heading belongs with what it heads.
    return written(end - (end > first + 1 and blocks[end - 1].kind == "heading"))


def _titled(title: str, blocks: list[Block]) -> tuple[str, list[Block]]:
    """The header's first line, and the blocks without a heading at the top that only repeats it."""
    line = f"# {clipped(title, TITLE_BYTES)}\n" if title else ""
    for number, block in enumerate(blocks[:-1][:_TOP_BLOCKS]):
        if block.kind == "heading" and block.text in line and 2 * len(block.text) >= len(title):
            return line, blocks[:number] + blocks[number + 1 :]
    return line, blocks
