"""An e-book's chapters as one HTML document. anydoc loses text from those that are not XML."""

import posixpath
import re
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

import turbohtml

from mcpsurfr.extract.office.archive import Archive
from mcpsurfr.faults import Cause, Unreadable

# In HTML, `<title/>` or `<script/>` would take the rest of the chapter for its content.
_SELF_CLOSED = re.compile(rb"<(?!br\b)([a-z][\w:]*+)((?:\s[^<>]*)?)/>")


class Book(NamedTuple):
    html: str
    title: str
    date: str
    gaps: list[str]


def read_book(archive: Archive) -> Book:
    path = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = archive.xml(path)
    folder = posixpath.dirname(path)
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iter("{*}item")
    }
    references = archive.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    locked = {unquote(reference.get("URI", "")) for reference in references}
    spine = [names.get(entry.get("idref"), "") for entry in package.iter("{*}itemref")]
    if locked.intersection(spine):
        raise Unreadable(Cause.ENCRYPTED, "document")
    chapters = [_chapter(archive.read(name), name) for name in spine if name in archive.names]
    missing = len(spine) - len(chapters)
    return Book(
        "".join(chapters),
        package.findtext(".//{*}title", ""),
        package.findtext(".//{*}date", ""),
        [f"the file lacks {missing} of its {len(spine)} chapters"] if missing else [],
    )


def _chapter(data: bytes, name: str) -> str:
    data = _SELF_CLOSED.sub(rb"<\1\2></\1>", data)
    document = turbohtml.parse(data, encoding="utf-8", positions=False)
    for link in document.select("a[href]"):
        reference = link.attr("href") or ""
        if ":" not in reference:
            # The other chapters are now in this document, and have no address on the web.
            file, _, fragment = reference.partition("#")
            link.attrs["href"] = "#" + (fragment or _anchor(file))
    body = document.select_one("body")
    return f'<section id="{escape(_anchor(name))}">{body.inner_html if body else ""}</section>'


def _anchor(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]
