"""Writes chosen spans of a page as quotes: in its order, under their names, with the cuts shown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from mcpsurfr.page import Block
from mcpsurfr.rank.spans import Span, whole
from mcpsurfr.reply.layout import Group, Layout
from mcpsurfr.reply.links import with_links
from mcpsurfr.results import Quote
from mcpsurfr.structure import Section
from mcpsurfr.text import CUT, backticks, clipped

# In UTF-8 bytes. Longer says more of a signature or a header, in room that text could have had.
_NAME_BYTES, _OUTER_NAME_BYTES, _HEADER_BYTES = 220, 70, 400
_MOST_NAMES = 4
# A longer name says by itself what it is about, and one that is shorter may be "Example".
_SELF_EXPLAINING_BYTES = 32
# An anchor that a site's builder made up costs as much as a sentence, and may not last.
_MADE_UP = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{16}|.{100}")


def quotes(layout: Layout, spans: Sequence[Span], *, links: bool) -> list[Quote]:
    """`spans` is in page order, as `joined` gives them."""
    blocks = layout.blocks
    runs = [
        list(run)
        for _, run in groupby(spans, lambda s: (layout.holders[s.block], blocks[s.block].page))
    ]
    counts = _counts(layout, spans)
    written: list[Quote] = []
    for number, run in enumerate(runs):
        before = runs[number - 1][-1] if number else None
        after = runs[number + 1][0] if number + 1 < len(runs) else None
        lines = list(_lines(layout, run, links))
        if _starts_with_a_cut(layout, before, run[0]):
            lines = _marked_before(lines, layout, run[0].block)
        if _ends_with_a_cut(layout, run[-1], after):
            lines = _marked_after(lines, blocks[run[-1].block])
        heading = _heading(layout, before, run[0])
        note = _note(layout, [counts.pop(span.block) for span in run if span.block in counts])
        page = blocks[run[0].block].page
        written.append(Quote("\n".join(lines), heading, page, layout.document.is_snippet, note))
    return written


def anchor_of(layout: Layout, block: int) -> str:
    """`#` and the anchor of the nearest section around a block that has one, or nothing."""
    if page := layout.blocks[block].page:
        return f"#page={page}"
    for section in reversed(layout.trail(block)):
        is_whole_page = section.parent is None and layout.blocks[section.start].level == 1
        if section.anchor and not _MADE_UP.search(section.anchor) and not is_whole_page:
            return "#" + quote(section.anchor, safe="/?:@!$&'()*+,;=")
    return ""


def _lines(layout: Layout, run: list[Span], links: bool) -> Iterator[str]:
    last: Span | None = None
    for number, group in groupby(run, lambda span: span.block):
        block, spans = layout.blocks[number], list(group)
        before = layout.blocks[last.block] if last else None
        # A cut inside a block shows there, and that serves for the gap beside it too.
        shown = last and before and (last.end < len(before.text) or spans[0].start > 0)
        if last and number > last.block + 1 and not shown:
            yield CUT
        if block.header and not (before and before.header == block.header):
            yield " " * block.indent + clipped(block.header, _HEADER_BYTES)
        for line in _text(block, spans, links).split("\n"):
            yield " " * block.indent + line
        last = spans[-1]


def _text(block: Block, spans: list[Span], links: bool) -> str:
    parts = [with_links(block, s) if links else block.text[s.start : s.end] for s in spans]
    if spans[0].start > 0:
        parts.insert(0, "")
    if spans[-1].end < len(block.text):
        parts.append("")
    if block.kind in ("code", "verbatim"):
        text = f"\n{CUT}\n".join(part.strip("\r\n") for part in parts).strip("\n")
        fence = backticks(text, 3)
        return f"{fence}{block.language}\n{text}\n{fence}" if block.kind == "code" else text
    margin = block.text[: len(block.text) - len(block.text.lstrip(" "))]
    return margin + f" {CUT} ".join(part.strip() for part in parts).strip()


def _starts_with_a_cut(layout: Layout, before: Span | None, first: Span) -> bool:
    """Whether text is left out between the quote's heading and its first block."""
    if first.start > 0 or first.block == 0 or layout.is_name(first.block - 1):
        return False
    if before and before.block == first.block - 1:
        return False
    holder = layout.holders[first.block]
    start = 0 if holder is None else layout.sections[holder].body
    return any(layout.blocks[number].main for number in range(first.block - 1, start - 1, -1))


def _ends_with_a_cut(layout: Layout, last: Span, after: Span | None) -> bool:
    """Whether text is left out before the next quote or, after the last, in its section."""
    if last.end < len(layout.blocks[last.block].text):
        return False
    holder = layout.holders[last.block]
    end = len(layout.blocks) if holder is None else layout.sections[holder].end
    if after:
        # What is left out of the next quote's own section shows under its heading.
        trail = layout.trail(after.block)
        end = trail[-1].start if trail and trail[-1].start > last.block else after.block
    skipped = range(last.block + 1, end)
    return any(layout.blocks[n].main and not layout.is_name(n) for n in skipped)


def _marked_before(lines: list[str], layout: Layout, number: int) -> list[str]:
    block = layout.blocks[number]
    if block.header and layout.blocks[number - 1].header == block.header:
        return [lines[0], CUT, *lines[1:]]
    if block.kind == "prose" and not block.indent:
        return [f"{CUT} {lines[0]}", *lines[1:]]
    return [CUT, *lines]


def _marked_after(lines: list[str], block: Block) -> list[str]:
    return [*lines[:-1], f"{lines[-1]} {CUT}"] if block.kind == "prose" else [*lines, CUT]


def _heading(layout: Layout, before: Span | None, first: Span) -> str:
    """The section's name, after as many of those above it as it takes to tell what it is about."""
    trail = layout.trail(first.block)
    if trail and first.block < trail[-1].body:
        trail.pop()  # A heading with nothing under it is quoted as text.
    if not trail:
        return clipped(layout.page.title, _OUTER_NAME_BYTES) if before else ""
    above = layout.trail(before.block) if before else []
    follows = before and all(map(layout.is_name, range(before.block + 1, first.block)))
    names = [trail.pop()]
    while trail and len(names) < _MOST_NAMES:
        parent = trail.pop()
        needed = parent.is_definition or layout.is_ambiguous(names)
        if parent in above and (follows or not needed):
            break
        # The title serves for a heading over the whole page, but not for one of several.
        if layout.is_in_title(parent) and (not needed or layout.blocks[parent.start].level == 1):
            break
        if needed or (len(names) == 1 and len(names[0].name.encode()) < _SELF_EXPLAINING_BYTES):
            names.insert(0, parent)
        else:
            break
    outer = (clipped(section.name, _OUTER_NAME_BYTES) for section in names[:-1])
    return " > ".join([*outer, clipped(_name(layout, names[-1]), _NAME_BYTES)])


def _name(layout: Layout, section: Section) -> str:
    if not section.is_definition:
        return section.name
    terms = layout.blocks[section.start : section.body]
    return ", ".join(" ".join(term.text.split()) for term in terms)


def _counts(layout: Layout, spans: Sequence[Span]) -> dict[int, tuple[Group, str]]:
    """By the last block quoted of each list or table that is not whole: how much of it is."""
    shown = {span.block for span in spans}
    complete = {span.block for span in spans if span == whole(layout.page, span.block)}
    last_shown = {n: span.block for span in spans for n in layout.blocks[span.block].groups}
    counts: dict[int, tuple[Group, str]] = {}
    for number, last in last_shown.items():
        group = layout.group(number)
        if last not in counts and (count := _count(layout, group, shown, complete)):
            counts[last] = group, count
    return counts


def _note(layout: Layout, counts: Sequence[tuple[Group, str]]) -> str:
    if not counts:
        return ""
    anchor = anchor_of(layout, counts[0][0].blocks.start)
    where = f"read_url {anchor}" if anchor else "read_url on the page"
    return f"{', '.join(count for _, count in counts)}; {where} has all"


def _count(layout: Layout, group: Group, shown: set[int], complete: set[int]) -> str:
    if group.kind == "definitions":
        # One entry of a reference is whole by itself. Under their lead-in they are a list.
        if group.blocks.start - 1 not in shown:
            return ""
        holders = {layout.holders[block] for block in shown}
        count = sum(layout.holders[member] in holders for member in group.members)
    else:
        count = sum(member in shown for member in group.members)
    total = len(group.members)
    if 0 < count < total:
        return f"only {count} of {total} {group.kind}"
    is_whole = all(block in complete or layout.is_name(block) for block in group.blocks)
    return f"{group.kind} shortened" if count > 1 and not is_whole else ""
