"""The command line. Each command imports what it needs, so that none pays for another's start."""

import argparse
import asyncio
import ctypes
import io
import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from mcpsurfr.cli.importing import lasting_imports
from mcpsurfr.cli.options import HOST, PORT, parse
from mcpsurfr.faults import SearchError
from mcpsurfr.install.errors import InstallError
from mcpsurfr.settings import SettingError, Settings

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130
_M_ARENA_MAX = -8
# We run one model thread per core ourselves; BLAS threads on top would only fight over them.
_LIBRARY_DEFAULTS = {
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_VERBOSITY": "error",
}


async def _serve(options: argparse.Namespace) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    settings = Settings.from_environment()
    if options.http:
        with lasting_imports():
            from mcpsurfr.server import http

        host = HOST if options.host is None else options.host
        await http.serve(settings, host, PORT if options.port is None else options.port)
    else:
        with lasting_imports():
            from mcpsurfr.server import stdio

        await stdio.serve(settings)


async def _run(options: argparse.Namespace) -> int:
    match options.command:
        case "search" | "read" | "research":
            with lasting_imports():
                from mcpsurfr.cli import tools

            await tools.call(options)
        case "install":
            from mcpsurfr.cli.install import install

            await install(options)
        case "uninstall":
            from mcpsurfr.cli.install import uninstall

            uninstall(options)
        case "download":
            from mcpsurfr.cli.download import download

            download(options)
        case "doctor":
            from mcpsurfr.cli import doctor

            return 0 if await doctor.examine(as_json=options.json) else _FAILED
        case _:
            await _serve(options)
    return 0


def _tune_libraries() -> None:
    for name, value in _LIBRARY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    # glibc gives each thread a heap that keeps its high-water mark: 70 MB more, and no faster.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A legacy console cannot show every character, but a file or a pipe can hold them.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="replace")
    options = parse()
    _tune_libraries()
    logging.basicConfig(level=logging.ERROR, format="mcpsurfr: %(name)s: %(message)s")
    try:
        # Not `asyncio.run`, which on the way out waits for threads that may be stuck.
        status = asyncio.new_event_loop().run_until_complete(_run(options))
    except (InstallError, SearchError, SettingError) as error:
        print(f"mcpsurfr: {error}", file=sys.stderr)
        status = _MISUSED if isinstance(error, SettingError) else _FAILED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = 0
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # Nothing is left to save, and a blocked engine call cannot be cancelled.
