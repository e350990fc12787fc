"""The passages of several documents as rows of arrays, with what is known before a model reads."""

from collections.abc import Iterable, Sequence

import numpy as np

from mcpsurfr.rank import bm25, versions
from mcpsurfr.rank.bm25 import Numbers
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.terms import Terms

# What each sign adds to a passage's log odds, against others for the same question. The first
# three are for the best match of the question's words, for having all of them, and for the best
# match of the keywords.
_ASKED, _COVERED, _HINTED = 3.3, 3.3, 7.0
# What a match lends to the passages beside it, which often say "it" or "he" for the same thing.
_BESIDE = 2.0
# For a section whose name the question has.
_NAMED = 2.5
# These hold whatever a model makes of the words: a section's first passage says what the rest is
# about, an engine quotes what it found relevant, and its order knows of links and clicks.
_OPENS_SECTION, _QUOTED, _LOG_RANK = 0.2, 0.3, -0.2
_MAIN, _FURNITURE, _VERSION_ASKED_FOR = 1.0, -2.5, 2.0


class Pool:
    def __init__(self, documents: Sequence[Document], terms: Terms) -> None:
        self.documents = documents
        sizes = [len(document.index.passages) for document in documents]
        self._owner = np.repeat(np.arange(len(documents)), sizes)
        self._starts = np.cumsum([0, *sizes])
        self.size = len(self._owner)
        self.is_snippet = np.array([d.is_snippet for d in documents], np.bool_)[self._owner]

        no_rows = np.zeros((0, len(terms.all) + 1), np.float32)
        counts = np.concatenate([no_rows, *(document.counts(terms) for document in documents)])
        found = counts[:, :-1].sum(axis=0)
        self.unfound_terms = {t for t, some in zip(terms.all, found, strict=True) if not some}
        asked = bm25.scores(counts, terms, terms.asked)
        # A few common words do not count for much just because no keyword did better.
        hinted = bm25.scaled(bm25.scores(counts, terms, terms.hinted), asked.max(initial=0))
        asked = bm25.scaled(asked)
        named = _joined(document.index.named for document in documents)
        self.matches = bm25.has_own_terms(counts) | (named > 0)
        own_words = _ASKED * asked + _COVERED * bm25.coverage(counts, terms) + _NAMED * named
        # Ties go by the golden ratio, which spreads them over a page instead of down its top.
        spread = 1e-6 * (np.arange(self.size) * 0.618034 % 1)
        self.words = own_words + _BESIDE * self._beside(asked + hinted) + spread
        self.hints = _HINTED * hinted

        wanted = {p.url for p in versions.asked_for(terms.question, [d.page for d in documents])}
        asked_for = np.array([document.page.url in wanted for document in documents], np.bool_)
        standing = (
            _LOG_RANK * np.log1p(self._owner)
            + _FURNITURE * _joined(document.index.furniture for document in documents)
            + _MAIN * _joined(document.index.main for document in documents)
            + _VERSION_ASKED_FOR * asked_for[self._owner]
        )
        self.prior = (
            _OPENS_SECTION * _joined(document.index.opens_section for document in documents)
            + _QUOTED * _joined(document.index.quoted for document in documents)
            + standing
        )

        # Of passages that say the same, the one that stands in the best place serves for all.
        best_first = np.argsort(-(own_words + standing), kind="stable")
        checksums = _joined(document.index.checksums for document in documents)[best_first]
        self.live = np.zeros(self.size, np.bool_)
        self.live[best_first[np.unique(checksums, return_index=True)[1]]] = True

    @property
    def without_model(self) -> Numbers:
        return self.words + self.hints + self.prior

    def passage(self, row: int) -> tuple[Document, int]:
        owner = self._owner[row]
        return self.documents[owner], int(row - self._starts[owner])

    def _beside(self, scores: Numbers) -> Numbers:
        """The better of each passage's two neighbours on its page."""
        follows = self._owner == np.roll(self._owner, 1)
        follows[:1] = False
        better: Numbers = np.maximum(np.roll(scores, 1) * follows, np.roll(scores * follows, -1))
        return better


def _joined(lists: Iterable[Sequence[float]]) -> Numbers:
    return np.concatenate([np.zeros(0), *lists])
