"""A client's file on the disk: its encoding, line ends, mode and links outlast a change."""

import codecs
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from mcpsurfr.install.errors import Uneditable

# Notepad and PowerShell write these.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    content: bytes | None  # None if there is no file.
    text: str = ""
    mark: bytes = b""
    newline: str = "\n"
    mode: int = 0o600  # An entry may come to hold a key.

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = path.read_bytes()
            mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
            text = content.removeprefix(mark).decode(_MARKS.get(mark, "utf-8"))
            mode = path.stat().st_mode & 0o7777
        except FileNotFoundError:
            return cls(path, None)
        except OSError as error:
            raise Uneditable(f"it cannot be read ({error.strerror})") from None
        except UnicodeError:
            raise Uneditable("it is not in UTF-8") from None
        # Mixed line ends are left as they are.
        newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
        return cls(path, content, text.replace(newline, "\n"), mark, newline, mode)

    def check_writable(self) -> None:
        if self.content is not None and not (self.mode & 0o200 and os.access(self.path, os.W_OK)):
            raise Uneditable("it is read-only")

    def back_up(self) -> Path | None:
        """Never over an earlier backup."""
        if not self.content:
            return None
        names = (f"{self.path.name}.mcpsurfr-{number}.bak" for number in count(1))
        backup = next(path for path in map(self.path.with_name, names) if not os.path.lexists(path))
        self._replace(backup, self.content)
        return backup

    def write(self, text: str) -> None:
        encoded = text.replace("\n", self.newline).encode(_MARKS.get(self.mark, "utf-8"))
        self._replace(self.path.resolve(), self.mark + encoded)

    def _replace(self, target: Path, content: bytes) -> None:
        """At once, so that a client never reads half of it."""
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
        temporary = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            if sys.platform != "win32":
                with suppress(OSError):
                    status = self.path.stat()
                    shutil.chown(temporary, status.st_uid, status.st_gid)
            temporary.chmod(self.mode)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
