"""An office file or an e-book as a page."""

from dataclasses import replace

import anydoc

from mcpsurfr.extract.converted import page_of
from mcpsurfr.extract.dates import iso_date
from mcpsurfr.extract.office.archive import Archive
from mcpsurfr.extract.office.date_styles import plain_xls
from mcpsurfr.extract.office.epub import read_book
from mcpsurfr.extract.office.html import Writer
from mcpsurfr.extract.office.parts import amended
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page
from mcpsurfr.text import one_line


def read_document(download: Download) -> Page:
    if not download.body.startswith(b"PK"):
        is_workbook = anydoc.format_from_bytes(download.body) == "xlsx"
        body = plain_xls(download.body) if is_workbook else download.body
        return page_of(_html(body, "application/x-ole-storage"), download.url)
    archive = Archive(download.body)
    if "META-INF/container.xml" in archive.names:
        book = read_book(archive)
        return _described(page_of(book.html, download.url), book.title, book.date, book.gaps)
    # Office's own, or OpenDocument's.
    properties = archive.xml("meta.xml" if "meta.xml" in archive.names else "docProps/core.xml")
    title = properties.findtext(".//{*}title", "")
    date = properties.findtext(".//{*}modified") or properties.findtext(".//{*}date", "")
    file = amended(archive)
    page = page_of(_html(file.body, "application/zip"), download.url)
    return _described(
        replace(page, truncated=page.truncated or file.is_cut), title, date, file.gaps
    )


def _html(body: bytes, container: str) -> str:
    """`container` names the type of a file that turns out to hold no document."""
    try:
        document = anydoc.to_document(body)
    except anydoc.EncryptedError:
        raise Unreadable(Cause.ENCRYPTED, "document") from None
    except anydoc.UnsupportedError:
        raise Unreadable(Cause.UNSUPPORTED_TYPE, container) from None
    except anydoc.ResourceLimitError:
        raise Unreadable(Cause.FILE_TOO_LARGE, "document too large when unpacked") from None
    return Writer(document, is_workbook=anydoc.format_from_bytes(body) in ("xlsx", "ods")).html()


def _described(page: Page, title: str, date: str, gaps: list[str]) -> Page:
    return replace(
        page, title=one_line(title) or page.title, date=iso_date(date), gaps=(*page.gaps, *gaps)
    )
