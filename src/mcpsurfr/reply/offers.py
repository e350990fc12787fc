"""The excerpts that a reply could take, each with what it is worth beside the best passage."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.spans import Span, size_of
from mcpsurfr.rank.terms import Terms
from mcpsurfr.reply import context
from mcpsurfr.reply.layout import Group, Layout, Layouts

# The ranking is less sure than its shares say, so they are flattened by this power.
_FLATTEN = 2 / 3
# Below this a passage is padding, and room is better left empty.
_PADDING = 0.01
# The same outside a page's main content.
_SIDE_PADDING = 0.1
# As shares of a passage's worth: its best sentence alone, and the passage that follows it.
_SENTENCE, _NEXT = 0.55, 0.15
# A whole list against the passages that point to it, when a list was asked for and otherwise.
_ASKED_LIST, _UNASKED_LIST = 2.0, 0.2
# How much a passage points to a list that merely stands in its section, or to the other entries
# of a reference.
_NEARBY = 0.3
# A list of only its members' first sentence, or first two, against the whole list.
_OUTLINES = {1: 0.6, 2: 0.7}

# "Which modes" and "what do the letters", but not "what causes a" or "which version of Windows".
_WHICH_ONES = (
    r"(?:what|which) (?:(?!(?:is|was|has|does|of)\b)\w+ ){0,3}?(?!does\b)\w{2,}[^\Wsui]s"
    r"(?! (?:a|an|the|when|if|it|my)\b)"
)
_ASKS_FOR_A_LIST = re.compile(
    rf"\b(?:what are|steps|^list|list (?:of|all)|all the|each|{_WHICH_ONES}"
    r"|welche \w+(?:en|e|s)|schritte|cuáles|pasos|quel(?:le)?s|étapes)\b"
    r"|一覧|手順|種類|それぞれ|各|どんな|すべて|哪些|步骤",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, eq=False)
class Offer:
    layout: Layout
    spans: Sequence[Span]  # What it is about.
    context: Sequence[Span]  # Those first, and then what they cannot be quoted without.
    worth: float
    after: Sequence[Span] = ()  # What must be in the reply already.
    is_list: bool = False

    @property
    def section(self) -> int | None:
        return self.layout.holders[self.spans[0].block]

    @property
    def size(self) -> int:
        return sum(size_of(self.layout.page, span) for span in self.spans)


def asks_for_a_list(question: str) -> bool:
    return bool(_ASKS_FOR_A_LIST.search(question))


def offers(ranked: Sequence[Ranked], terms: Terms, layouts: Layouts) -> list[Offer]:
    found: list[Offer] = []
    pointing: dict[tuple[Layout, Group], float] = defaultdict(float)
    wants_list = asks_for_a_list(terms.question)
    for entry in ranked:
        worth = (entry.share / ranked[0].share) ** _FLATTEN
        if worth < _PADDING:
            break
        if worth < _SIDE_PADDING and not entry.document.index.main[entry.number]:
            continue
        layout = layouts[entry.document]
        found += _of_passage(layout, entry, worth, terms)
        for group, weight in _groups(layout, entry.spans, wants_list):
            pointing[layout, group] += worth * weight
    for (layout, group), worth in pointing.items():
        found += _of_group(layout, group, worth, wants_list)
    return found


def _of_passage(layout: Layout, entry: Ranked, worth: float, terms: Terms) -> Iterator[Offer]:
    yield Offer(layout, entry.spans, context.with_context(layout, entry.spans), worth)
    # Code is never trimmed, so that it can be pasted, and nor is a row or a step.
    if all(layout.blocks[span.block].kind == "prose" for span in entry.spans):
        sentence = context.best_sentence(layout, entry.spans, terms)
        yield Offer(layout, sentence, context.with_context(layout, sentence), _SENTENCE * worth)
    index, following = entry.document.index, entry.number + 1
    goes_on = following < len(index.passages) and not index.opens_section[following]
    if goes_on and not index.furniture[following]:
        spans = index.passages[following].spans
        yield Offer(layout, spans, context.with_context(layout, spans), _NEXT * worth, entry.spans)


def _groups(
    layout: Layout, spans: Sequence[Span], wants_list: bool
) -> Iterator[tuple[Group, float]]:
    """The lists and tables that a passage points to, and how much."""
    for group in context.groups_for(layout, spans):
        is_an_entry = group.kind == "definitions" and spans[0].block in group.blocks
        if wants_list or not is_an_entry:
            yield group, _NEARBY if is_an_entry else 1
    if wants_list:
        for group in context.groups_beside(layout, spans[0].block):
            yield group, _NEARBY


def _of_group(layout: Layout, group: Group, worth: float, wants_list: bool) -> Iterator[Offer]:
    worth *= _ASKED_LIST if wants_list else _UNASKED_LIST
    spans = context.whole_group(layout, group)
    yield Offer(layout, spans, context.with_context(layout, spans), worth, is_list=True)
    for sentences, share in _OUTLINES.items() if wants_list else ():
        spans = context.outline(layout, group, sentences)
        yield Offer(layout, spans, context.with_context(layout, spans), share * worth, is_list=True)
