"""Threads for calls that block, and an event loop that leaves none of them behind."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakSet

# How often a waiting thread looks up: shorter ends it sooner, and wakes it more often.
_CHECK_S = 0.05
# For all that were told to stop. Only the system's name look-up cannot, and is left to end alone.
_STOP_S = 5.0

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_this = threading.local()


class GuestLoop:
    """An event loop in a thread of its own, for running inside someone else's program.

    Every task, timer and thread that starts on it ends with it, and the host's loop has none.
    """

    def __init__(self) -> None:
        self.closing = threading.Event()
        self.threads: WeakSet[threading.Thread] = WeakSet()
        self._runner = asyncio.Runner(loop_factory=_new_loop)
        self._loop = self._runner.get_loop()
        self._ended: Future[None] = Future()
        self._ended.set_running_or_notify_cancel()
        self._thread = threading.Thread(target=self._serve, name="mcpsurfr", daemon=True)
        self._thread.start()

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Cancelling this cancels `work`."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def close(self, last: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Runs `last`, and ends all else. Cancelling this does not stop either."""
        self.closing.set()
        finishing = asyncio.run_coroutine_threadsafe(last(), self._loop)
        finishing.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        await asyncio.wrap_future(self._ended)
        self._thread.join()
        finishing.result()

    def _serve(self) -> None:
        _this.guest = self
        earlier = set(threading.enumerate())
        try:
            with self._runner:
                self._loop.run_forever()
            deadline = time.monotonic() + _STOP_S
            for thread in list(self.threads):
                thread.join(max(0, deadline - time.monotonic()))
            # Where asyncio waits for a worker in a thread, that ends just after it has told us.
            for thread in set(threading.enumerate()) - earlier:
                if "waitpid" in thread.name:
                    thread.join(_CHECK_S)
        finally:
            self._ended.set_result(None)


def _new_loop() -> asyncio.AbstractEventLoop:
    """One that can start workers: on Windows only one kind, and elsewhere the host's kind."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.new_event_loop()


def _guest() -> GuestLoop | None:
    return getattr(_this, "guest", None)


def is_guest() -> bool:
    """Whether this thread works for a `GuestLoop`, and so must leave the process as it is."""
    return _guest() is not None


def start(name: str, function: Callable[[*Arguments], None], *arguments: *Arguments) -> None:
    """In a daemon, so that a call that is stuck holds up neither an executor nor exit."""
    guest = _guest()

    def run() -> None:
        _this.guest = guest
        function(*arguments)

    thread = threading.Thread(target=run, name=f"mcpsurfr {name}", daemon=True)
    thread.start()
    if guest:
        guest.threads.add(thread)


def stop_if_closing() -> None:
    """Raises `CancelledError` in a thread whose `GuestLoop` is closing."""
    if (guest := _guest()) and guest.closing.is_set():
        raise CancelledError


def block_on(work: Coroutine[Any, Any, T]) -> T:
    """For a thread from `start`. Raises `CancelledError` as soon as its `GuestLoop` closes."""

    async def watched() -> T:
        task = asyncio.create_task(work)
        while not task.done():
            await asyncio.wait([task], timeout=_CHECK_S)
            stop_if_closing()
        return task.result()

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(watched())
