"""What a passage cannot be quoted without, and the list or table that it belongs to."""

from collections.abc import Sequence

from mcpsurfr.rank.passages import announces
from mcpsurfr.rank.spans import Span, size_of, smallest_parts, text_of, whole
from mcpsurfr.reply.layout import Group, Layout

# In UTF-8 bytes: the most of a code block that comes with the sentence that announces it.
_ANNOUNCED_BYTES = 900


def with_context(layout: Layout, spans: Sequence[Span]) -> list[Span]:
    """Adds the items that hold it, what leads into its code or list, and what it announces."""
    first, last = spans[0], spans[-1]
    added: list[Span] = []
    for group in layout.groups_of(first.block):
        if group.kind in ("items", "steps"):
            item = max((n for n in group.members if n <= first.block), default=None)
            added += [] if item is None else [opening(layout, item)]
        if group.kind != "definitions":
            added += lead_in(layout, group.blocks.start)
    if layout.blocks[first.block].kind == "code":
        added += lead_in(layout, first.block, always=True)
    following = last.block + 1
    if _leads_on(layout, last) and layout.blocks[following].kind == "code":
        added += _start_of(layout, following, _ANNOUNCED_BYTES)
    return [*spans, *added]


def groups_for(layout: Layout, spans: Sequence[Span]) -> list[Group]:
    """The lists and tables that a passage introduces or is part of, the likeliest meant first."""
    found: list[Group] = []
    last = spans[-1]
    if last.end == len(layout.blocks[last.block].text) and last.block + 1 < len(layout.blocks):
        following = last.block + 1
        found += [g for g in layout.groups_of(following) if g.blocks.start == following]
    for span in spans:
        found += [g for g in layout.groups_of(span.block) if g not in found]
    return [group for group in found if len(group.members) > 1]


def whole_group(layout: Layout, group: Group) -> list[Span]:
    spans = [whole(layout.page, n) for n in group.blocks if not layout.is_name(n)]
    return [*lead_in(layout, group.blocks.start), *spans]


def outline(layout: Layout, group: Group, sentences: int) -> list[Span]:
    """Each member by its first sentences."""
    spans = lead_in(layout, group.blocks.start)
    for member in group.members:
        while layout.is_name(member):
            member += 1
        spans += smallest_parts(layout.page, whole(layout.page, member))[:sentences]
    return spans


def opening(layout: Layout, block: int) -> Span:
    return smallest_parts(layout.page, whole(layout.page, block))[0]


def lead_in(layout: Layout, block: int, *, always: bool = False) -> list[Span]:
    """The sentence before a block, if it announces it. `always` takes any in the same section."""
    before = block - 1
    if before < 0 or layout.is_name(before) or layout.blocks[before].kind not in ("prose", "item"):
        return []
    holder = layout.holders[before]
    if holder is not None and layout.sections[holder].end <= block:
        return []
    sentence = smallest_parts(layout.page, whole(layout.page, before))[-1]
    return [sentence] if always or announces(text_of(layout.page, sentence)) else []


def _leads_on(layout: Layout, span: Span) -> bool:
    ends_block = span.end == len(layout.blocks[span.block].text)
    has_next = span.block + 1 < len(layout.blocks)
    return ends_block and has_next and announces(text_of(layout.page, span))


def _start_of(layout: Layout, block: int, most_bytes: int) -> list[Span]:
    spans = []
    for part in smallest_parts(layout.page, whole(layout.page, block)):
        most_bytes -= size_of(layout.page, part)
        if most_bytes < 0:
            break
        spans.append(part)
    return spans
