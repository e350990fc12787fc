"""A PDF download as a page."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.extract.dates import iso_date
from mcpsurfr.extract.links import Resolver
from mcpsurfr.extract.pdf.blocks import blocks_of
from mcpsurfr.extract.pdf.sheet import Loss, Sheet, read_sheet
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import MAX_BLOCKS, MAX_PDF_SECONDS, Bookmark, Download, Page
from mcpsurfr.text import one_line

# More than the largest manuals have. Higher lets a file fill the page cache with them.
MAX_BOOKMARKS = 10_000
MAX_BOOKMARK_CHARS = 300
# The share of the allowance that goes to reading pages. The rest is for making their blocks.
READING_SHARE = 0.85
# A gap names this many runs of pages, and counts the others: more is exact, and costs tokens.
MOST_RUNS = 8

_CAUSES = {Loss.DAMAGED: Cause.BROKEN_FILE, Loss.UNMAPPED: Cause.UNMAPPED_FONT}


def read_pdf(download: Download) -> Page:
    deadline = time.monotonic() + READING_SHARE * min(download.seconds, MAX_PDF_SECONDS)
    with closing(_opened(download.body)) as document:
        document.init_forms()
        count, first = len(document), max(download.first_page, 1)
        if first > count:
            raise Unreadable(Cause.PAST_LAST_PAGE, count)
        bookmarks = tuple(islice(_bookmarks(document), MAX_BOOKMARKS))
        sheets = _sheets(document, first, download.most_pages, deadline)
        title, created = (_metadata(document, key) for key in ("Title", "CreationDate"))
        is_xfa = document.get_formtype() == raw.FORMTYPE_XFA_FULL
    if not any(sheet.lines for sheet in sheets):
        causes = (_CAUSES[sheet.loss] for sheet in sheets if sheet.loss in _CAUSES)
        cause = next(causes, Cause.SCANNED)
        # Of a part, the gaps say more than a failure would, and the other pages may have text.
        if len(sheets) == count or (first == 1 and len(sheets) > 1):
            raise Unreadable(cause, "PDF")
    found = blocks_of([sheet.lines for sheet in sheets], first)
    blocks = tuple(islice(found, MAX_BLOCKS))
    if not any(block.main for block in blocks):
        blocks = tuple(replace(block, main=True) for block in blocks)
    gaps = list(_gaps(sheets, first))
    if is_xfa:
        gaps.append("its XFA form is not read")
    last = first + len(sheets) - 1
    if is_cut := any(found):
        last = blocks[-1].page
        gaps.append(f"page {last} is cut short")
    headings = (block.text for block in blocks[:5] if block.kind == "heading" and first == 1)
    return Page(
        download.url,
        title or next(headings, ""),
        blocks,
        date=iso_date(created.removeprefix("D:")[:8]),
        truncated=is_cut or last < count or any(sheet.loss is Loss.DAMAGED for sheet in sheets),
        links=Resolver(download.url).links(link for sheet in sheets for link in sheet.references),
        page_count=count,
        last_page=last,
        bookmarks=bookmarks,
        gaps=tuple(gaps),
    )


def _opened(body: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(Cause.ENCRYPTED if locked else Cause.BROKEN_FILE, "PDF") from None


def _sheets(document: pdfium.PdfDocument, first: int, most: int, deadline: float) -> list[Sheet]:
    sheets = []
    for number in range(first, len(document) + 1):
        sheets.append(read_sheet(document, number))
        if len(sheets) >= most or time.monotonic() > deadline:
            break
    return sheets


def _gaps(sheets: list[Sheet], first: int) -> Iterator[str]:
    for loss in Loss:
        numbers = [number for number, sheet in enumerate(sheets, first) if sheet.loss is loss]
        of_one, of_several = loss.value
        if len(numbers) == 1:
            yield f"page {numbers[0]} {of_one}"
        elif numbers:
            yield f"pages {_listed(numbers)} {of_several}"


def _listed(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if not runs or number > runs[-1][-1] + 1:
            runs.append([])
        runs[-1].append(number)
    named = ", ".join(f"{r[0]}-{r[-1]}" if len(r) > 1 else str(r[0]) for r in runs[:MOST_RUNS])
    others = sum(map(len, runs[MOST_RUNS:]))
    return f"{named} and {others} more" if others else named


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for bookmark in document.get_toc():
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        try:
            name = one_line(bookmark.get_title())[:MAX_BOOKMARK_CHARS]
        except UnicodeError:
            continue
        if name and index is not None:
            yield Bookmark(name, bookmark.level + 1, index + 1)


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return one_line(document.get_metadata_value(key))
    except UnicodeError:
        return ""
