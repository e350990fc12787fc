"""Puts a server on the stand-in web, and on no other network."""

import argparse
import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.walls import walls
from standin.proxy import Proxy, Site

_UNSHARE = ["unshare", "-rn"]
_ISOLATED = "BENCHMARK_ISOLATED"


def isolate() -> None:
    """Restarts this program with loopback as its only network, where the system allows that."""
    if sys.platform == "linux" and os.environ.get(_ISOLATED):
        import fcntl

        set_flags, up_and_running = 0x8914, 0x41
        with socket.socket() as handle:
            fcntl.ioctl(handle, set_flags, struct.pack("16sH14x", b"lo", up_and_running))
    elif shutil.which("unshare") and subprocess.call([*_UNSHARE, "true"]) == 0:
        os.environ[_ISOLATED] = "1"
        os.execvp("unshare", [*_UNSHARE, sys.executable, *sys.orig_argv[1:]])
    else:
        print(
            "No `unshare`: requests still go to the stand-in, but names may reach your resolver.",
            file=sys.stderr,
        )


@contextmanager
def serving(site: Site) -> Iterator[Proxy]:
    with TemporaryDirectory() as folder, Proxy(site, Path(folder)) as proxy:
        yield proxy


def state_folder(proxy: Proxy) -> Path:
    return proxy.ca_file.parent / "state"


def environment(proxy: Proxy) -> dict[str, str]:
    """Sends a server's traffic to `proxy`, and keeps its allowances and rests from the user's."""
    places = ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    return proxy.environment() | dict.fromkeys(places, str(state_folder(proxy)))


def add_shut(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shut",
        nargs="+",
        default=[],
        choices=walls(),
        metavar="HOST",
        help="engines and APIs that refuse every request",
    )


def parser_for(description: str | None, *, data: str = "") -> argparse.ArgumentParser:
    """The options that all share. `data` describes the data folder, if one is needed."""
    parser = argparse.ArgumentParser(
        description=description,
        epilog="Nothing can be downloaded during a run: `mcpsurfr download --all` first.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if data:
        parser.add_argument("data", type=Path, help=f"the folder with {data}")
    parser.add_argument(
        "--server",
        type=lambda command: shlex.split(command, posix=os.name == "posix"),
        default=[sys.executable, "-m", "mcpsurfr"],
        metavar="COMMAND",
        help="what starts the server on stdio (default: this environment's mcpsurfr)",
    )
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def data_sets(folder: Path, kind: str, names: list[str]) -> list[str]:
    """`names`, or all that the folder has. Exits if one is missing."""
    found = sorted(path.name.split(".")[0] for path in folder.glob(f"*.{kind}.jsonl.gz"))
    if missing := [name for name in names or found or ["*"] if name not in found]:
        raise SystemExit(f"{folder} has no {missing[0]}.{kind}.jsonl.gz")
    return names or found
