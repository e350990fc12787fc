"""Fills a budget with the parts that are likeliest to answer for what they cost."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from mcpsurfr.rank import quotes
from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.passages import Passage, Span, size_of, smallest_parts, text_of
from mcpsurfr.rank.terms import Terms, words
from mcpsurfr.results import Citation

# Points of score that make a passage e times likelier to answer. More favours cheap over good.
_TEMPERATURE = 1.6
# The chance that the answer is beside a passage rather than in it.
_BESIDE = 0.15
# How much of the rest of a passage's chance lies in its best sentence.
_CORE = 0.5
# Points below the best at which a passage is noise, and room is better left empty.
_FLOOR = 12.0
# Points below the best within which a passage with none of the words is as good as a keyword hit.
_EQUAL = 3.0
# What is left of a passage's chance if it is probably furniture, and if only its title matches.
_ASIDE, _WORDLESS = 0.3, 0.5
# Points below the best within which a second source gets a place, whatever it costs.
_SECOND_OPINION = 3.0
# In bytes: what naming another source, and another section, costs.
_SOURCE_BYTES, _SECTION_BYTES = 110, 30
# Letters in a row that count as the same wording: fewer also catches chance likeness.
_RUN = 12
# The share of a passage above which its best sentence saves too little to be offered alone.
_WORTH_TRIMMING = 0.8
# Full enough to stop looking for something small that still fits.
_FULL = 0.985

# An opening that needs the sentence before it.
_LEANS_BACK = re.compile(
    r"\W*(?:(?:it|its|this|that|these|those|they|their|he|she|his|her|but|however|so|also|and"
    r"|then|otherwise|instead|such)\b|これ|それ|この|その|また|しかし|彼|同|这|它|他|她|该)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class _Offer:
    passage: Passage  # Perhaps with only some of its spans.
    chance: float
    size: int
    after: Passage | None = None  # What must be in the reply already.


def pack(
    ranked: Sequence[Ranked], terms: Terms, fullness: Callable[[Sequence[Citation]], float]
) -> list[Citation]:
    """Best first. `fullness` is the share of the budget that a reply of those sources takes."""
    if not ranked:
        return []
    best = ranked[0].score
    ranked = [entry for entry in ranked if entry.score >= best - _FLOOR or entry.passage.snippet]
    # Tier 2: if the keyword hits are few enough to fit, only their equals may join them.
    hits = [entry.passage for entry in ranked if entry.matches]
    if ranked[0].matches and all(map(_Reply(fullness).add, hits)):
        ranked = [e for e in ranked if e.matches or e.passage.snippet or e.score > best - _EQUAL]
    offers = [offer for entry in ranked for offer in _offers(entry, best, terms)]
    reply = _Reply(fullness)
    _lead(reply, ranked[0].passage, terms)
    _second_opinion(reply, ranked, terms)
    while offers and reply.filled < _FULL:
        offer = max(offers, key=lambda offer: offer.chance / reply.cost(offer))
        offers.remove(offer)
        if offer.after is None or reply.has(offer.after):
            reply.add(offer.passage)
    return list(reply.sources.values())


class _Reply:
    def __init__(self, fullness: Callable[[Sequence[Citation]], float]) -> None:
        self.sources: dict[str, Citation] = {}
        self.filled = 0.0
        self._fullness = fullness
        self._chosen: dict[str, list[Passage]] = {}
        self._spans: set[tuple[int, Span]] = set()
        self._sections: set[tuple[str, tuple[str, ...]]] = set()
        self._wording: set[str] = set()

    def has(self, passage: Passage) -> bool:
        return all((id(passage.page), span) in self._spans for span in passage.spans)

    def cost(self, offer: _Offer) -> float:
        if offer.after and not self.has(offer.after):
            return math.inf
        url = offer.passage.page.url
        section = _SECTION_BYTES * ((url, offer.passage.headings) not in self._sections)
        return offer.size + section + _SOURCE_BYTES * (url not in self.sources)

    def add(self, passage: Passage) -> bool:
        """Whether it is in the reply now, or as good as."""
        url = passage.page.url
        wording = _wording(" ".join(text_of(passage.page, span) for span in passage.spans))
        # Only nothing new is a repeat: one other figure, name or "not" makes a disagreement.
        if not wording <= self._wording:
            chosen = [*self._chosen.get(url, ()), passage]
            sources = self.sources | {url: quotes.source(chosen)}
            if (filled := self._fullness(list(sources.values()))) > 1:
                return False
            self.sources, self.filled, self._chosen[url] = sources, filled, chosen
            self._spans |= {(id(passage.page), span) for span in passage.spans}
            self._sections.add((url, passage.headings))
            self._wording.update(wording, _wording(passage.context))
        return True


def _wording(text: str) -> set[str]:
    letters = " ".join(words(text))
    return {letters[start : start + _RUN] for start in range(max(1, len(letters) - _RUN + 1))}


def _lead(reply: _Reply, best: Passage, terms: Terms) -> None:
    """The best passage comes first: whole, or as much of its best part as there is room for."""
    if reply.add(best):
        return
    span = _best_part(best, terms)[-1]
    while not reply.add(replace(best, spans=(span,))) and span.end - span.start > 20:
        span = span._replace(end=span.start + (span.end - span.start) * 3 // 4)


def _second_opinion(reply: _Reply, ranked: Sequence[Ranked], terms: Terms) -> None:
    """Another source that speaks to the question, whether it agrees or not."""
    for entry in ranked:
        if len(reply.sources) > 1 or entry.score < ranked[0].score - _SECOND_OPINION:
            return
        if entry.passage.page.url not in reply.sources:
            reply.add(replace(entry.passage, spans=_core(entry.passage, terms)))


def _offers(entry: Ranked, best: float, terms: Terms) -> Iterator[_Offer]:
    passage, chance = entry.passage, math.exp((entry.score - best) / _TEMPERATURE)
    size = _size(passage)
    if not entry.matches:
        chance *= _WORDLESS
    core = replace(passage, spans=_core(passage, terms))
    share = _size(core) / size
    if share < _WORTH_TRIMMING:
        rest = (1 - share) * (1 - _CORE)
        yield _offer(core, chance * (1 - rest))
        yield _offer(passage, chance * rest, after=core, paid=_size(core))
    else:
        yield _offer(passage, chance)
    for other in filter(None, (entry.before, entry.after)):
        if other.headings == passage.headings:
            yield _offer(other, chance * _BESIDE, after=passage)


def _offer(passage: Passage, chance: float, after: Passage | None = None, paid: int = 0) -> _Offer:
    page, size = passage.page, _size(passage)
    aside = sum(size_of(page, span) for span in passage.spans if not page.blocks[span.block].main)
    return _Offer(passage, chance * _ASIDE ** (aside / size), size - paid, after)


def _size(passage: Passage) -> int:
    return sum(size_of(passage.page, span) for span in passage.spans)


def _core(passage: Passage, terms: Terms) -> tuple[Span, ...]:
    """What can stand for a passage. Code is never trimmed, so that it can be pasted."""
    kinds = {passage.page.blocks[span.block].kind for span in passage.spans}
    return passage.spans if kinds & {"code", "verbatim"} else _best_part(passage, terms)


def _best_part(passage: Passage, terms: Terms) -> tuple[Span, ...]:
    parts = [part for span in passage.spans for part in smallest_parts(passage.page, span)]
    texts = [text_of(passage.page, part) for part in parts]
    normal, matches = terms.normal(texts), [0.0] * len(parts)
    for term, weight in (terms.hinted | terms.asked).items():
        # A term that every sentence has tells none of them apart.
        having = [number for number, text in enumerate(normal) if term in text]
        for number in having:
            matches[number] += weight / len(having)
    best = max(range(len(parts)), key=lambda n: (matches[n], len(texts[n])))
    first = best - bool(best and _LEANS_BACK.match(texts[best]))
    # A question or an announcement is answered by what follows it.
    leads_on = texts[best].rstrip().endswith((":", "：", "?", "？"))
    return tuple(parts[first : None if leads_on else best + 1])
