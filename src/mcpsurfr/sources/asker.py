"""Puts one query to one source, and records in the ledger what came of it."""

import asyncio
import math
import time
from collections import defaultdict
from dataclasses import dataclass

from mcpsurfr.backends import Backend
from mcpsurfr.faults import Cause, Fault, Kind, SourceError
from mcpsurfr.net.http import Http
from mcpsurfr.net.pace import Pace
from mcpsurfr.results import Hit
from mcpsurfr.settings import Settings
from mcpsurfr.sources.ledger import Ledger
from mcpsurfr.sources.query import Query
from mcpsurfr.sources.source import Source, source_for

# Longer serves a slower link, and takes longer to notice a source that hangs.
TIMEOUT_S = 10.0
# Before a source's first answer: lower brings in others sooner, and needlessly on a slow link.
_GUESS_S = 1.0
# After any other fault of the network, the request never reached the source.
_AFTER_SENDING = (Cause.TIMED_OUT, Cause.CONNECTION_LOST)


@dataclass(frozen=True, slots=True)
class Answer:
    hits: tuple[Hit, ...] = ()  # Those that pass the filters.
    outside_domains: int = 0  # How many did not pass the domain filter.
    fault: Fault | None = None
    seconds: float = 0


class Asker:
    """One for each process."""

    def __init__(self, settings: Settings, http: Http, ledger: Ledger) -> None:
        self.ledger = ledger
        self._settings = settings
        self._http = http
        self._sources: dict[Backend, Source] = {}
        self._paces: dict[Backend, Pace] = defaultdict(Pace)
        self._under_way: set[asyncio.Task[Answer]] = set()
        self._last_answer_at = -math.inf

    def typical_s(self, backend: Backend) -> float:
        return self._paces[backend].typical(_GUESS_S)

    def source(self, backend: Backend) -> Source:
        if backend not in self._sources:
            self._sources[backend] = source_for(backend, self._settings, self._http)
        return self._sources[backend]

    def ask(self, backend: Backend, query: Query) -> asyncio.Task[Answer] | None:
        """None if it rests or has no allowance left.

        The task outlives the search that started it, since a late refusal must still count.
        """
        if not self.ledger.spend(backend):
            return None
        task = asyncio.create_task(self._ask(backend, query))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        return task

    def drop_sessions(self) -> None:
        self._sources.clear()

    async def settle(self, timeout: float) -> None:
        """Gives the requests that are out that long to end, and then drops them."""
        if self._under_way:
            await asyncio.wait(self._under_way, timeout=timeout)
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)

    async def _ask(self, backend: Backend, query: Query) -> Answer:
        started, started_by_date = time.monotonic(), time.time()
        try:
            async with asyncio.timeout(TIMEOUT_S):
                hits = await self.source(backend).search(query)
        except TimeoutError:
            error = SourceError(Cause.TIMED_OUT)
        except SourceError as raised:
            error = raised
        except Exception:  # A reply that no source foresaw must not end the search.
            error = SourceError(Cause.UNKNOWN_REPLY)
        else:
            self._last_answer_at = time.monotonic()
            self._paces[backend].record(seconds := self._last_answer_at - started)
            self.ledger.answered(backend)
            admitted = [hit for hit in hits if query.admits(hit.url)]
            timely = tuple(hit for hit in admitted if _is_timely(hit, backend, query))
            return Answer(timely, len(hits) - len(admitted), seconds=seconds)
        self._record(backend, error, started, time.time() - started_by_date)
        return Answer(fault=error.fault, seconds=time.monotonic() - started)

    def _record(self, backend: Backend, error: SourceError, started: float, took_s: float) -> None:
        fault = error.fault
        if fault.kind is Kind.NETWORK and fault.cause not in _AFTER_SENDING:
            self.ledger.refund(backend)
            return
        slept = took_s > 2 * TIMEOUT_S
        # Silence is the source's doing only if another has answered meanwhile.
        offline = fault.kind is Kind.NETWORK and self._last_answer_at < started
        if offline or (slept and fault.kind is not Kind.REFUSAL):
            return
        self.ledger.failed(backend, fault, took_s=took_s, retry_after=error.retry_after)


def _is_timely(hit: Hit, backend: Backend, query: Query) -> bool:
    """Only news is checked: engines date other pages by their last change, which we do not see."""
    recency = query.filters.recency
    if not (recency and query.filters.news and backend.news):
        return True
    if not hit.date:
        return recency in backend.recency
    return hit.date >= (query.earliest_day or "")
