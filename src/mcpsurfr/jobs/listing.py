"""What the engines list for one query, from one backend or several."""

import asyncio
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TypeVar

from mcpsurfr import urls
from mcpsurfr.cache import Cache
from mcpsurfr.faults import SearchError
from mcpsurfr.results import Filters, Hit
from mcpsurfr.sources import Engines, Race

_CACHE_MB = 3
# A result as each engine listed it, and merged.
_HIT_BYTES = 3_000

T = TypeVar("T")


def in_turns(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    """Every list's first item, then every second, and so on."""
    return (item for turn in zip_longest(*lists) for item in turn if item is not None)


class Listing:
    def __init__(self, races: dict[str, Race], filters: Filters) -> None:
        self.races = races  # By backend.
        self.filters = filters
        self._started = time.monotonic()
        self.answered_at = self._started
        self.answer_s = 0.0  # How long the first hits took, which says how slow the link is now.

    async def answered(self) -> None:
        """Waits until there are hits, or there can be none. Raises if no engine would say."""
        while not self.done and not any(race.hits for race in self.races.values()):
            await self.changed()
        self.answered_at = time.monotonic()
        self.answer_s = self.answered_at - self._started
        errors = [error for race in self.races.values() if (error := race.error())]
        if len(errors) == len(self.races):
            raise SearchError(str(errors[0]))

    async def changed(self) -> None:
        waits = [asyncio.ensure_future(r.changed()) for r in self.races.values() if not r.done]
        try:
            if waits:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()

    @property
    def done(self) -> bool:
        return all(race.done for race in self.races.values())

    @property
    def unheard(self) -> bool:
        """Whether a backend that was asked for has yet to say anything."""
        return any(not race.done and not race.hits for race in self.races.values())

    @property
    def from_the_web(self) -> bool:
        """Whether there is more than an encyclopedia's title match."""
        return any(race.indexes for race in self.races.values())

    def hits(self, each: int) -> dict[str, Hit]:
        """The first few of each backend by identity, the backends taking turns."""
        hits: dict[str, Hit] = {}
        for hit in in_turns(race.hits[:each] for race in self.races.values()):
            hits.setdefault(urls.identity(hit.url), hit)
        return hits

    def warnings(self) -> list[str]:
        return list(dict.fromkeys(note for r in self.races.values() for note in r.warnings()))


class Listings:
    """Asks no engine what one has answered lately, since rate limits are what users suffer most."""

    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._races: Cache[Race] = Cache(_CACHE_MB)

    @contextmanager
    def open(self, query: str, backends: Sequence[str], filters: Filters) -> Iterator[Listing]:
        races = {
            backend: self._races.get((query, backend, filters))
            or self._engines.start(query, backend=backend, filters=filters)
            for backend in backends
        }
        try:
            yield Listing(races, filters)
        finally:
            for backend, race in races.items():
                race.close()
                # An encyclopedia's entry alone must not answer for engines that are back by then.
                if race.indexes and not self._races.get(key := (query, backend, filters)):
                    self._races.put(key, race, _HIT_BYTES * len(race.hits))
