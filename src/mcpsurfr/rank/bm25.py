"""BM25, in two halves: counting terms in texts, and scoring the counts of any pool of them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.rank.terms import Terms, normal_forms

Numbers: TypeAlias = NDArray[np.float64]
# A row for each text: how often it has each of `Terms.all`, and last its length.
Counts: TypeAlias = NDArray[np.float32]

# Low values suit short passages, where one mention says as much as three and length says little.
_K1, _B = 0.9, 0.4
# A term in a passage's title or headings, against one in its own text.
_CONTEXT_WEIGHT = 0.5


def count(terms: Terms, texts: Sequence[str], contexts: Sequence[str] = ()) -> Counts:
    """`contexts` has each text's title and headings, if the texts have any."""
    counts = _occurrences(terms, texts)
    if contexts:
        rows = {context: row for row, context in enumerate(dict.fromkeys(contexts))}
        in_context = _occurrences(terms, list(rows))[:, :-1] > 0
        counts[:, :-1] += _CONTEXT_WEIGHT * in_context[[rows[context] for context in contexts]]
    return counts


def _occurrences(terms: Terms, texts: Sequence[str]) -> Counts:
    needles = list(terms.all)
    normal = normal_forms(texts, english=terms.english)
    everything = "".join(normal)
    counts = np.zeros((len(texts), len(needles) + 1), np.float32)
    for column, needle in enumerate(needles):
        # A page lacks many of the terms, and one long search is quicker than many short ones.
        if needle in everything:
            counts[:, column] = [text.count(needle) for text in normal]
    counts[:, -1] = [len(text) for text in normal]
    return counts


def rarities(counts: Counts) -> Numbers:
    found = np.count_nonzero(counts[:, :-1] > _CONTEXT_WEIGHT, axis=0)
    rarity: Numbers = np.log1p((len(counts) - found + 0.5) / (found + 0.5))
    return rarity


def scores(counts: Counts, terms: Terms, weights: dict[str, float]) -> Numbers:
    """By those of the terms that have a weight."""
    if not len(counts) or not weights:
        return np.zeros(len(counts))
    found, lengths = counts[:, :-1], counts[:, -1]
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    weighted = rarities(counts) * [weights.get(term, 0) for term in terms.all]
    summed: Numbers = found / (found + damping[:, None]) @ weighted
    return summed


def coverage(counts: Counts, terms: Terms) -> Numbers:
    """Each text's share of the question's terms that any text has. Rare ones count most."""
    found = counts[:, :-1] > 0
    weights = (
        rarities(counts) * [terms.asked.get(term, 0) for term in terms.all] * found.any(axis=0)
    )
    shares: Numbers = found @ weights / (weights.sum() or 1)
    return shares


def has_own_terms(counts: Counts) -> NDArray[np.bool_]:
    return np.asarray((counts[:, :-1] > _CONTEXT_WEIGHT).any(axis=1))


def scaled(scores: Numbers, at_least: float = 0) -> Numbers:
    """As shares of the best, or of `at_least` if that is more."""
    return scores / (scores.max(initial=at_least) or 1)
