"""Judges results by their title, snippet and address, before any page is read."""

from collections.abc import Sequence

import numpy as np

from mcpsurfr import urls
from mcpsurfr.rank import bm25, versions
from mcpsurfr.rank.evidence import Assessment, Evidence
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.terms import Terms
from mcpsurfr.results import Collected, Hit, Question

# The log of the sources' rank, against the best match of words: more follows their order closer.
_RANK = 0.2
# The sources' first result stays first if it has this much of what the best match has. They know
# of links and clicks, and a look-alike often has more of the question's words.
_FIRST_KEEPS = 0.5
# A list that has less than this share of the question's words, all its results together, is about
# something else. Real lists have nearly all of them.
_ON_TOPIC = 0.4


def terms_for(question: Question, hits: Sequence[Hit]) -> tuple[Terms, Languages]:
    languages = Languages.of(question.text, [f"{hit.title} {hit.snippet}" for hit in hits])
    return Terms.of(
        question.text, question.keywords, english=languages.results_in_english
    ), languages


def is_on_topic(question: str, hits: Sequence[Hit]) -> bool:
    terms, _ = terms_for(Question(question), hits)
    return terms.share_in(map(_text, hits)) >= _ON_TOPIC


def assess_results(terms: Terms, found: Collected) -> Assessment:
    """For a job that ranks no passages: weak if no result has half of the question."""
    if not found.pages:
        return Assessment(Evidence.NONE)
    promising = any(terms.share_in([_text(hit)]) >= 1 / 2 for hit in found.hits.values())
    return Assessment(Evidence.SOME if promising else Evidence.WEAK)


def matches(hits: Sequence[Hit], terms: Terms) -> bm25.Numbers:
    """How well each one's words match the question, where the best is 1."""
    counts = bm25.count(terms, list(map(_text, hits)))
    return bm25.scaled(bm25.scores(counts, terms, terms.all))


def ordered(hits: Sequence[Hit], terms: Terms) -> list[Hit]:
    """Most promising first. `hits` comes in the sources' order."""
    if not hits:
        return []
    scores = matches(hits, terms) - _RANK * np.log1p(np.arange(len(hits)))
    shares = [terms.share_in([_text(hit)]) for hit in hits]
    if shares[0] >= _FIRST_KEEPS * max(shares):
        scores[0] = np.inf
    best_first = [hits[number] for number in np.argsort(-scores, kind="stable")]

    # The version that was asked for takes the place of the page's best-placed version.
    for hit in versions.asked_for(terms.question, best_first)[::-1]:
        page = versions.without_version(hit.url)
        place = next(n for n, h in enumerate(best_first) if versions.without_version(h.url) == page)
        best_first.remove(hit)
        best_first.insert(place, hit)
    return best_first


def _text(hit: Hit) -> str:
    return f"{hit.title} {hit.snippet} {urls.readable(hit.url).partition('://')[2]}"
