"""The learned scorer: weights for the words in class names, then two rounds of boosted trees.

`training/content_model.py` makes the file that it is read from.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.extract.html.features import block_features, context_features
from mcpsurfr.extract.html.layout import Floats, Layout

# Blocks scored at a time, which bounds the memory that the trees need.
_BATCH = 512


@dataclass(frozen=True, slots=True)
class Trees:
    """Each tree asks the same question at every node of a level, so its answers spell the
    number of a leaf, and all trees can be evaluated at once."""

    features: NDArray[np.intp]  # level, tree
    borders: Floats  # level, tree
    leaves: Floats  # tree, leaf

    def chance(self, table: Floats) -> Floats:
        count, width = self.leaves.shape
        firsts = np.arange(count)[:, None] * width
        scores = []
        for start in range(0, table.shape[1], _BATCH):
            batch = np.ascontiguousarray(table[:, start : start + _BATCH])
            leaf = np.zeros((count, batch.shape[1]), np.uint8)
            for features, borders in zip(self.features[::-1], self.borders[::-1], strict=True):
                leaf += leaf
                leaf += (batch.take(features, axis=0) > borders[:, None]).view(np.uint8)
            scores.append(self.leaves.take(firsts + leaf).sum(axis=0))
        chance: Floats = 1 / (1 + np.exp(-np.concatenate(scores)))
        return chance


@dataclass(frozen=True, slots=True)
class Model:
    words: dict[str, complex]  # Two weights as one number, which Python sums in one step.
    first: Trees
    second: Trees

    def chance(self, page: Layout) -> Floats:
        """For each block, how likely it is to be main content."""
        table = block_features(page, name_weights(page, self.words))
        context = context_features(page, self.first.chance(table))
        return self.second.chance(np.concatenate([table, context]))


def name_weights(page: Layout, known: dict[str, complex]) -> Floats:
    sums = [sum([known[word] for word in words if word in known]) for words in page.words]
    return np.array(sums, np.complex64).view(np.float32).reshape(-1, 2)


@cache
def shipped() -> Model:
    with files(__package__).joinpath("model.npz").open("rb") as file, np.load(file) as saved:
        first, second = (
            Trees(
                saved[f"{name}_features"].astype(np.intp),
                saved[f"{name}_borders"],
                saved[f"{name}_leaves"].astype(np.float32),
            )
            for name in ("first", "second")
        )
        words = dict(zip(saved["words"].tolist(), saved["weights"].tolist(), strict=True))
    return Model(words, first, second)
