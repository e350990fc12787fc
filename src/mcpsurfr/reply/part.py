"""The reply of `read_url`: as much of one page as fits, and how to get the rest."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from mcpsurfr.extract.markdown import markdown
from mcpsurfr.faults import SearchError
from mcpsurfr.fragments import Selection
from mcpsurfr.page import Block, Page
from mcpsurfr.reply.cutting import main_blocks
from mcpsurfr.reply.gaps import unread_pages
from mcpsurfr.reply.header import Ceiling, Header

# The most of a part that one block may take. A larger block is divided.
_BLOCK_SHARE = 0.33
# In ordinary prose. Where a block of this size is too much, it is divided more finely.
_BYTES_PER_TOKEN = 3
_FINEST_BYTES = 16
# Where a heading that repeats the title is looked for.
_TOP_BLOCKS = 3


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    next_offset: int | None = None


@dataclass(frozen=True, slots=True)
class _Stretch:
    blocks: Sequence[Block]
    start: int  # The first one's offset.
    total: int  # The offset of the page's end.


def part(page: Page, selection: Selection, header: Header, offset: int, ceiling: Ceiling) -> Part:
    """A part ends between blocks."""
    blocks = list(selection.blocks)
    if not selection.anchor:
        blocks = _without_title(page.title, blocks)
    starts = _starts(blocks, 0)
    total = starts[-1]
    if offset >= total:
        raise SearchError(f"offset: {offset} is past the page's end, which is at {total}.")
    # Only the blocks within reach are divided. The one before shows that the page starts earlier.
    first = max(bisect_right(starts, offset) - 2, 0)
    end = bisect_right(starts, offset + ceiling.bytes)
    near = replace(page, blocks=tuple(blocks[first:end]))
    block_bytes = int(_BLOCK_SHARE * ceiling.bytes)
    if ceiling.tokens:
        block_bytes = min(block_bytes, _BYTES_PER_TOKEN * ceiling.tokens)
    while True:
        stretch = _Stretch(main_blocks(near, block_bytes), starts[first], total)
        longest = _longest(page, stretch, selection.anchor, header, offset, ceiling)
        if ceiling.holds(longest.text) or block_bytes <= _FINEST_BYTES:
            return longest
        block_bytes = max(block_bytes // 2, _FINEST_BYTES)


def _starts(blocks: Sequence[Block], start: int) -> list[int]:
    """Counted without white space, so that an offset holds however the blocks were divided."""
    sizes = (sum(map(len, block.text.split())) for block in blocks)
    return list(accumulate(sizes, initial=start))


def _longest(
    page: Page, stretch: _Stretch, anchor: str, header: Header, offset: int, ceiling: Ceiling
) -> Part:
    """With one block at least, even if that does not fit."""
    blocks, total = stretch.blocks, stretch.total
    starts = _starts(blocks, stretch.start)
    first = bisect_right(starts, offset) - 1
    if offset > starts[first]:
        blocks = [
            *blocks[:first],
            _rest(blocks[first], offset - starts[first]),
            *blocks[first + 1 :],
        ]
        starts[first] = offset

    def written(end: int) -> str:
        fields = {}
        if anchor:
            fields["section"] = "drop the #anchor for the whole page"
        if page.page_count > 1 and (first or starts[end] < total or _is_partial(page, blocks)):
            last = blocks[end - 1].page if starts[end] < total or anchor else page.last_page
            fields["pages"] = f"{blocks[first].page}-{last} of {page.page_count}"
        if starts[end] < total:
            fields["next"] = f"read_url with offset={starts[end]} (of {total})"
        elif unread_pages(page) and not anchor:
            fields["next"] = f"read_url with #page={page.last_page + 1} and no offset"
        return header.written(fields) + markdown(blocks[first:end], links=True)

    def up_to(end: int) -> Part:
        return Part(written(end), starts[end] if starts[end] < total else None)

    ends = range(first + 1, max(bisect_right(starts, starts[first] + ceiling.bytes), first + 2))
    longest = up_to(ends[-1])
    if ceiling.holds(longest.text):
        return longest
    end = first + max(1, bisect_right(ends, False, key=lambda end: not ceiling.holds(written(end))))
    # A heading belongs with what it heads.
    return up_to(end - (end > first + 1 and blocks[end - 1].kind in ("heading", "term")))


def _rest(block: Block, offset: int) -> Block:
    """What a part with more finely divided blocks left of this one."""
    places = (place for place, character in enumerate(block.text) if not character.isspace())
    return replace(block, text=block.text[next(islice(places, offset, None)) :], linked="")


def _is_partial(page: Page, blocks: Sequence[Block]) -> bool:
    return blocks[0].page > 1 or unread_pages(page)


def _without_title(title: str, blocks: list[Block]) -> list[Block]:
    """Without a heading at the top that only repeats the title."""
    for number, block in enumerate(blocks[:-1][:_TOP_BLOCKS]):
        if block.kind == "heading" and block.text in title and 2 * len(block.text) >= len(title):
            return blocks[:number] + blocks[number + 1 :]
    return blocks
