"""Several sources' lists as one, by rank and agreement."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcpsurfr import urls
from mcpsurfr.backends import Backend
from mcpsurfr.results import Hit

# Reciprocal rank fusion's constant: higher favours agreement, lower a single top rank.
_RANK_OFFSET = 5


def merge(lists: Mapping[Backend, Sequence[Hit]]) -> list[Hit]:
    """A page keeps the URL it first came under, since it may be on its way already.

    Sources that share an index have one vote between them.
    """
    pages: dict[str, Hit] = {}
    votes: dict[str, dict[str, float]] = defaultdict(dict)
    for backend, hits in lists.items():
        for rank, hit in enumerate(hits):
            identity = urls.identity(hit.url)
            known = pages.get(identity, hit)
            pages[identity] = replace(
                known,
                title=known.title or hit.title,
                snippet=max(known.snippet, hit.snippet, key=len),
                date=known.date or hit.date,
            )
            earlier = votes[identity].get(backend.index, 0)
            votes[identity][backend.index] = max(earlier, 1 / (_RANK_OFFSET + rank))
    return [pages[key] for key in sorted(pages, key=lambda key: -sum(votes[key].values()))]
