"""Generated office files and e-books."""

import docx
import openpyxl
import pptx
import xlwt

from benchmarks.documents import Section, Table
from tests.extract.files import saved, zipped

_SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{full_name}:1.0"'
    for name, full_name in {"o": "office", "t": "text", "s": "table", "d": "drawing"}.items()
)


def word(parts: list[Section]) -> bytes:
    document = docx.Document()
    for part in parts:
        document.add_heading(part.heading, 2)
        for paragraph in part.paragraphs:
            document.add_paragraph(paragraph)
    return saved(document)


def rtf(parts: list[Section]) -> str:
    texts = (text for part in parts for text in (rf"{{\b {part.heading}}}", *part.paragraphs))
    return r"{\rtf1\ansi " + "".join(f"{text}\\par\n" for text in texts) + "}"


def slides(parts: list[Section]) -> bytes:
    deck = pptx.Presentation()
    for part in parts:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = part.heading
        slide.placeholders[1].text = "\n".join(part.paragraphs)
    return saved(deck)


def workbook(rows: Table) -> bytes:
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)


def old_workbook(rows: Table) -> bytes:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Stock")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    return saved(book)


def open_text(parts: list[Section]) -> bytes:
    body = "".join(
        f'<t:h t:outline-level="2">{part.heading}</t:h>{_paragraphs(part.paragraphs)}'
        for part in parts
    )
    return _open_document("text", body)


def open_slides(parts: list[Section]) -> bytes:
    boxes = (_paragraphs([part.heading, *part.paragraphs]) for part in parts)
    pages = (f"<d:page><d:frame><d:text-box>{box}</d:text-box></d:frame></d:page>" for box in boxes)
    return _open_document("presentation", "".join(pages))


def open_workbook(rows: Table) -> bytes:
    lines = []
    for row in rows:
        cells = "".join(f"<s:table-cell><t:p>{value}</t:p></s:table-cell>" for value in row)
        lines.append(f"<s:table-row>{cells}</s:table-row>")
    return _open_document("spreadsheet", f'<s:table s:name="Stock">{"".join(lines)}</s:table>')


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<t:p>{text}</t:p>" for text in texts)


def _open_document(kind: str, body: str) -> bytes:
    content = f"<o:body><o:{kind}>{body}</o:{kind}></o:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<o:document-content {_SPACES}>{content}</o:document-content>",
        }
    )


def book(parts: list[Section]) -> bytes:
    """An EPUB with ten sections to a chapter."""
    starts = range(0, len(parts), 10)
    chapters = {f"{n}.xhtml": "".join(part.html for part in parts[n : n + 10]) for n in starts}
    entries = (f'<item id="c{name}" href="{name}"/><itemref idref="c{name}"/>' for name in chapters)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": f"<package><title>Depot notes</title>{''.join(entries)}</package>",
            **{name: f"<html><body>{html}</body></html>" for name, html in chapters.items()},
        }
    )
