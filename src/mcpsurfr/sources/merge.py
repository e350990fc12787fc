"""Several engines' lists as one, by rank and agreement."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcpsurfr import urls
from mcpsurfr.results import Hit
from mcpsurfr.sources.catalog import Engine

# Reciprocal rank fusion's constant: higher favours agreement, lower a single top rank.
_RANK_OFFSET = 5
# What a second engine on the same index adds, being mostly the same opinion again.
_ECHO = 0.3


def merge(lists: Mapping[Engine, Sequence[Hit]]) -> list[Hit]:
    """A page keeps the URL it first came under, since it may be on its way already."""
    pages: dict[str, Hit] = {}
    votes: dict[str, dict[Engine, float]] = defaultdict(dict)
    for engine, hits in lists.items():
        for rank, hit in enumerate(hits):
            identity = urls.identity(hit.url)
            known = pages.get(identity, hit)
            pages[identity] = replace(
                known,
                title=known.title or hit.title,
                snippet=max(known.snippet, hit.snippet, key=len),
                date=known.date or hit.date,
            )
            votes[identity].setdefault(engine, 1 / (_RANK_OFFSET + rank))
    return [pages[key] for key in sorted(pages, key=lambda key: _score(votes[key]), reverse=True)]


def _score(votes: Mapping[Engine, float]) -> float:
    """An encyclopedia matched a title and ranked nothing, so it has no vote."""
    by_index: dict[str, list[float]] = defaultdict(list)
    for engine, vote in votes.items():
        if engine.kind != "encyclopedia":
            by_index[engine.index].append(vote)
    return sum(max(same) + _ECHO * (sum(same) - max(same)) for same in by_index.values())
