"""Functions for a worker to run."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from mcpsurfr.page import Page


class Count(NamedTuple):
    words: dict[str, int]
    data: bytes


def pid() -> int:
    return os.getpid()


def environment() -> dict[str, str]:
    return dict(os.environ)


def modules() -> list[str]:
    return list(sys.modules)


def count(words: tuple[str, ...], data: bytes) -> list[Count]:
    print("A library's chatter.", flush=True)
    return [Count({word: words.count(word) for word in words}, data)]


def same(page: Page) -> Page:
    return page


def wait(folder: str) -> int:
    """Leaves a mark in `folder`, and returns once there is a file beside that to say so."""
    Path(folder, str(os.getpid())).touch()
    while not Path(f"{folder}.go").exists():
        time.sleep(0.005)
    return os.getpid()


def crash() -> None:
    os._exit(9)


def fail() -> None:
    raise KeyError("a word from the page")


def lie() -> int:
    return "not a number"


def grow(megabytes: int, seconds: float) -> int:
    sys.held = b"x" * (megabytes * 1_000_000)
    time.sleep(seconds)
    return os.getpid()
