"""The zip archive that most office files are, with a limit on what is unpacked."""

import io
import zipfile

from lxml import etree

from mcpsurfr.faults import Cause, Unreadable

# Counts what is read, which pictures are not. Higher reads larger files, with more memory.
MAX_UNPACKED_BYTES = 64 * 2**20


class Archive:
    def __init__(self, body: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(body))
        self._room = MAX_UNPACKED_BYTES
        self.names = dict.fromkeys(self._zip.namelist())

    def read(self, name: str, most: int = MAX_UNPACKED_BYTES + 1) -> bytes:
        """Its first `most` bytes."""
        with self._zip.open(name) as part:
            data = part.read(min(most, self._room + 1))
        self._room -= len(data)
        if self._room < 0:
            words = f"document larger than {MAX_UNPACKED_BYTES >> 20} MB when unpacked"
            raise Unreadable(Cause.FILE_TOO_LARGE, words)
        return data

    def xml(self, name: str) -> etree._Element:
        """An empty element if there is no such part."""
        return parsed(self.read(name) if name in self.names else b"")


def parsed(data: bytes) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    root = etree.fromstring(data, parser) if data.strip() else None
    return etree.Element("empty") if root is None else root


def packed(parts: dict[str, bytes]) -> bytes:
    packing = io.BytesIO()
    with zipfile.ZipFile(packing, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return packing.getvalue()
