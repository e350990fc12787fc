"""A download to a page, by its kind."""

import re
from collections.abc import Callable
from dataclasses import replace

from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page

# A page is cut after this many blocks: a 10 MB table fits, a million one-letter lines do not.
MAX_BLOCKS = 200_000

_CUT = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")


class Redirected(Exception):
    """A page that only points to another, which the caller has yet to check and fetch."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url


def reader(kind: str) -> Callable[[Download], Page]:
    """Imported on demand, so that a worker loads PDFium or numpy but never both."""
    if kind == "pdf":
        from mcpsurfr.extract.pdf import read_pdf

        return read_pdf
    if kind == "html":
        from mcpsurfr.extract.html import read_html

        return read_html
    from mcpsurfr.extract.text import read_text

    return read_text


def extract(download: Download) -> Page:
    """Raises `Unreadable` or `Redirected`, and nothing else whatever the bytes."""
    read = reader(download.kind)
    if download.truncated and download.kind != "pdf":
        # Half a character at the cut would keep the rest from being recognised as UTF-8.
        download = replace(download, body=download.body[:-4] + _CUT.sub(b"", download.body[-4:]))
    try:
        return read(download)
    except (Unreadable, Redirected):
        raise
    except Exception as error:
        raise Unreadable(Cause.BROKEN_FILE, "PDF" if download.kind == "pdf" else "page") from error
