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
class Calibration:
    """The log odds that a candidate holds the answer are `slope * score + intercept`."""

    slope: float
    intercept: float


@dataclass(frozen=True, slots=True)
class ModelScorer:
    encoder: CrossEncoder
    calibration: Calibration

    def chances(self, question: str, texts: Sequence[str]) -> list[float]:
        scores = np.array(self.encoder.score(question, texts))
        odds = np.exp(self.calibration.slope * scores + self.calibration.intercept)
        chances: list[float] = (odds / (1 + odds)).tolist()
        return chances


@dataclass(frozen=True, slots=True)
class Stage:
    """One step of the cascade: a scorer, and how many of the step before's best it reads."""

    scorer: Scorer
    candidates: int
    batch: int  # Passages at a time: fewer follow new pages sooner, more multiply faster.
    # What its log odds, and those of the words, count for when it orders its candidates.
    weight: float
    words_weight: float
    translator: Translator | None = None  # Of a multilingual model.
