"""The command line. Each command imports what it needs, so that none pays for another's start."""

import argparse
import asyncio
import ctypes
import io
import json
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn, get_args

import mcpsurfr
from mcpsurfr.faults import ModelError, SearchError
from mcpsurfr.results import Recency
from mcpsurfr.settings import SettingError, Settings

if TYPE_CHECKING:
    from mcpsurfr.arguments import Arguments

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130
_HOST, _PORT = "127.0.0.1", 8000
# After the reply is printed, for a source that has yet to answer. Longer records more late
# refusals, which the next run would otherwise renew, and holds up a script.
_GRACE_S = 1.5
_M_ARENA_MAX = -8
# We run one model thread per core ourselves; BLAS threads on top would only fight over them.
_LIBRARY_DEFAULTS = {
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_VERBOSITY": "error",
}


def _port(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 65535")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mcpsurfr",
        description="Web search for LLMs with no API key. With no command, serves MCP on stdio.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {mcpsurfr.__version__}")
    parser.add_argument("--http", action="store_true", help="serve Streamable HTTP at /mcp")
    parser.add_argument("--host", help=f"default: {_HOST}; beyond loopback needs MCPSURFR_TOKEN")
    parser.add_argument("--port", type=_port, help=f"default: {_PORT}; 0 takes a free one")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str, run: Callable[[argparse.Namespace], Awaitable[int]], summary: str
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        return added

    search = command("search", _search, "print the passages that answer a question")
    search.add_argument("query", nargs="+", help="the question, in plain words")
    search.add_argument("-k", "--keywords", action="append", help="words the answer may use: a,b")
    search.add_argument("--backend", help="the engine to ask first (default: auto)")
    search.add_argument("--max-tokens", metavar="N", help="the reply's budget (default: 800)")
    search.add_argument(
        "--recency", metavar="|".join(get_args(Recency)), help="only results this new"
    )
    search.add_argument("--region", help="such as us-en, ja-JP or DE")
    search.add_argument("--include-domains", action="append", metavar="A,B", help="only these")
    search.add_argument("--exclude-domains", action="append", metavar="A,B", help="never these")
    search.add_argument("--news", action="store_true", help="ask the news engines")
    search.add_argument("--json", action="store_true", help="print JSON, for scripts")

    read = command("read", _read, "print a page or a file as Markdown")
    read.add_argument("url", help="with #anchor for one section, or #page=N for a PDF")
    read.add_argument("--query", help="print only the passages that answer this")
    read.add_argument("--follow", action="store_true", help="with --query: search linked pages too")
    read.add_argument("--outline", action="store_true", help="print its sections and their anchors")
    read.add_argument("--max-tokens", metavar="N", help="the most to print")
    read.add_argument("--offset", metavar="N", help="where to go on, as the last part said")

    download = command("download", _download, "fetch the English ranking models (110 MB)")
    download.add_argument("--all", action="store_true", help="and the multilingual one (480 MB)")

    command("doctor", _doctor, "find out why searches fail, and what to do")
    return parser


def _options() -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args()
    if options.http and options.run is not _serve:
        parser.error("--http takes no command")
    if not options.http and (options.host, options.port) != (None, None):
        parser.error("--host and --port need --http")
    return options


async def _serve(options: argparse.Namespace) -> int:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    settings = Settings.from_environment()
    if options.http:
        from mcpsurfr.server import http

        host = _HOST if options.host is None else options.host
        await http.serve(settings, host, _PORT if options.port is None else options.port)
    else:
        from mcpsurfr.server import stdio

        await stdio.serve(settings)
    return 0


async def _doctor(options: argparse.Namespace) -> int:
    from mcpsurfr.cli import doctor

    return 0 if await doctor.examine() else _FAILED


async def _search(options: argparse.Namespace) -> int:
    from mcpsurfr.arguments import Search

    sent = vars(options) | {"query": " ".join(options.query)}
    sent = {name: ",".join(v) if isinstance(v, list) else v for name, v in sent.items()}
    return await _call(Search, sent)


async def _read(options: argparse.Namespace) -> int:
    from mcpsurfr.arguments import Read

    return await _call(Read, vars(options))


async def _call(kind: "type[Arguments]", sent: dict[str, object]) -> int:
    settings = Settings.from_environment()
    arguments = kind.parse({name: sent.get(name) for name in kind.model_fields})

    said: set[str] = set()

    async def progress(message: str) -> None:
        if sys.stderr.isatty() and message not in said:
            said.add(message)
            print(f"{message}…", file=sys.stderr)

    output = sys.stdout
    with redirect_stdout(sys.stderr):
        from mcpsurfr.client import Client

        client = Client(settings)
        models = client.services.cores.models
        try:
            reply = await client.run(arguments, progress)
            # Unlike a client, a terminal can wait for a model. The pages are still in memory.
            if models.downloading:
                await progress("Downloading the ranking models, once")
            if await models.downloads():
                reply = await client.run(arguments, progress)
            if sent.get("json"):
                output.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
            text = json.dumps(reply.data, ensure_ascii=False) if sent.get("json") else reply.text
            print(text, file=output, flush=True)
        finally:
            await client.close(_GRACE_S)
    return 0


async def _download(options: argparse.Namespace) -> int:
    from mcpsurfr.rank import models
    from mcpsurfr.rank.model_files import obtain

    settings = Settings.from_environment()
    for model in models.ENGLISH + models.MULTILINGUAL if options.all else models.ENGLISH:
        try:
            # Not in a thread: Ctrl-C should interrupt it.
            print(f"{model.name}: {obtain(model, replace(settings, download=True))}")
        except ModelError as error:
            raise SearchError(f"{model.name}: {error}. {error.fault.cause.advice}") from None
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
    options = _options()
    _tune_libraries()
    logging.basicConfig(level=logging.ERROR, format="mcpsurfr: %(name)s: %(message)s")
    try:
        # Not `asyncio.run`, which on the way out waits for threads that may be stuck.
        status = asyncio.new_event_loop().run_until_complete(options.run(options))
    except (SearchError, SettingError) as error:
        print(f"mcpsurfr: {error}", file=sys.stderr)
        status = _FAILED if isinstance(error, SearchError) else _MISUSED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = 0
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # Nothing is left to save, and a blocked engine call cannot be cancelled.
