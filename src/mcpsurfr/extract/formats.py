"""The file types that can be read. To add one, write its reader and give it a row here."""

from collections.abc import Callable
from dataclasses import dataclass

from mcpsurfr.extract import sniff
from mcpsurfr.extract.sniff import Head
from mcpsurfr.faults import Cause, Unreadable

# Both count bytes after HTTP's decompression. Higher reads larger files, with more memory.
MAX_TEXT_BYTES = 10 * 2**20
MAX_FILE_BYTES = 50 * 2**20


@dataclass(frozen=True, slots=True)
class Format:
    name: str  # As messages call it.
    matches: Callable[[Head], bool]
    # A function from `Download` to `Page`. It is named, so that only a worker imports it.
    reader: str
    max_bytes: int
    # Where the content starts in a body that was cut short. None if only a whole file is of use.
    content_start: Callable[[bytes], int] | None = None
    ends_with: bytes = b"\n"  # A body that was cut short is cut again after the last of these.
    slow: bool = False  # It often takes seconds, and so may not have every worker.


# By `Download.kind`. The first row that matches is taken, so `text` stays last.
FORMATS = {
    "pdf": Format(
        name="PDF",
        matches=sniff.is_pdf,
        reader="mcpsurfr.extract.pdf.reader:read_pdf",
        max_bytes=MAX_FILE_BYTES,
        slow=True,
    ),
    "document": Format(
        name="document",
        matches=sniff.is_document,
        reader="mcpsurfr.extract.office.reader:read_document",
        max_bytes=MAX_FILE_BYTES,
        slow=True,
    ),
    "notebook": Format(
        name="notebook",
        matches=sniff.is_notebook,
        reader="mcpsurfr.extract.notebook:read_notebook",
        max_bytes=MAX_FILE_BYTES,
    ),
    "feed": Format(
        name="feed",
        matches=sniff.is_feed,
        reader="mcpsurfr.extract.feed:read_feed",
        max_bytes=MAX_TEXT_BYTES,
        content_start=lambda body: 0,
    ),
    "html": Format(
        name="page",
        matches=sniff.is_html,
        reader="mcpsurfr.extract.html.reader:read_html",
        max_bytes=MAX_TEXT_BYTES,
        content_start=sniff.html_body_start,
        ends_with=b">",
    ),
    "text": Format(
        name="page",
        matches=sniff.is_text,
        reader="mcpsurfr.extract.text:read_text",
        max_bytes=MAX_TEXT_BYTES,
        content_start=lambda body: 0,
    ),
}


def kind_of(media_type: str, charset: str | None, start: bytes) -> str:
    """The key of a body's row, from its first `HEAD_BYTES`. Raises if no row matches."""
    head = Head(media_type, charset, start)
    for kind, file_format in FORMATS.items():
        if file_format.matches(head):
            return kind
    raise Unreadable(Cause.UNSUPPORTED_TYPE, sniff.other_type(head) or "(binary data)")
