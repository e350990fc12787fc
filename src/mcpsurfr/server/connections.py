"""Keeps connections that send no request from crowding out those that do."""

import asyncio
import sys
from contextlib import suppress
from typing import ClassVar

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

# To send a whole request. Longer serves a slower link, and keeps silent connections longer.
REQUEST_S = 10.0
# macOS allows a process no more than this.
_WANTED_FILES = 10_240


def allow_more_files() -> int:
    """Raises the limit on open files, which is often 256 or 1,024, and returns it."""
    if sys.platform == "win32":
        return _WANTED_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        return wanted
    return soft


def protocol(most_waiting: int) -> type[H11Protocol]:
    """uvicorn times a connection out only between requests, and never before its first."""

    class Timed(H11Protocol):
        # Those whose request has yet to arrive whole, oldest first.
        waiting: ClassVar[dict[H11Protocol, asyncio.TimerHandle]] = {}

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._start_waiting()

        def data_received(self, data: bytes) -> None:
            self._start_waiting()
            super().data_received(data)
            if self.conn.their_state not in (h11.IDLE, h11.SEND_BODY):
                self._stop_waiting(self)

        def on_response_complete(self) -> None:
            super().on_response_complete()
            if self.conn.their_state is not h11.SEND_BODY:
                self._stop_waiting(self)

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_waiting(self)
            super().connection_lost(exc)

        def _start_waiting(self) -> None:
            if self in self.waiting:
                return
            if len(self.waiting) >= most_waiting:
                oldest = next(iter(self.waiting))
                self._stop_waiting(oldest)
                oldest.transport.abort()
            self.waiting[self] = self.loop.call_later(REQUEST_S, self.transport.abort)

        def _stop_waiting(self, connection: H11Protocol) -> None:
            if timer := self.waiting.pop(connection, None):
                timer.cancel()

    return Timed
