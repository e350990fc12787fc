"""Every scraped engine as a `Source`. ddgs blocks, so each search runs in a thread."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future

from cachetools import TTLCache

from mcpsurfr import threads
from mcpsurfr.backends import Backend
from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.net.http import Http
from mcpsurfr.results import Hit
from mcpsurfr.settings import Settings
from mcpsurfr.sources.ddgs import news, web
from mcpsurfr.sources.ddgs.driver import FormToken
from mcpsurfr.sources.ddgs.scraper import Scraper
from mcpsurfr.sources.query import Query

DRIVERS = web.DRIVERS | news.DRIVERS

# For each engine. More than its allowance lets run at once, so only stuck threads reach it.
_MOST_THREADS = 32
# How long a connection and its cookies are reused: longer saves more handshakes, and lets an
# engine link more searches.
_REUSE_S = 1800
# More saves handshakes when searches run together or in many regions, and holds more sockets.
_IDLE_PER_REGION = 4
_MOST_REGIONS = 8


class Scraped:
    def __init__(self, backend: Backend, settings: Settings, http: Http) -> None:
        self._backend = backend
        self._settings = settings
        self._token = FormToken()
        self._threads = threading.BoundedSemaphore(_MOST_THREADS)
        # By region, since some engines keep it in a cookie.
        self._idle: TTLCache[str, list[Scraper]] = TTLCache(_MOST_REGIONS, _REUSE_S)
        self._idle_lock = threading.Lock()

    async def search(self, query: Query) -> Sequence[Hit]:
        if not self._threads.acquire(blocking=False):
            raise SourceError(Cause.TIMED_OUT)
        outcome: Future[list[Hit]] = Future()
        outcome.set_running_or_notify_cancel()  # The thread runs on if the caller is cancelled.
        threads.start(f"engine {self._backend.name}", self._run, query, outcome)
        return await asyncio.wrap_future(outcome)

    def _run(self, query: Query, outcome: Future[list[Hit]]) -> None:
        try:
            outcome.set_result(self._search(query))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            self._threads.release()

    def _search(self, query: Query) -> list[Hit]:
        with self._idle_lock:
            idle = self._idle.setdefault(query.region, [])
            scraper = idle.pop() if idle else None
        if scraper is None:
            scraper = Scraper(DRIVERS[self._backend.name], self._settings, self._token)
        recency = query.filters.recency
        try:
            return scraper.search(query, recency if recency in self._backend.recency else None)
        finally:
            # Also after a refusal: new cookies would be a new identity.
            with self._idle_lock:
                if len(idle) < _IDLE_PER_REGION:
                    idle.append(scraper)
