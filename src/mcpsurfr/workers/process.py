"""One worker process, as the server sees it."""

import asyncio
import contextlib
import os
import subprocess
import sys
from typing import Self

import psutil
from msgspec import msgpack

from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.workers import wire

# -P keeps the working directory off the import path.
COMMAND = (sys.executable, "-P", "-m", "mcpsurfr.workers.child")
# For a first start on a slow disk, which compiles every module.
_START_S = 60.0

# All that a worker is given of our environment: what Python needs to start and find its packages.
_PASSED_ON = (
    *("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),
    *("SYSTEMROOT", "WINDIR", "APPDATA", "USERPROFILE", "TEMP", "TMP"),
    *("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONUTF8"),
    *("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONMALLOC"),
)
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
_NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_PIPE_CLOSED = (ConnectionError, asyncio.IncompleteReadError)


class NotReceived(Exception):
    """The worker had died before the request reached it, so the request is not to blame."""


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._input, self._output = process.stdin, process.stdout
        self._usage: psutil.Process | None = None

    @classmethod
    async def start(cls) -> Self:
        """Returns once it is ready for a request."""
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        try:
            process = await asyncio.create_subprocess_exec(
                *COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment | _ONE_THREAD,
                creationflags=_NO_WINDOW,
            )
        except OSError as error:
            raise Unreadable(Cause.NO_WORKER) from error
        worker = cls(process)
        try:
            async with asyncio.timeout(_START_S):
                pid = msgpack.decode(await worker._receive(), type=int)
        except BaseException as error:
            await worker.end()
            if isinstance(error, Exception):
                raise Unreadable(Cause.NO_WORKER) from error
            raise
        with contextlib.suppress(psutil.Error, OSError):
            worker._usage = psutil.Process(pid)
        return worker

    async def ask(self, request: bytes) -> bytes:
        try:
            self._input.write(wire.LENGTH.pack(len(request)) + request)
            await self._input.drain()
            await self._output.readexactly(len(wire.RECEIVED))
        except _PIPE_CLOSED:
            raise NotReceived from None
        try:
            return await self._receive()
        except _PIPE_CLOSED:
            raise Unreadable(Cause.WORKER_DIED) from None

    def resident_bytes(self) -> int:
        """0 if the system will not say."""
        with contextlib.suppress(psutil.Error, OSError):
            return self._usage.memory_info().rss if self._usage else 0
        return 0

    def cpu_seconds(self) -> float:
        """0 if the system will not say."""
        with contextlib.suppress(psutil.Error, OSError):
            return sum(self._usage.cpu_times()[:2]) if self._usage else 0
        return 0

    async def end(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        self._input.close()
        # The pipes are closed only once what is left in them has been read.
        await self._output.read()
        await self._process.wait()

    async def _receive(self) -> bytes:
        (size,) = wire.LENGTH.unpack(await self._output.readexactly(wire.LENGTH.size))
        return await self._output.readexactly(size)
