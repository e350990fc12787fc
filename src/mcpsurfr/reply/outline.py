"""A page's sections with their anchors and sizes, as many levels deep as fit."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from mcpsurfr import fragments, structure
from mcpsurfr.faults import SearchError
from mcpsurfr.fragments import Selection
from mcpsurfr.page import Block, Bookmark, Page
from mcpsurfr.reply.gaps import unread_pages
from mcpsurfr.reply.header import Ceiling, Header
from mcpsurfr.reply.part import Part
from mcpsurfr.reply.tokens import count_tokens
from mcpsurfr.text import clipped

# Without `max_tokens`. More shows another level of a large page, and is paid for by every outline.
USUAL_TOKENS = 1_000
_NAME_BYTES = 70
# Sizes come from this many blocks' first characters. More are truer, and slower on a huge page.
_SAMPLES, _SAMPLE_CHARS = 200, 300


@dataclass(frozen=True, slots=True)
class _Entry:
    level: int
    label: str  # Its name and anchor.
    size: str


def outline(
    page: Page, url: str, selection: Selection, header: Header, offset: int, ceiling: Ceiling
) -> Part:
    """`offset` counts lines, for a page whose first level alone is too long."""
    if page.page_count:
        entries, fields = _of_pdf(page, url)
    else:
        entries, fields = _of_sections(page, selection)
    if not entries:
        advice = "No sections. Read it without outline, or pass a query."
        return Part(header.written(fields) + advice)

    def written(lines: Sequence[str], **more: str) -> str:
        return header.written(fields | more) + "\n".join(lines)

    levels = sorted({entry.level for entry in entries})
    # A title above everything else is no outline yet.
    while len(levels) > 1 and sum(entry.level <= levels[0] for entry in entries) == 1:
        del levels[0]
    if not offset:
        for level in reversed(levels):
            if ceiling.holds(text := written(_lines(entries, level), **_deeper(entries, level))):
                return Part(text)

    lines, deeper = _lines(entries, levels[0]), _deeper(entries, levels[0])
    if offset >= len(lines):
        raise SearchError(f"offset: {offset} is past the outline's end, which is at {len(lines)}.")

    def up_to(end: int) -> str:
        following = f"outline with offset={end} (of {len(lines)})" if end < len(lines) else ""
        return written(lines[offset:end], **deeper, next=following)

    ends = range(offset + 1, len(lines) + 1)
    count = bisect_right(ends, False, key=lambda end: not ceiling.holds(up_to(end)))
    end = offset + max(count, 1)
    return Part(up_to(end), end if end < len(lines) else None)


def _deeper(entries: Sequence[_Entry], level: int) -> dict[str, str]:
    folded = any(entry.level > level for entry in entries)
    return {"more": "outline an #anchor for its +N subsections"} if folded else {}


def _lines(entries: Sequence[_Entry], deepest: int) -> list[str]:
    top = min(entry.level for entry in entries)
    shown = [number for number, entry in enumerate(entries) if entry.level <= deepest]
    lines = []
    for number, following in zip(shown, [*shown[1:], len(entries)], strict=True):
        entry, folded = entries[number], following - number - 1
        size = f"{entry.size}, +{folded}" if folded else entry.size
        lines.append(f"{'  ' * (entry.level - top)}- {entry.label} ({size})")
    return lines


def _of_sections(page: Page, selection: Selection) -> tuple[list[_Entry], dict[str, str]]:
    blocks = [block for block in page.blocks if block.main]
    starts = list(accumulate((len(block.linked or block.text) for block in blocks), initial=0))
    tokens_per_char = _tokens_per_char(blocks)
    selected = set(map(id, selection.blocks))
    levels: list[int] = []
    entries = []
    for section in fragments.anchored_sections(page.blocks):
        levels.append(0 if section.parent is None else levels[section.parent] + 1)
        if id(blocks[section.start]) not in selected:
            continue
        label = fragments.written(section.anchor)
        # A definition's anchor says what its signature would, in fewer words.
        name = section.name.partition("(")[0].strip("`* ")
        if not (section.is_definition and name and section.anchor.endswith(name.split()[-1])):
            label = f"{clipped(section.name, _NAME_BYTES)} {label}"
        tokens = tokens_per_char * (starts[section.end] - starts[section.start])
        entries.append(_Entry(levels[-1], label, _rounded(tokens)))
    whole = f"the page has about {_rounded(tokens_per_char * starts[-1])}"
    return entries, {"sizes": f"in tokens; {whole}"}


def _tokens_per_char(blocks: Sequence[Block]) -> float:
    sampled = blocks[:: 1 + len(blocks) // _SAMPLES]
    texts = [(block.linked or block.text)[:_SAMPLE_CHARS] for block in sampled]
    return count_tokens("\n".join(texts)) / max(1, sum(map(len, texts)))


def _rounded(tokens: float) -> str:
    rounded = max(1, round(float(f"{tokens:.2g}")))
    return f"{rounded / 1000:g}k" if rounded >= 1000 else str(rounded)


def _of_pdf(page: Page, url: str) -> tuple[list[_Entry], dict[str, str]]:
    fields = {"sizes": f"in pages; the file has {page.page_count}"}
    marks, last = list(page.bookmarks), page.page_count
    if not marks:
        marks, last = _headings(page), page.last_page
        if unread_pages(page):
            fields["pages"] = f"up to {last}; outline #page={last + 1} for more"

    ends = [last] * len(marks)
    open_ones: list[int] = []
    for number, mark in enumerate(marks):
        while open_ones and marks[open_ones[-1]].level >= mark.level:
            ends[open_ones.pop()] = mark.page - 1
        open_ones.append(number)
    entries = [
        _Entry(
            mark.level,
            f"{clipped(mark.name, _NAME_BYTES)} #page={mark.page}",
            str(max(1, end - mark.page + 1)),
        )
        for mark, end in zip(marks, ends, strict=True)
    ]
    if fragments.names_a_page(url) and page.bookmarks:
        entries = entries[_at_page(marks, fragments.page_number(url))]
    return entries, fields


def _headings(page: Page) -> list[Bookmark]:
    blocks = [replace(block, depth=0) for block in page.blocks if block.main and block.level]
    return [
        Bookmark(section.name, blocks[section.start].level, blocks[section.start].page)
        for section in structure.sections(blocks)
    ]


def _at_page(marks: Sequence[Bookmark], number: int) -> slice:
    """The bookmarks that start on a page, or else the one that it is in, with those under them."""
    nearest = max((mark.page for mark in marks if mark.page <= number), default=0)
    there = [place for place, mark in enumerate(marks) if mark.page == nearest]
    if not there:
        return slice(None)
    level = min(marks[place].level for place in there)
    after = (place for place in range(there[-1] + 1, len(marks)) if marks[place].level <= level)
    return slice(there[0], next(after, len(marks)))
