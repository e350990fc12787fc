"""The learned scorer: weights for the words in class names, then two rounds of boosted trees.

`training/content_model.py` makes the file that it is read from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from mcpsurfr.extract.html.drafts import Box, Draft, Walked
from mcpsurfr.extract.html.features import Features, block_features, context_features
from mcpsurfr.extract.html.layout import Floats, Layout
from mcpsurfr.extract.html.metadata import Metadata

# Blocks scored at a time, which bounds the memory that the trees need.
_BATCH = 512


@dataclass(frozen=True, slots=True)
class Trees:
    """Oblivious trees: each makes the same comparison at every node of a level. The outcomes are
    the bits of a leaf's number, so all trees can be evaluated at once."""

    names: tuple[str, ...]  # The features that they were trained on.
    features: NDArray[np.intp]  # level, tree: a position in `names`
    borders: Floats  # level, tree
    leaves: Floats  # tree, leaf

    def chance(self, table: Floats) -> Floats:
        """`table` has a row for each of `names`."""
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
        features = block_features(page, name_weights(page, self.words))
        first = table_of(features, self.first.names, page.count)
        context = context_features(page, self.first.chance(first))
        added = table_of(context, self.second.names[len(first) :], page.count)
        return self.second.chance(np.concatenate([first, added]))


def table_of(features: Features, names: Sequence[str], blocks: int) -> Floats:
    """One row for each name, one column for each block."""
    table = np.empty((len(names), blocks), np.float32)
    for row, name in enumerate(names):
        table[row] = features[name]
    return table


def feature_names() -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that the code gives to each round of trees. The second has the first's, and more."""
    body = Box(Element("body"), "body", parent=0, start=0, end=1)
    walked = Walked([Draft("prose", "text", "", 0, box=0)], [body])
    page = Layout(walked, Metadata("", "", "", "", "", []))
    first = tuple(block_features(page, name_weights(page, {})))
    return first, first + tuple(context_features(page, np.ones(1, np.float32)))


def name_weights(page: Layout, known: dict[str, complex]) -> Floats:
    sums = [sum([known[word] for word in words if word in known]) for words in page.words]
    return np.array(sums, np.complex64).view(np.float32).reshape(-1, 2)


@cache
def shipped() -> Model:
    with files(__package__).joinpath("model.npz").open("rb") as file, np.load(file) as saved:
        first, second = (
            Trees(
                tuple(saved[f"{name}_names"].tolist()),
                saved[f"{name}_features"].astype(np.intp),
                saved[f"{name}_borders"],
                saved[f"{name}_leaves"].astype(np.float32),
            )
            for name in ("first", "second")
        )
        words = dict(zip(saved["words"].tolist(), saved["weights"].tolist(), strict=True))
    return checked(Model(words, first, second))


def checked(model: Model) -> Model:
    for trees, names in zip((model.first, model.second), feature_names(), strict=True):
        if differing := set(trees.names) ^ set(names):
            raise ValueError(f"Train the content model again. Changed: {sorted(differing)}")
    return model
