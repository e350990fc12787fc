"""The results for one question, from one backend or several, and from the cache if they are new."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

from mcpsurfr import urls
from mcpsurfr.backends import Backend
from mcpsurfr.cache import Cache
from mcpsurfr.net.http import Http
from mcpsurfr.results import Hit, Listing, Question
from mcpsurfr.settings import Settings
from mcpsurfr.sources.asker import Answer, Asker
from mcpsurfr.sources.ledger import Ledger, default_path
from mcpsurfr.sources.query import Query
from mcpsurfr.sources.race import Race

_CACHE_MB = 3
# A result's objects, its address and its title.
_HIT_BYTES = 600

T = TypeVar("T")


def in_turns(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    """Every list's first item, then every second, and so on."""
    return (item for turn in zip_longest(*lists) for item in turn if item is not None)


class Sources:
    """What a process's searches share."""

    def __init__(self, settings: Settings, http: Http) -> None:
        self.settings = settings
        self.asker = Asker(settings, http, Ledger(default_path()))
        self.listings: Cache[Listing] = Cache(_CACHE_MB)

    def forget(self) -> None:
        self.listings.clear()
        self.asker.drop_sessions()


class Discovery:
    """Starts asking at once. `on_change` is called whenever `listing` has changed."""

    def __init__(self, sources: Sources, question: Question, on_change: Callable[[], None]) -> None:
        self.fetched_at = time.time()
        self._sources = sources
        self._question = question
        self._cached: dict[str, Listing] = {}
        self._races: dict[str, Race] = {}
        query = Query.of(question.text, question.filters, sources.settings)
        requests: dict[Backend, asyncio.Task[Answer]] = {}
        for backend in question.backends:
            if entry := sources.listings.get(self._key(backend)):
                self._cached[backend] = entry.value
                self.fetched_at = min(self.fetched_at, entry.fetched_at)
            else:
                race = Race(query, backend, sources.settings, sources.asker, requests, on_change)
                self._races[backend] = race

    @property
    def listing(self) -> Listing:
        """The first few results of each backend, the backends taking turns."""
        parts, among = self._parts(), self._question.among
        if len(parts) == 1 and among is None:
            return parts[0]
        hits: dict[str, Hit] = {}
        for hit in in_turns(part.hits[:among] for part in parts):
            hits.setdefault(urls.identity(hit.url), hit)
        counts: dict[str, int] = {}
        for part in parts:
            for backend in part.counts:
                counts[backend] = max(counts.get(backend, 0), len(part.hits[:among]))
        return Listing(
            hits=tuple(hits.values()),
            expecting=any(part.expecting for part in parts),
            warnings=tuple(dict.fromkeys(note for part in parts for note in part.warnings)),
            apis=tuple(dict.fromkeys(name for part in parts for name in part.apis)),
            counts=counts,
            lasting=all(part.lasting for part in parts),
            error=parts[0].error if all(part.error for part in parts) else "",
        )

    @property
    def unheard(self) -> bool:
        """Whether a backend that was asked for has yet to list anything."""
        return any(part.expecting and not part.hits for part in self._parts())

    @property
    def answer_s(self) -> float:
        """How long the quickest source took, which says how slow the link is now."""
        return min((s for race in self._races.values() for s in race.answer_times), default=0)

    def doubt(self) -> None:
        for race in self._races.values():
            race.doubt()

    def close(self, *, keep: bool) -> None:
        """`keep` is False for results that a search did not see through."""
        for backend, race in self._races.items():
            race.close()
            if keep and race.listing.lasting:
                size = sum(_HIT_BYTES + sys.getsizeof(hit.snippet) for hit in race.listing.hits)
                listing = replace(race.listing, expecting=False)
                self._sources.listings.put(self._key(backend), listing, size, self.fetched_at)

    def _parts(self) -> list[Listing]:
        return [
            self._cached.get(backend) or self._races[backend].listing
            for backend in self._question.backends
        ]

    def _key(self, backend: str) -> tuple[object, ...]:
        return self._question.text, backend, self._question.filters
