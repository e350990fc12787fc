"""Whether a page can be rendered, and when. Each page gets a browser of its own."""

import asyncio
import importlib
import importlib.util
import time
from contextlib import suppress

from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download
from mcpsurfr.read.browser import programs
from mcpsurfr.read.browser.relay import Relay
from mcpsurfr.read.fetcher import Fetcher

# Each takes some hundreds of megabytes while it runs.
_AT_ONCE = 2
# Of the call's time, what is kept for extracting and ranking what the browser shows.
_RESERVED_S = 2.0


class Browser:
    def __init__(self, chosen: str, fetcher: Fetcher) -> None:
        self._chosen = chosen
        self._fetcher = fetcher
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._running: set[asyncio.Task[None]] = set()

    async def render(self, url: str, deadline: float) -> list[Download]:
        """The page as its script leaves it, and then its frames. Raises `Unreadable`."""
        if self._chosen == "off":
            raise Unreadable(Cause.NEEDS_SCRIPT)
        if not importlib.util.find_spec("playwright"):
            raise Unreadable(Cause.NO_BROWSER_EXTRA)
        if not (program := programs.find(self._chosen)):
            raise Unreadable(Cause.NO_BROWSER)
        shown: asyncio.Future[list[Download]] = asyncio.Future()
        # A task of its own, so that the call need not wait for the browser to close, and cannot
        # interrupt that by being cancelled.
        task = asyncio.create_task(self._run(program, url, deadline - _RESERVED_S, shown))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline - time.monotonic()):
                return await shown
        raise Unreadable(Cause.BROWSER_TOO_SLOW)

    async def close(self) -> None:
        """Each browser closes by itself once nobody waits for its page."""
        if self._running:
            await asyncio.wait(self._running, timeout=_RESERVED_S)

    async def _run(
        self, program: str, url: str, deadline: float, shown: asyncio.Future[list[Download]]
    ) -> None:
        try:
            name = "mcpsurfr.read.browser.session"
            session = await asyncio.to_thread(importlib.import_module, name)
            relay = Relay(self._fetcher, deadline, private=await self._fetcher.is_private(url))
            async with self._slots:
                if not shown.done():
                    await session.render(program, url, relay, deadline, shown)
        except Exception as error:  # Playwright's messages may quote the page.
            if not shown.done():
                is_ours = isinstance(error, Unreadable)
                shown.set_exception(error if is_ours else Unreadable(Cause.BROWSER_FAILED))
