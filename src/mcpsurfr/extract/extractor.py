"""Extraction off the event loop: in a thread, or in a process when it may be slow or crash."""

import asyncio
import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from mcpsurfr.extract import wire
from mcpsurfr.extract.formats import extract
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page

# Past either, a page would hold the interpreter for longer than a process takes to start.
HEAVY_BYTES = 3_000_000
HEAVY_TAGS = 20_000
# More would read more PDFs at once, each with its own memory.
MAX_WORKERS = 3

# One thread: more would only share the interpreter, and each keep the memory of its largest page.
_THREAD = ThreadPoolExecutor(1, "mcpsurfr-extract")
# -P keeps the working directory off the import path.
_COMMAND = (sys.executable, "-P", "-m", "mcpsurfr.extract.worker")
_NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Extractor:
    def __init__(self) -> None:
        self._workers = asyncio.Semaphore(MAX_WORKERS)

    async def read(self, download: Download) -> Page:
        """As `extract`. Cancelling it ends the process that it started."""
        if not _is_heavy(download):
            return await asyncio.get_running_loop().run_in_executor(_THREAD, extract, download)
        async with self._workers:
            reply = await _ask_worker(download)
        return await asyncio.to_thread(wire.read_reply, reply)


def _is_heavy(download: Download) -> bool:
    body = download.body
    unit = b"<" if download.kind == "html" else b"\n"
    return download.kind == "pdf" or len(body) > HEAVY_BYTES or body.count(unit) > HEAVY_TAGS


async def _ask_worker(download: Download) -> bytes:
    try:
        worker = await asyncio.create_subprocess_exec(
            *_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=_NO_WINDOW,
        )
    except OSError as error:
        raise Unreadable(Cause.NO_WORKER) from error
    assert worker.stdin and worker.stdout
    try:
        with contextlib.suppress(ConnectionError):
            for part in wire.request(download):
                worker.stdin.write(part)
                await worker.stdin.drain()
        reply = await worker.stdout.read()
        status = await worker.wait()
    finally:
        worker.stdin.close()
        if worker.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                worker.kill()
            # The pipes are closed only once what is left in them has been read.
            await worker.stdout.read()
            await worker.wait()
    if status == wire.OUT_OF_TIME:
        raise Unreadable(Cause.WORKER_TIMED_OUT)
    if status:
        raise Unreadable(Cause.BROKEN_FILE, "PDF" if download.kind == "pdf" else "page")
    return reply
