"""The program that a worker runs: it answers requests, one at a time, until its input closes."""

import contextlib
import faulthandler
import gc
import importlib
import os
import signal
import sys
import threading
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import BinaryIO

from msgspec import msgpack

from mcpsurfr import heap
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Redirected
from mcpsurfr.workers import limits, wire

# What nearly every call needs. Other readers are imported when a file needs them.
_PRELOADED = ("mcpsurfr.extract.html.reader", "mcpsurfr.rank.document")
# With no request for this long, freed memory is given back. Sooner has more of it asked for again.
_QUIET_S = 0.1


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends us.
    _limit_resources()
    source, sink = _private_pipes()
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_requests, args=(source, requests), daemon=True).start()
    gc.disable()  # Collecting once after each task is quicker than collecting during it.
    for module in _PRELOADED:
        importlib.import_module(module)
    gc.freeze()
    # On Windows, the process that the server started may be only a launcher.
    _send(sink, msgpack.encode(os.getpid()))
    while True:
        _serve(_next(requests), sink)
        gc.collect()


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):
            # A core dump would put the page on disk.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (limits.HARD_BYTES, limits.HARD_BYTES))


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off the standard streams. A library's print would corrupt a reply, and on
    Windows a native library hangs as it loads while a thread waits on standard input."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return source, sink


def _read_requests(source: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    """The system closes our input however the server ends, and then we end, even in mid-task."""
    try:
        while prefix := source.read(wire.LENGTH.size):
            requests.put(source.read(*wire.LENGTH.unpack(prefix)))
    finally:
        os._exit(0)


def _next(requests: SimpleQueue[bytes]) -> bytes:
    try:
        return requests.get(timeout=_QUIET_S)
    except Empty:
        heap.trim()
        return requests.get()


def _serve(request: bytes, sink: BinaryIO) -> None:
    sink.write(wire.RECEIVED)
    sink.flush()
    # For when the server is gone while native code holds the interpreter.
    faulthandler.dump_traceback_later(limits.HARD_SECONDS, exit=True)
    _send(sink, msgpack.encode(_answer(request)))
    faulthandler.cancel_dump_traceback_later()


def _answer(data: bytes) -> wire.Reply:
    try:
        request = msgpack.decode(data, type=wire.Request)
        function = resolve_name(request.function)
        parameters, _ = wire.annotations(function)
        return wire.Returned(wire.pack(function(*map(wire.unpack, request.arguments, parameters))))
    except Unreadable as error:
        return wire.Failed(error.fault.cause.name, error.fault.detail)
    except Redirected as redirect:
        return wire.Moved(redirect.url)
    except MemoryError:
        return wire.Failed(Cause.WORKER_OUT_OF_MEMORY.name)
    except Exception as error:
        # Only its type, since its message may quote the page.
        return wire.Failed(Cause.WORKER_FAILED.name, type(error).__name__)


def _send(sink: BinaryIO, message: bytes) -> None:
    sink.writelines([wire.LENGTH.pack(len(message)), message])
    sink.flush()


if __name__ == "__main__":
    main()
