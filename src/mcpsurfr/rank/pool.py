"""The passages of several documents as rows of arrays, with what is known before a model reads."""

from collections.abc import Iterable, Sequence

import numpy as np

from mcpsurfr.rank import bm25, versions
from mcpsurfr.rank.bm25 import Numbers
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.terms import Terms

# What a match lends to the passages beside it, which often say "it" or "he" for the same thing.
_LENT = 0.3
# In log odds: for probable furniture, and for the version that the question names.
_FURNITURE, _ASKED_FOR = -2.0, 1.0


class Pool:
    def __init__(self, documents: Sequence[Document], terms: Terms) -> None:
        self.documents = documents
        sizes = [len(document.index.passages) for document in documents]
        self._owner = np.repeat(np.arange(len(documents)), sizes)
        self._starts = np.cumsum([0, *sizes])
        self.size = len(self._owner)
        self.is_snippet = np.array([d.is_snippet for d in documents], np.bool_)[self._owner]

        # Of passages that say the same, the most promising page's stands for all.
        checksums = _joined(document.index.checksums for document in documents)
        self.live = np.zeros(self.size, np.bool_)
        self.live[np.unique(checksums, return_index=True)[1]] = True

        no_rows = np.zeros((0, len(terms.all) + 1), np.float32)
        self.counts = np.concatenate([no_rows, *(document.counts(terms) for document in documents)])
        asked = bm25.scores(self.counts, terms, terms.asked)
        hinted = bm25.scores(self.counts, terms, terms.hinted)
        self.asked = bm25.scaled(asked)
        # A few common words do not count for much just because no keyword did better.
        self.hinted = bm25.scaled(hinted, at_least=asked.max(initial=0))
        self.quoted = _joined(document.index.quoted for document in documents)
        self.furniture = _joined(document.index.furniture for document in documents)

        wanted = {p.url for p in versions.asked_for(terms.question, [d.page for d in documents])}
        asked_for = np.array([document.page.url in wanted for document in documents], np.bool_)
        self.prior = _FURNITURE * self.furniture + _ASKED_FOR * asked_for[self._owner]
        self.by_words = self._with_neighbours(self.asked + self.hinted) + self.prior / 10

    def passage(self, row: int) -> tuple[Document, int]:
        owner = self._owner[row]
        return self.documents[owner], int(row - self._starts[owner])

    def _with_neighbours(self, scores: Numbers) -> Numbers:
        follows = self._owner == np.roll(self._owner, 1)
        follows[:1] = False
        beside = np.maximum(np.roll(scores, 1) * follows, np.roll(scores * follows, -1))
        # Ties go by the golden ratio, which spreads them over a page instead of down its top.
        spread = np.arange(self.size) * 0.618034 % 1
        lifted: Numbers = scores + _LENT * beside + 1e-6 * spread
        return lifted


def _joined(lists: Iterable[Sequence[float]]) -> Numbers:
    return np.concatenate([np.zeros(0), *lists])
