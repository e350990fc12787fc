"""What was searched and read lately. In memory only, and bounded in bytes and in time."""

import asyncio
import sys
import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cachetools import TLRUCache

from mcpsurfr.page import Page

LIFETIME_S = 300
# A block's own object and its slot in the page.
_BLOCK_BYTES = 110

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Entry(Generic[T]):
    value: T
    size: int  # In bytes.
    fetched_at: float  # When the oldest of what it was made from came, by `time.time`.


class Cache(Generic[T]):
    """It goes by the date, since on most systems the monotonic clock stops during sleep."""

    def __init__(self, megabytes: int) -> None:
        self._entries: TLRUCache[Hashable, Entry[T]] = TLRUCache(
            megabytes * 1_000_000,
            ttu=lambda _, entry, __: entry.fetched_at + LIFETIME_S,
            timer=lambda: time.time(),
            getsizeof=lambda entry: entry.size,
        )
        self._sweep: asyncio.TimerHandle | None = None

    def get(self, key: Hashable) -> Entry[T] | None:
        entry = self._entries.get(key)
        # After the clock is set back, its age is unknown.
        return entry if entry and entry.fetched_at <= time.time() else None

    def put(self, key: Hashable, value: T, size: int, fetched_at: float) -> None:
        # One outsize page may have the cache to itself, so that reading on in it fetches nothing.
        self._entries[key] = Entry(value, min(size, int(self._entries.maxsize)), fetched_at)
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
