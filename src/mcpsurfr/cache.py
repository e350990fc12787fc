"""What was searched and read lately. In memory only, and bounded in bytes and in time."""

import asyncio
import sys
import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cachetools import TLRUCache

from mcpsurfr.page import Block, Page

LIFETIME_S = 300
# A block's own object and its slot in the page.
_BLOCK_BYTES = 150
# A link's or a bookmark's.
_LINK_BYTES = 60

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

    def clear(self) -> None:
        self._entries.clear()
        if self._sweep:
            self._sweep.cancel()
            self._sweep = None

    def _expire(self) -> None:
        """On a timer, since an idle server would otherwise keep its last queries for good."""
        self._entries.expire()
        loop = asyncio.get_running_loop()
        self._sweep = loop.call_later(LIFETIME_S / 60, self._expire) if self._entries else None


def size_of(pages: Iterable[Page]) -> int:
    size = 0
    for page in pages:
        size += sum(map(_size_of_block, page.blocks))
        for link in page.links:
            size += _LINK_BYTES + sys.getsizeof(link.url) + sys.getsizeof(link.text)
        for bookmark in page.bookmarks:
            size += _LINK_BYTES + sys.getsizeof(bookmark.name)
    return size


def _size_of_block(block: Block) -> int:
    size = _BLOCK_BYTES + sys.getsizeof(block.text)
    if block.linked:
        size += sys.getsizeof(block.linked)
    if block.anchors:
        size += sys.getsizeof(block.anchors) + sum(map(sys.getsizeof, block.anchors))
    if block.groups:
        size += sys.getsizeof(block.groups)
    return size
