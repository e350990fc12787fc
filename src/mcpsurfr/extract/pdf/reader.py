"""A PDF download as a page."""

import ctypes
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
from mcpsurfr.page import MAX_BLOCKS, Download, Page
from mcpsurfr.text import one_line

# More reads further into a book, and takes longer.
MAX_PAGES = 500


def read_pdf(download: Download) -> Page:
    try:
        document = pdfium.PdfDocument(download.body)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(Cause.ENCRYPTED if locked else Cause.BROKEN_FILE, "PDF") from None
    with closing(document):
        count = len(document)
        references: list[tuple[str, str]] = []
        read = [_page_lines(document, n, references) for n in range(min(count, MAX_PAGES))]
        title, created = (_metadata(document, key) for key in ("Title", "CreationDate"))
    pages = [lines or [] for lines in read]
    if not any(pages):
        raise Unreadable(Cause.BROKEN_FILE if None in read else Cause.SCANNED, "PDF")
    found = blocks_of(pages)
    blocks = tuple(islice(found, MAX_BLOCKS))
    if not any(block.main for block in blocks):
        blocks = tuple(replace(block, main=True) for block in blocks)
    return Page(
        download.url,
        title or next((block.text for block in blocks[:5] if block.kind == "heading"), ""),
        blocks,
        date=iso_date(created.removeprefix("D:")[:8]),
        truncated=download.truncated or count > MAX_PAGES or None in read or any(found),
        links=Resolver(download.url).links(references),
    )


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
