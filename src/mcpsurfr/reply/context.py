"""Spans around a passage: what it cannot be quoted without, its list, and its best sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mcpsurfr.rank.passages import announces
from mcpsurfr.rank.spans import Span, size_of, smallest_parts, text_of, whole
from mcpsurfr.rank.terms import Terms, normal_forms
from mcpsurfr.reply.layout import Group, Layout

# In UTF-8 bytes: the most that comes with a sentence that announces it, of code and of anything
# else, such as a command that the page does not mark as code.
_ANNOUNCED_CODE_BYTES, _ANNOUNCED_BYTES = 600, 150
# How far into a section its lists are looked for.
_NEARBY_BLOCKS = 200
# A longer list fits no budget, and is not looked at.
_MOST_BLOCKS = 2_000
_LONGEST_MARKER = len("999.")

# An opening that needs the sentence before it.
_LEANS_BACK = re.compile(
    r"\W{0,9}(?:(?:it|its|this|that|these|those|they|their|he|she|his|her|but|however|so|also|and"
    r"|then|otherwise|instead|such)\b|これ|それ|この|その|また|しかし|彼|同|这|它|他|她|该)",
    re.IGNORECASE,
)
# An opening that takes back part of the sentence before it.
_QUALIFIES = re.compile(
    r"\W{0,9}(?:(?:but|however|except|unless|note that|this (?:is|does) not)\b|しかし|ただし|但是)",
    re.IGNORECASE,
)


def with_context(layout: Layout, spans: Sequence[Span]) -> list[Span]:
    """Adds the items that hold them, what leads into their code or list, and what they announce."""
    first, last = spans[0], spans[-1]
    added: list[Span] = []
    for group in layout.groups_of(first.block):
        items = [n for n in group.members if n <= first.block]
        if items and group.kind in ("items", "steps"):
            added += _parts(layout, items[-1])[:1]
        if group.lead_in and group.kind != "definitions":
            added.append(group.lead_in)
    if layout.blocks[first.block].kind == "code":
        # Far down a long listing, the sentence before it is about its start unless it announces it.
        lead_in = _before_code(layout, first.block)
        added += [s for s in lead_in if not first.start or announces(text_of(layout.page, s))]
    following = last.block + 1
    if _ends_block(layout, last) and not layout.is_name(following):
        is_code = layout.blocks[following].kind == "code"
        text = text_of(layout.page, last)
        # "If you run something like" goes on in the code that follows.
        unfinished = is_code and layout.blocks[last.block].kind == "prose" and text[-1:].isalpha()
        if not (announces(text) or unfinished):
            return [*spans, *added]
        added += _start_of(
            layout, following, _ANNOUNCED_CODE_BYTES if is_code else _ANNOUNCED_BYTES
        )
    return [*spans, *added]


def groups_for(layout: Layout, spans: Sequence[Span]) -> list[Group]:
    """The lists and tables that a passage introduces or is part of, the likeliest meant first."""
    found: list[Group] = []
    if _ends_block(layout, spans[-1]):
        following = spans[-1].block + 1
        found += [g for g in layout.groups_of(following) if g.blocks.start == following]
    for span in spans:
        found += [group for group in layout.groups_of(span.block) if group not in found]
    return list(filter(_is_a_list, found))


def groups_beside(layout: Layout, block: int) -> list[Group]:
    """The outermost lists and tables of a block's section."""
    trail = layout.trail(block)
    if not trail or trail[-1].body == trail[-1].end:
        return []
    section = trail[-1]
    depth = len(layout.blocks[section.start].groups)
    blocks = layout.blocks[section.body : min(section.end, section.body + _NEARBY_BLOCKS)]
    numbers = dict.fromkeys(each.groups[depth] for each in blocks if len(each.groups) > depth)
    return list(filter(_is_a_list, map(layout.group, numbers)))


def whole_group(layout: Layout, group: Group) -> list[Span]:
    spans = [whole(layout.page, n) for n in group.blocks if not layout.is_name(n)]
    return [group.lead_in, *spans] if group.lead_in else spans


def outline(layout: Layout, group: Group, sentences: int) -> list[Span]:
    """Each member by its first sentences."""
    spans = [group.lead_in] if group.lead_in else []
    for member in group.members:
        block = layout.blocks[member]
        if block.kind == "item" and len(block.text.strip()) <= _LONGEST_MARKER:
            spans.append(whole(layout.page, member))
            member = min(member + 1, group.blocks[-1])
        while layout.is_name(member):
            member += 1
        spans += _parts(layout, member)[:sentences]
    return spans


def best_sentence(layout: Layout, spans: Sequence[Span], terms: Terms) -> list[Span]:
    """The one with most of the question, and those that it depends on."""
    parts = [part for span in spans for part in smallest_parts(layout.page, span)]
    texts = [text_of(layout.page, part) for part in parts]
    first = last = _best_match(texts, terms)
    if first and _LEANS_BACK.match(texts[first]):
        first -= 1
    # A question or an announcement is answered by what follows it.
    if texts[last].rstrip().endswith((":", "：", "?", "？")):
        last = len(parts) - 1
    elif last + 1 < len(parts) and _QUALIFIES.match(texts[last + 1]):
        last += 1
    return parts[first : last + 1]


def narrowed(layout: Layout, span: Span, terms: Terms) -> Span:
    """Less a quarter, from the end that says less of the question, and not inside a word."""
    text, quarter = layout.blocks[span.block].text, span.size // 4
    end = text.rfind(" ", span.start + 2 * quarter, span.end - quarter)
    start = text.find(" ", span.start + quarter, span.end - 2 * quarter)
    choices = [
        span._replace(end=end if end > 0 else span.end - quarter),
        span._replace(start=start if start > 0 else span.start + quarter),
    ]
    return max(choices, key=lambda choice: terms.share_in([text_of(layout.page, choice)]))


def gaps(layout: Layout, spans: Sequence[Span], most_bytes: int) -> Iterator[list[Span]]:
    """What little lies between chosen spans of one section."""
    for before, after in pairwise(spans):
        between = range(before.block, after.block + 1)
        holder = layout.holders[before.block]
        if len(between) > most_bytes or any(layout.holders[n] != holder for n in between):
            continue
        gap = [whole(layout.page, number) for number in between]
        gap[0] = gap[0]._replace(start=before.end)
        gap[-1] = gap[-1]._replace(end=after.start)
        gap = [span for span in gap if span.size]
        is_content = all(layout.blocks[span.block].main for span in gap)
        if gap and is_content and sum(size_of(layout.page, span) for span in gap) <= most_bytes:
            yield gap


def _is_a_list(group: Group) -> bool:
    return len(group.members) > 1 and len(group.blocks) <= _MOST_BLOCKS


def _best_match(texts: Sequence[str], terms: Terms) -> int:
    normal, matches = normal_forms(texts, english=terms.english), [0.0] * len(texts)
    for term, weight in terms.all.items():
        # A term that every text has tells none of them apart.
        having = [number for number, text in enumerate(normal) if term in text]
        for number in having:
            matches[number] += weight / len(having)
    return max(range(len(texts)), key=lambda number: (matches[number], len(texts[number])))


def _parts(layout: Layout, block: int) -> list[Span]:
    return smallest_parts(layout.page, whole(layout.page, block))


def _before_code(layout: Layout, block: int) -> list[Span]:
    """The sentence that leads into it, if its section has one there."""
    before = block - 1
    if before < 0 or layout.is_name(before) or layout.blocks[before].kind not in ("prose", "item"):
        return []
    holder = layout.holders[before]
    if holder is not None and layout.sections[holder].end <= block:
        return []
    return _parts(layout, before)[-1:]


def _ends_block(layout: Layout, span: Span) -> bool:
    """Whether it ends its block, and another follows."""
    return span.end == len(layout.blocks[span.block].text) and span.block + 1 < len(layout.blocks)


def _start_of(layout: Layout, block: int, most_bytes: int) -> list[Span]:
    text = layout.blocks[block].text
    spans = []
    for part in smallest_parts(layout.page, Span(block, 0, min(len(text), 2 * most_bytes))):
        most_bytes -= size_of(layout.page, part)
        if most_bytes < 0:
            break
        spans.append(part)
    return spans
