"""A small pool of workers, and the order in which tasks get one.

It is our own because the usual pools do not fit. pebble, loky and `anyio.to_process` all unpickle
a worker's reply and give it the server's environment; pebble and anyio import the host program's
`__main__` again; and loky fails every task when one worker dies.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar, TypeVarTuple

import msgspec
from msgspec import msgpack

from mcpsurfr.extract import extract
from mcpsurfr.extract.formats import FORMATS
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page, Redirected
from mcpsurfr.workers import limits, wire
from mcpsurfr.workers.process import NotReceived, Worker

# More parse more pages at once, and each stays resident.
USUAL_WORKERS = 2
# While tasks wait behind slow ones, workers are added up to this number.
MAX_WORKERS = 4
# Large files may have only this many, so that ordinary pages always have some.
MAX_LARGE_TASKS = 2
LARGE_BYTES = 3_000_000
# About the CPU that a worker takes to start. Past this a task is slow: it is worth starting another
# worker for those that wait, and worth ending this one if nobody wants its result.
SLOW_S = 0.4
# Time without a core counts for this share. More frees a blocked worker's queue sooner, and on a
# busy machine starts workers that only compete for the cores.
_WAITING_SHARE = 0.2
# How often a running task is looked at: shorter stops it sooner after it passes a limit.
_CHECK_S = 0.05
# A request that this many workers die without receiving is itself the cause.
_MOST_DELIVERIES = MAX_WORKERS + 1

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class _Priority(IntEnum):
    RUN = 0  # It finishes work on a page that has already been parsed.
    PARSE = 1
    PARSE_LARGE = 2


@dataclass(slots=True, eq=False)
class _Task:
    request: bytes
    priority: _Priority
    reply: asyncio.Future[bytes] = field(default_factory=asyncio.Future)
    deliveries: int = 0
    slow: bool = False

    def fail(self, cause: Cause) -> None:
        if not self.reply.done():
            self.reply.set_exception(Unreadable(cause))


class Workers:
    """For use on one event loop. Workers start when they are needed, or earlier with `start`."""

    def __init__(self) -> None:
        self._waiting: list[_Task] = []
        self._running: set[_Task] = set()
        self._idle: list[asyncio.Future[_Task]] = []  # What each idle worker waits on.
        self._serving: set[asyncio.Task[None]] = set()  # One for each worker that takes tasks.
        self._ending: set[asyncio.Task[None]] = set()
        self._kept_ready = 0

    def start(self) -> None:
        """Has workers get ready in the background."""
        self._kept_ready = USUAL_WORKERS
        self._dispatch()

    async def parse(self, download: Download) -> Page:
        """Raises `Unreadable` or `Redirected`."""
        is_large = FORMATS[download.kind].slow or len(download.body) > LARGE_BYTES
        priority = _Priority.PARSE_LARGE if is_large else _Priority.PARSE
        page: Page = await self._call(priority, extract, (download,))
        return page

    async def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls a module-level function that is annotated with plain data. Raises `Unreadable`."""
        result: Result = await self._call(_Priority.RUN, function, arguments)
        return result

    def dismiss(self) -> None:
        """Has every worker end. Unfinished tasks fail, and later ones get new workers."""
        self._kept_ready = 0
        for task in [*self._waiting, *self._running]:
            task.fail(Cause.NO_WORKER)
        self._ending |= self._serving
        for serving in self._serving:
            serving.cancel()
        self._serving.clear()
        self._idle.clear()

    async def close(self) -> None:
        """Returns when every worker has ended."""
        self.dismiss()
        if ending := set(self._ending):
            await asyncio.wait(ending)
            self._ending -= ending

    async def _call(
        self, priority: _Priority, function: Callable[..., Any], arguments: tuple[object, ...]
    ) -> Any:
        _, result_type = wire.annotations(function)
        task = _Task(wire.request(function, arguments), priority)
        self._waiting.append(task)
        self._dispatch()
        return _result(await task.reply, result_type)

    def _dispatch(self) -> None:
        """Gives waiting tasks to idle workers, and starts workers if there are too few."""
        self._idle = [idle for idle in self._idle if not idle.done()]
        self._waiting = [task for task in self._waiting if not task.reply.done()]
        startable = self._startable()
        while self._idle and startable:
            task = startable.pop(0)
            self._waiting.remove(task)
            self._running.add(task)
            self._idle.pop().set_result(task)
        allowed = min(USUAL_WORKERS + sum(task.slow for task in self._running), MAX_WORKERS)
        wanted = max(self._kept_ready, min(len(self._running) + len(startable), allowed))
        while len(self._serving) < wanted:
            self._serving.add(asyncio.create_task(self._serve()))

    def _startable(self) -> list[_Task]:
        """The waiting tasks that may have a worker now, the most urgent first."""
        ordinary = [task for task in self._waiting if task.priority < _Priority.PARSE_LARGE]
        large = [task for task in self._waiting if task.priority == _Priority.PARSE_LARGE]
        running = sum(task.priority == _Priority.PARSE_LARGE for task in self._running)
        return sorted(ordinary, key=lambda t: t.priority) + large[: MAX_LARGE_TASKS - running]

    async def _serve(self) -> None:
        """The life of one worker. Cancelling it, as a closing event loop does, ends the process."""
        this = asyncio.current_task()
        assert this
        try:
            worker = await Worker.start()
        except Unreadable:
            self._serving.discard(this)
            if not self._serving:
                for task in self._waiting:
                    task.fail(Cause.NO_WORKER)
            return
        try:
            while next_task := await self._next_task():
                if not await self._perform(worker, next_task):
                    break
            self._serving.discard(this)
            self._ending.add(this)
            self._dispatch()
        finally:
            self._serving.discard(this)
            await worker.end()
            self._ending.discard(this)

    async def _next_task(self) -> _Task | None:
        """None if this worker is one too many."""
        idle: asyncio.Future[_Task] = asyncio.Future()
        self._idle.append(idle)
        self._dispatch()
        needed = USUAL_WORKERS + sum(task.slow for task in self._running)
        if not idle.done() and len(self._serving) > needed:
            idle.cancel()
            return None
        return await idle

    async def _perform(self, worker: Worker, task: _Task) -> bool:
        """Settles the task or puts it back, and says whether the worker is fit for another."""
        task.deliveries += 1
        asking = asyncio.create_task(worker.ask(task.request))
        try:
            await self._watch(worker, task, asking)
            if not asking.done():
                return False
            reply = asking.result()
        except NotReceived:
            if task.deliveries < _MOST_DELIVERIES:
                self._waiting.insert(0, task)
            else:
                task.fail(Cause.WORKER_DIED)
            return False
        except Unreadable as error:
            task.fail(error.fault.cause)
            return False
        finally:
            self._running.discard(task)
            if asking.cancel():
                await asyncio.wait([asking])
        if not task.reply.done():
            task.reply.set_result(reply)
        return worker.resident_bytes() <= limits.RETIRE_BYTES

    async def _watch(self, worker: Worker, task: _Task, asking: asyncio.Task[bytes]) -> None:
        """Returns when the worker has answered, or when its task is slow and no longer wanted."""
        started, cpu_before = time.monotonic(), worker.cpu_seconds()
        while True:
            await asyncio.wait([asking], timeout=_CHECK_S)
            if asking.done():
                return
            seconds = time.monotonic() - started
            if worker.resident_bytes() > limits.MAX_BYTES:
                raise Unreadable(Cause.WORKER_OUT_OF_MEMORY)
            if seconds > limits.MAX_SECONDS:
                raise Unreadable(Cause.WORKER_TIMED_OUT)
            is_slow = max(worker.cpu_seconds() - cpu_before, _WAITING_SHARE * seconds) > SLOW_S
            if is_slow and task.reply.done():
                return
            if is_slow and not task.slow:
                task.slow = True
                self._dispatch()


def _result(data: bytes, result_type: Any) -> Any:
    try:
        reply = msgpack.decode(data, type=wire.Reply)
        if isinstance(reply, wire.Failed):
            raise Unreadable(Cause[reply.cause], reply.detail)
        if isinstance(reply, wire.Moved):
            raise Redirected(reply.url)
        return wire.unpack(reply.value, result_type)
    except (msgspec.DecodeError, KeyError) as error:
        raise Unreadable(Cause.WORKER_FAILED, type(error).__name__) from error
