"""Fills a budget with a few excerpts: the best passage, its list, and then the best value."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.spans import Span, text_of
from mcpsurfr.rank.terms import Terms
from mcpsurfr.reply import context, scope
from mcpsurfr.reply.draft import Draft
from mcpsurfr.reply.layout import Layout
from mcpsurfr.reply.offers import Offer, offers
from mcpsurfr.reply.wording import runs_of

# The most of the budget that the best passage's list takes before other passages are heard.
_OWN_LIST = 0.45
# Another source whose best passage is worth this much has a place, whatever it costs.
_SECOND_OPINION = 0.2
# What is left of an offer's worth for each one already taken from its section: when the ranking
# is wrong about one passage, it is wrong about those beside it too.
_SAME_SECTION = 0.9
# An offer's worth is set against its size to this power. At 1, scraps would beat whole passages.
_SIZE_POWER = 0.6
# In bytes: what naming another source, and another section, costs.
_SOURCE_BYTES, _SECTION_BYTES = 180, 50
# A gap this small is filled, since marking it saves little and a reader must wonder what it hides.
_SMALL_GAP_BYTES = 160
# Full enough to stop looking for something small that still fits.
_FULL = 0.015
_SHORTEST_CUT = 20


def pack(ranked: Sequence[Ranked], terms: Terms, draft: Draft) -> None:
    if not ranked:
        return
    ranked = scope.in_scope(ranked, terms, draft.layouts)
    packer = _Packer(draft)
    waiting = offers(ranked, terms, draft.layouts)
    packer.lead(waiting[0], terms)
    packer.second_opinion(waiting)
    while waiting and draft.room > _FULL:
        best = max(waiting, key=packer.value)
        if not packer.value(best):
            break
        packer.take(best)
        waiting.remove(best)
    for excerpt in draft.excerpts:
        layout = draft.layouts[excerpt.document]
        for gap in context.gaps(layout, excerpt.spans, _SMALL_GAP_BYTES):
            draft.add(layout, gap)


class _Packer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._said: set[str] = set()
        self._taken: Counter[tuple[Layout, int | None]] = Counter()
        self._wording = cache(lambda offer: _wording(offer.layout, offer.spans))
        self._values: dict[Offer, float] = {}

    def lead(self, best: Offer, terms: Terms) -> None:
        """The best passage with its list, or as much of its best sentence as there is room for."""
        layout = best.layout
        if not self.take(best) and not self._add(layout, best.spans, best.worth):
            sentences = context.best_sentence(layout, best.spans, terms)
            span = max(sentences, key=lambda each: terms.share_in([text_of(layout.page, each)]))
            while not self._add(layout, [span], best.worth) and span.size > _SHORTEST_CUT:
                span = context.narrowed(layout, span, terms)
        for group in context.groups_for(layout, best.spans):
            if group.kind == "definitions":
                continue
            # Half a procedure is worse than none of the other sources.
            within = 1 if group.kind == "steps" else _OWN_LIST
            if self._add(layout, context.whole_group(layout, group), 0, within):
                break

    def second_opinion(self, waiting: Sequence[Offer]) -> None:
        """Another source that speaks to the question, whether it agrees or not."""
        for offer in waiting:
            is_passage = not (offer.is_list or offer.after)
            is_new = not self._draft.cites(offer.layout) and self._wording(offer) - self._said
            if is_passage and offer.worth >= _SECOND_OPINION and is_new and self.take(offer):
                return

    def value(self, offer: Offer) -> float:
        """What it adds for what it costs. One other figure, sign or "not" keeps it above zero."""
        if offer not in self._values:
            self._values[offer] = self._value(offer)
        return self._values[offer]

    def take(self, offer: Offer) -> bool:
        if taken := self._add(offer.layout, offer.context, 0 if offer.is_list else offer.worth):
            self._taken[offer.layout, offer.section] += 1
        return taken

    def _value(self, offer: Offer) -> float:
        draft, layout = self._draft, offer.layout
        size = draft.missing_bytes(layout, offer.context)
        if not size or draft.missing_bytes(layout, offer.after):
            return 0
        taken = self._taken[layout, offer.section]
        size += 0 if taken else _SECTION_BYTES
        size += 0 if draft.cites(layout) else _SOURCE_BYTES
        worth = offer.worth
        # The rest of a list that has been begun is worth all of it.
        if not (offer.is_list and draft.cites(layout)):
            wording = self._wording(offer)
            worth *= len(wording - self._said) / len(wording)
        if not offer.is_list:
            worth *= _SAME_SECTION**taken
        return float(worth / size**_SIZE_POWER)

    def _add(self, layout: Layout, spans: Sequence[Span], worth: float, within: float = 1) -> bool:
        if added := self._draft.add(layout, spans, worth=worth, within=within):
            self._said |= _wording(layout, spans)
            self._values.clear()
        return added


def _wording(layout: Layout, spans: Sequence[Span]) -> set[str]:
    """With the section's name, since a few words mean something else under another."""
    runs = set()
    for span in spans:
        runs |= runs_of(text_of(layout.page, span))
    for section in layout.trail(spans[0].block)[-1:]:
        if not layout.is_in_title(section):
            runs |= runs_of(section.name)
    return runs
