"""Files to test on, and ways to read them."""

import io
import zipfile

from reportlab.pdfgen.canvas import Canvas

from mcpsurfr.extract import extract
from mcpsurfr.extract.formats import kind_of
from mcpsurfr.extract.sniff import HEAD_BYTES
from mcpsurfr.page import Download

URL = "https://harbour.example/files/report"


def read(body, declared="application/octet-stream", **options):
    body = body.encode() if isinstance(body, str) else body
    return extract(Download(URL, kind_of(declared, None, body[:HEAD_BYTES]), body, **options))


def texts(page):
    return [block.text for block in page.blocks]


def rows(page):
    return [(block.header, block.text) for block in page.blocks if block.kind == "row"]


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def canvas():
    drawing = Canvas(io.BytesIO())
    drawing.setFont("Helvetica", 10)
    return drawing
