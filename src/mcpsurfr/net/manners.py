"""Few connections to one site, and none to a site that has refused us."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from cachetools import TTLCache

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.net.identity import is_wikimedia
from mcpsurfr.net.rests import Rests

# As many as a browser opens.
PER_HOST = 6
# Its own limit, over all of its sites.
WIKIMEDIA_AT_ONCE = 3
# More would serve more calls at once; macOS gives a process only 256 descriptors.
OVERALL = 64
# Longer rests are more polite, and lose a site for longer after a passing refusal.
_HOST_RESTS_S = (60, 300, 1800)
_PAGE_RESTS_S = (300,)
# One refused page says little about a large site; this many in a row say enough.
_REFUSALS_IN_A_ROW = 3


class Slots:
    def __init__(self) -> None:
        self._overall = asyncio.Semaphore(OVERALL)
        self._wikimedia = asyncio.Semaphore(WIKIMEDIA_AT_ONCE)
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def taken(self, url: str) -> AsyncIterator[None]:
        if is_wikimedia(url):
            host = self._wikimedia
        else:
            host = self._hosts.setdefault(_site(url), asyncio.Semaphore(PER_HOST))
        # The host's slot first, so that a queue for one site keeps nobody from the others.
        async with host, self._overall:
            yield


class Refusals:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._hosts = Rests(_HOST_RESTS_S, clock=clock)
        self._pages = Rests(_PAGE_RESTS_S, clock=clock)
        # By host, its latest pages in order, and whether each was refused. A success is kept
        # rather than ending the row, since it may yet turn out to have been a bot wall.
        self._latest: TTLCache[str, dict[str, bool]] = TTLCache(1024, 2 * _HOST_RESTS_S[-1], clock)

    def check(self, url: str) -> None:
        seconds = max(self._hosts.remaining(_site(url)), self._pages.remaining(urls.identity(url)))
        if seconds:
            minutes = math.ceil(seconds / 60)
            raise Unreadable(Cause.BLOCKED_EARLIER, minutes)

    def throttled(self, url: str, seconds: float) -> None:
        self._hosts.refused(_site(url), at_least=seconds)

    def blocked(self, url: str) -> None:
        self._pages.refused(urls.identity(url))
        latest = self._note(url, refused=True)
        if len(latest) == _REFUSALS_IN_A_ROW and all(latest):
            self._hosts.refused(_site(url))

    def answered(self, url: str) -> None:
        latest = self._note(url, refused=False)
        # A reply that was already on its way does not end a rest.
        if len(latest) > 1 and not any(latest) and not self._hosts.remaining(_site(url)):
            self._hosts.answered(_site(url))

    def _note(self, url: str, *, refused: bool) -> list[bool]:
        site, page = _site(url), urls.identity(url)
        pages = self._latest.get(site, {})
        if not refused:
            pages.pop(page, None)
        pages[page] = refused
        self._latest[site] = dict(list(pages.items())[-4 * PER_HOST :])
        return list(pages.values())[-_REFUSALS_IN_A_ROW:]


def _site(url: str) -> str:
    return f"{urls.host(url)}:{urlsplit(url).port or ''}"
