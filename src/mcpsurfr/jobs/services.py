"""What lives as long as the process, and every job uses."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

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

    async def close(self, grace_s: float = 0) -> None:
        """Sources that have yet to answer get `grace_s`, so that a refusal is still recorded."""
        await self.reader.close()
        await self.workers.close()
        await self.sources.asker.settle(grace_s)
        self.cores.threads.shutdown(wait=False, cancel_futures=True)
