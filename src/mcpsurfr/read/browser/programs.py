"""Finds the Chrome, Edge or Chromium that the machine has."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find(chosen: str) -> str | None:
    """`chosen` is `auto`, a command or a path."""
    candidates = _usual() if chosen == "auto" else [str(Path(chosen).expanduser())]
    return next(filter(None, map(shutil.which, candidates)), None)


def _usual() -> Iterator[str]:
    yield from _COMMANDS
    # Desktop apps start us without the shell's PATH.
    yield from (f"/usr/bin/{command}" for command in _COMMANDS)
    for folder in ("/Applications", Path("~/Applications").expanduser()):
        yield from (f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        if folder := os.environ.get(variable, ""):
            yield from (str(Path(folder, program)) for program in _WINDOWS_PROGRAMS)
