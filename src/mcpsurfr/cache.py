"""What was searched and read lately. In memory only, and bounded in bytes and in time."""

import asyncio
import sys
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from cachetools import TTLCache

from mcpsurfr.page import Page

LIFETIME_S = 300
# A block's own object and its slot in the page.
_BLOCK_BYTES = 110

T = TypeVar("T")


class Cache(Generic[T]):
    def __init__(self, megabytes: int) -> None:
        self._entries: TTLCache[Hashable, tuple[T, int]] = TTLCache(
            megabytes * 1_000_000, LIFETIME_S, getsizeof=lambda entry: entry[1]
        )
        self._sweep: asyncio.TimerHandle | None = None

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: T, size: int) -> None:
        # One outsize page may have the cache to itself, so that reading on in it fetches nothing.
        self._entries[key] = value, min(size, int(self._entries.maxsize))
        if not self._sweep:
            self._expire()

    def _expire(self) -> None:
        """On a timer, since an idle server would otherwise keep its last queries for good."""
        self._entries.expire()
        loop = asyncio.get_running_loop()
        self._sweep = loop.call_later(LIFETIME_S / 60, self._expire) if self._entries else None


def size_of(pages: Iterable[Page]) -> int:
    return sum(
        _BLOCK_BYTES
        + sys.getsizeof(block.text)
        + ((block.linked and sys.getsizeof(block.linked)) or 0)
        for page in pages
        for block in page.blocks
    )
