"""A PDF download as a page."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.extract.dates import iso_date
from mcpsurfr.extract.links import MAX_LINKS, MAX_URL, Resolver
from mcpsurfr.extract.pdf.blocks import blocks_of
from mcpsurfr.extract.pdf.lines import Line, lines_of
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import MAX_BLOCKS, MAX_PDF_SECONDS, Bookmark, Download, Page
from mcpsurfr.text import one_line

# More than the largest manuals have. Higher lets a file fill the page cache with them.
MAX_BOOKMARKS = 10_000


def read_pdf(download: Download) -> Page:
    deadline = time.monotonic() + min(download.seconds, MAX_PDF_SECONDS)
    try:
        document = pdfium.PdfDocument(download.body)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(Cause.ENCRYPTED if locked else Cause.BROKEN_FILE, "PDF") from None
    with closing(document):
        count = len(document)
        references: list[tuple[str, str]] = []
        first = max(download.first_page, 1)
        if first > count:
            raise Unreadable(Cause.PAST_LAST_PAGE, count)
        bookmarks = tuple(islice(_bookmarks(document), MAX_BOOKMARKS))
        read = []
        for number in range(first, count + 1):
            read.append(_page_lines(document, number - 1, references))
            if len(read) >= download.most_pages or time.monotonic() > deadline:
                break
        last = first + len(read) - 1
        title, created = (_metadata(document, key) for key in ("Title", "CreationDate"))
    pages = [lines or [] for lines in read]
    if not any(pages):
        raise Unreadable(Cause.BROKEN_FILE if None in read else Cause.SCANNED, "PDF")
    found = blocks_of(pages, first)
    blocks = tuple(islice(found, MAX_BLOCKS))
    if not any(block.main for block in blocks):
        blocks = tuple(replace(block, main=True) for block in blocks)
    return Page(
        download.url,
        title or next((block.text for block in blocks[:5] if block.kind == "heading"), ""),
        blocks,
        date=iso_date(created.removeprefix("D:")[:8]),
        truncated=download.truncated or last < count or None in read or any(found),
        links=Resolver(download.url).links(references),
        page_count=count,
        last_page=last,
        bookmarks=bookmarks,
    )


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for bookmark in document.get_toc():
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            yield Bookmark(one_line(bookmark.get_title()), bookmark.level + 1, index + 1)


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return one_line(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _page_lines(
    document: pdfium.PdfDocument, number: int, references: list[tuple[str, str]]
) -> list[Line] | None:
    """None for a damaged page, which need not lose the others. Adds its links to `references`."""
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            references += islice(_references(document, page, layer), MAX_LINKS - len(references))
            return list(lines_of(layer))
    except pdfium.PdfiumError:
        return None


def _references(
    document: pdfium.PdfDocument, page: pdfium.PdfPage, layer: pdfium.PdfTextPage
) -> Iterator[tuple[str, str]]:
    """The address of each link that has one, and the text under it."""
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    address = ctypes.create_string_buffer(MAX_URL)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(document, action, address, len(address)) if action else 0
        if 1 < size <= len(address) and raw.FPDFLink_GetAnnotRect(link, box):
            left, right = sorted((box.left, box.right))
            bottom, top = sorted((box.bottom, box.top))
            text = layer.get_text_bounded(left, bottom, right, top)
            yield address.value.decode(errors="replace"), text
