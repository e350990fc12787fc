"""What lives as long as the process, and every job uses."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mcpsurfr import heap
from mcpsurfr.cache import Cache
from mcpsurfr.net.http import Http
from mcpsurfr.rank.models import Models
from mcpsurfr.rank.ranker import Cores
from mcpsurfr.rank.ranking import Ranking
from mcpsurfr.read.reader import Reader
from mcpsurfr.results import Collected
from mcpsurfr.settings import Settings
from mcpsurfr.sources.discovery import Sources
from mcpsurfr.workers import Workers

# A ranking keeps its pages alive, and is charged for them: this holds about eight searches.
_CACHE_MB = 5
# With no call for this long, all that can be made again is let go. Sooner frees memory sooner, and
# makes more calls wait for workers and for engines' handshakes.
IDLE_S = 480


@dataclass(frozen=True, slots=True)
class Call:
    deadline: float  # By `time.monotonic`: when to stop gathering, and write what there is.
    progress: Callable[[str], Awaitable[None]]
    notes: tuple[str, ...] = ()  # Warnings about its arguments.


class Services:
    def __init__(self, settings: Settings) -> None:
        http = Http(settings)
        self.settings = settings
        self.workers = Workers()
        self.sources = Sources(settings, http)
        self.reader = Reader(http, self.workers, settings.browser)
        self.cores = Cores(Models(settings), self.workers)
        self.searches: Cache[tuple[Collected, Ranking]] = Cache(_CACHE_MB)
        self._calls = 0
        self._closed = False
        self._idle: asyncio.TimerHandle | None = None

    def warm_up(self) -> None:
        """Downloads the English models if they are missing. Nothing else starts before a call."""
        self.cores.models.download_missing()
        self._restart_idle_timer()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Around each call. Workers get ready while it waits for the network."""
        self._calls += 1
        self.workers.start()
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                heap.trim()
            self._restart_idle_timer()

    async def close(self, grace_s: float = 0) -> None:
        """Sources that have yet to answer get `grace_s`, so that a refusal is still recorded."""
        self._closed = True
        if self._idle:
            self._idle.cancel()
        await self.reader.close()
        await self.workers.close()
        await self.sources.asker.settle(grace_s)
        await self.cores.models.close()
        await asyncio.to_thread(self.cores.threads.shutdown, cancel_futures=True)
        self._forget()

    def _restart_idle_timer(self) -> None:
        if self._idle:
            self._idle.cancel()
        if not self._closed:
            self._idle = asyncio.get_running_loop().call_later(IDLE_S, self._rest)

    def _rest(self) -> None:
        if self._calls:
            return
        if self.cores.models.downloading:
            self._restart_idle_timer()
        self.workers.dismiss()
        self.cores.models.release()
        self._forget()
        gc.collect()
        heap.trim()

    def _forget(self) -> None:
        self.searches.clear()
        self.reader.forget()
        self.sources.forget()
