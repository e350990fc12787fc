"""A model's scores as chances. No other file knows a model's scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mcpsurfr.rank.bert import CrossEncoder
from mcpsurfr.rank.bridge import Translator


class Scorer(Protocol):
    def chances(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the chance that it answers. Any thread may call it."""


@dataclass(frozen=True, slots=True)
class Profile:
    """How the cascade uses one model."""

    # The log odds that a candidate holds the answer are `slope * score + intercept`.
    slope: float
    intercept: float
    # For one search it considers `candidates` passages, and a few snippets. It reads the first
    # `places`, and then any that is expected to score within `margin` of the last of the best
    # `places`. More of each finds more answers, for more CPU.
    places: int
    candidates: int
    margin: float
    batch: int  # At a time: fewer follow new pages sooner, more multiply faster.
    # What its log odds, and those of the words, count for when it orders its candidates.
    weight: float
    words_weight: float
    # A match is weak if its best chance is lower. Higher warns of more misses, and more answers.
    weak_below: float = 0
    # Below this it reads more: for a model that has only words to choose its candidates.
    unsure_below: float = 0


@dataclass(frozen=True, slots=True)
class ModelScorer:
    encoder: CrossEncoder
    profile: Profile

    def chances(self, question: str, texts: Sequence[str]) -> list[float]:
        scores = np.array(self.encoder.score(question, texts))
        odds = np.exp(self.profile.slope * scores + self.profile.intercept)
        chances: list[float] = (odds / (1 + odds)).tolist()
        return chances


@dataclass(frozen=True, slots=True)
class Stage:
    """One step of the cascade, which reads the best of the step before."""

    scorer: Scorer
    profile: Profile
    translator: Translator | None = None  # Of a multilingual model.
