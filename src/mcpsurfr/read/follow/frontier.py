"""The pages that could be read next, by how well the links to them fit the question."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from mcpsurfr.rank.terms import Terms
from mcpsurfr.read.follow.leads import Breadth, Found, Lead, Mention

# A term beside a link, or in a link to part of a page, against one in a link to the page itself.
_INDIRECT = 0.8
# How much a term is worth less among many other words. Higher prefers terse links.
_DILUTION = 0.35
# All the links to a page taken together, against the best one alone; and their number.
_TOGETHER, _VOTES = 0.7, 0.5
# What an index is worth with none of the question, where one rare term is worth about 7. Higher
# finds more pages by it, and reads fewer for themselves.
_BREADTH = {Breadth.NONE: 0, Breadth.PART: 1, Breadth.ALL: 30}
# Of its worth, what a page outside the first page's folder keeps: it may be another version's.
_OUTSIDE = 0.3

_Ties = dict[int, float]  # How strongly each term is tied to a page.


class Frontier:
    def __init__(self, start: str, terms: Terms) -> None:
        self._folder = start.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/"
        self._weights = list(terms.asked.values())
        self._leads: dict[str, Lead] = {}
        self._mentions: dict[str, Counter[Mention]] = defaultdict(Counter)

    def add(self, leads: Iterable[Lead]) -> None:
        for lead in leads:
            if lead.breadth >= self._leads.get(lead.url, lead).breadth:
                self._leads[lead.url] = lead
            self._mentions[lead.url].update(lead.mentions)

    def best_first(self) -> list[str]:
        """Those that have anything of the question, or are indexes."""
        ties = {url: self._ties(lead) for url, lead in self._leads.items()}
        together = {url: _strongest(each) for url, each in ties.items()}
        pages_with = Counter(term for each in together.values() for term in each)
        worth = {
            term: self._weights[term] * math.log(1 + len(ties) / count)
            for term, count in pages_with.items()
        }

        def fit(tied: _Ties) -> float:
            return sum(worth[term] * strength for term, strength in tied.items())

        scores = {}
        for url, lead in self._leads.items():
            score = max(map(fit, ties[url])) + _TOGETHER * fit(together[url])
            score += _VOTES * math.log1p(self._mentions[url].total()) + _BREADTH[lead.breadth]
            if score:
                scores[url] = score if url.startswith(self._folder) else _OUTSIDE * score
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _ties(self, lead: Lead) -> list[_Ties]:
        """Those of its name alone, and with each link to it."""
        named = _tied(lead.in_name, lead.name_words, 1)
        ties = [named]
        for mention in self._mentions[lead.url]:
            in_text = _tied(
                mention.in_text, mention.text_words, _INDIRECT if mention.is_deep else 1
            )
            nearby = _tied(mention.nearby, mention.nearby_words, _INDIRECT)
            ties.append(_strongest([named, in_text, nearby]))
        return ties


def _tied(found: Found, among_words: int, strength: float) -> _Ties:
    share = min(1, len(found) / max(among_words, 1))
    return dict.fromkeys(found, strength * share**_DILUTION)


def _strongest(ties: Iterable[_Ties]) -> _Ties:
    found: _Ties = {}
    for tied in ties:
        for term, strength in tied.items():
            found[term] = max(strength, found.get(term, 0))
    return found
