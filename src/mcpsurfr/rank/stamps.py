"""Notes that a file was right when last seen, so that it need not be read through again."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Anything in it can be made again, and everything works without it."""
    return platformdirs.user_cache_path("mcpsurfr", appauthor=False)


@dataclass(frozen=True, slots=True)
class Stamp:
    path: Path  # Of the note.
    content: str  # Names what the file should hold, such as by its digest.

    def matches(self, status: os.stat_result) -> bool:
        try:
            return self.path.read_bytes() == self._note(status)
        except OSError:
            return False

    def record(self, status: os.stat_result) -> None:
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(self._note(status))

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def _note(self, status: os.stat_result) -> bytes:
        return f"{self.content} {status.st_ino} {status.st_size} {status.st_mtime_ns}\n".encode()
