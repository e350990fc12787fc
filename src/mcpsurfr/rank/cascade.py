"""Narrows a pool of passages by their words, and then by each stage's scorer in turn.

The pool may change at any time, and `next_batch` always gives the most useful work that is left.
Scores are log odds that a passage holds the answer. A stage reads its candidates in order, and
stops where the rest have little hope of a leading place: those keep the score of the stage before.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.rank.bm25 import Numbers
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.pool import Pool
from mcpsurfr.rank.scorers import Scorer, Stage
from mcpsurfr.rank.spans import Span
from mcpsurfr.rank.terms import Terms

Rows = NDArray[np.intp]

# On top of a stage's candidates, and as a share of them: snippets, which engines write to match the
# question, and which would otherwise take every place.
_SNIPPETS = 0.15
# How many times its candidates a quick stage reads when no page has a word of the question.
_UNGUIDED = 2
# With no model, the passages that are ranked.
_WITHOUT_MODEL = 32
# What the keywords still count for beside a model, which reads them too.
_HINTS_WEIGHT = 0.5


class Ranked(NamedTuple):
    document: Document
    number: int  # Of the passage.
    share: float  # The chance that it is the one that answers, if any of those ranked does.

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.document.index.passages[self.number].spans


@dataclass(frozen=True, slots=True)
class Batch:
    stage: int
    scorer: Scorer
    question: str
    passages: list[tuple[Document, int]]

    def run(self) -> list[float]:
        texts = [document.with_context(number) for document, number in self.passages]
        return self.scorer.chances(self.question, texts)


class Cascade:
    """`Batch.run` is for any thread; all else is for one."""

    def __init__(self, terms: Terms, stages: Sequence[Stage] = ()) -> None:
        self.terms = terms
        self._stages = stages
        self._pool = Pool([], terms)
        # By stage: the log odds that it has given each document's passages, and NaN for the rest.
        self._scores: dict[tuple[int, Document], Numbers] = {}
        self._given: set[tuple[int, Document, int]] = set()

    def without_models(self) -> None:
        """For when time runs out: half-done scores would rank a page by when it came."""
        self._stages = ()

    def search(self, documents: Sequence[Document]) -> None:
        """Most promising first."""
        self._pool = Pool(documents, self.terms)

    def next_batch(self, breadth: float = 1) -> Batch | None:
        """`breadth` is how many times the usual candidates to consider."""
        question = " ".join([self.terms.question, *self.terms.keywords])
        scores = self._pool.without_model
        for number, stage in enumerate(self._stages):
            candidates = self._candidates(number, scores, breadth)
            scores = self._rescored(number, scores, candidates)
            hopeful = self._hopeful(number, scores, candidates, breadth)
            unread = hopeful[np.isnan(self._of(number)[hopeful])]
            waiting = [self._pool.passage(row) for row in unread.tolist()]
            new = [each for each in waiting if (number, *each) not in self._given]
            if new := new[: stage.profile.batch]:
                self._given.update((number, *each) for each in new)
                return Batch(number, stage.scorer, question, new)
            if waiting:
                break  # The next stage would read passages that these scores then displace.
        return None

    def record(self, batch: Batch, chances: Sequence[float]) -> None:
        for (document, number), chance in zip(batch.passages, chances, strict=True):
            self._of_document(batch.stage, document)[number] = np.log(chance / (1 - chance))

    def ranked(self, breadth: float = 1) -> list[Ranked]:
        """Best first: the last stage's candidates or, if it has read none, by words alone."""
        pool = self._pool
        scores = pool.without_model
        if self._stages and self.best_chance(snippets=True) is not None:
            for number in range(len(self._stages)):
                scores = self._rescored(number, scores, self._candidates(number, scores, breadth))
            rows = np.flatnonzero(pool.live & ~np.isnan(scores))
        else:
            if self.has_matches:
                scores[~pool.matches] = np.nan
            rows = self._best(scores, _WITHOUT_MODEL)
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        odds = np.exp(scores[rows] - scores[rows].max(initial=-np.inf))
        return [
            Ranked(*pool.passage(row), share)
            for row, share in zip(rows.tolist(), (odds / odds.sum()).tolist(), strict=True)
        ]

    @property
    def documents(self) -> Sequence[Document]:
        return self._pool.documents

    @property
    def unfound_terms(self) -> set[str]:
        return self._pool.unfound_terms

    @property
    def weak_below(self) -> float:
        return self._stages[-1].profile.weak_below

    @property
    def is_unsure(self) -> bool:
        """Whether more candidates than usual are worth reading."""
        best = self.best_chance(snippets=False) or 0
        return bool(self._stages) and best < self._stages[-1].profile.unsure_below

    @property
    def has_matches(self) -> bool:
        return bool(self._pool.matches.any())

    def best_chance(self, *, snippets: bool) -> float | None:
        """By the last stage alone, once it has read a passage."""
        scores = self._of(len(self._stages) - 1)
        rows = self._pool.live & ~np.isnan(scores) & (snippets | ~self._pool.is_snippet)
        return _chance(scores[rows].max()) if rows.any() else None

    def _candidates(self, number: int, before: Numbers, breadth: float) -> Rows:
        """The best of the stage before, in its order."""
        count = self._stages[number].profile.candidates * breadth
        unguided = not self._pool.matches[~self._pool.is_snippet].any()
        if unguided and number < len(self._stages) - 1:
            count *= _UNGUIDED
        rows = self._best(before, count)
        return rows[np.argsort(-before[rows], kind="stable")]

    def _rescored(self, number: int, before: Numbers, candidates: Rows) -> Numbers:
        """The stage's own scores. An unread candidate's is the one before, moved as others were."""
        scores = self._mixed(number)
        moves = (scores - before)[candidates]
        is_read = ~np.isnan(moves)
        unread = candidates[~is_read]
        scores[unread] = before[unread] + (moves[is_read].mean() if is_read.any() else 0)
        return scores

    def _hopeful(self, number: int, scores: Numbers, candidates: Rows, breadth: float) -> Rows:
        """The first few candidates, and then those near enough to the last leading place."""
        profile = self._stages[number].profile
        places = math.ceil(profile.places * breadth)
        read = candidates[~np.isnan(self._of(number)[candidates])]
        is_hopeful = np.arange(len(candidates)) < places
        if len(read) >= places:
            last_place = np.sort(scores[read])[-places]
            is_hopeful |= scores[candidates] >= last_place - profile.margin * min(breadth, 1)
        return candidates[is_hopeful]

    def _mixed(self, number: int) -> Numbers:
        profile, pool = self._stages[number].profile, self._pool
        by_words = profile.words_weight * pool.words + _HINTS_WEIGHT * pool.hints
        return profile.weight * self._of(number) + by_words + pool.prior

    def _best(self, scores: Numbers, count: float) -> Rows:
        pool = self._pool
        scores = np.where(pool.live & ~np.isnan(scores), scores, -np.inf)
        snippets = _largest(np.where(pool.is_snippet, scores, -np.inf), _SNIPPETS * count)
        scores[pool.is_snippet] = -np.inf
        return np.concatenate([_largest(scores, count), snippets])

    def _of(self, stage: int) -> Numbers:
        parts = [self._of_document(stage, document) for document in self._pool.documents]
        return np.concatenate([np.zeros(0), *parts])

    def _of_document(self, stage: int, document: Document) -> Numbers:
        if (stage, document) not in self._scores:
            self._scores[stage, document] = np.full(len(document.index.passages), np.nan)
        return self._scores[stage, document]


def _chance(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def _largest(scores: Numbers, count: float) -> Rows:
    rows = np.flatnonzero(scores > -np.inf)
    return rows[np.argsort(-scores[rows], kind="stable")[: round(count)]]
