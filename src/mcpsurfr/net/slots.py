"""Limits the requests under way, to each site and in all."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from mcpsurfr import urls
from mcpsurfr.net.identity import is_wikimedia

# As many as a browser opens.
PER_HOST = 6
# Its own limit, over all of its sites.
WIKIMEDIA_AT_ONCE = 3
# More would serve more calls at once; macOS gives a process only 256 descriptors.
OVERALL = 64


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
            host = self._hosts.setdefault(host_and_port(url), asyncio.Semaphore(PER_HOST))
        # The host's slot first, so that a queue for one site keeps nobody from the others.
        async with host, self._overall:
            yield


def host_and_port(url: str) -> str:
    return f"{urls.host(url)}:{urlsplit(url).port or ''}"
