from datetime import date

import docx
import openpyxl
import pptx
import pytest
import xlwt

from mcpsurfr.extract.office import archive, workbook
from mcpsurfr.faults import Unreadable
from tests.extract.files import read, rows, saved, texts, zipped


def spreadsheet(*lines):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    return book


@pytest.mark.parametrize("declared", ["", "application/zip", "text/html", "application/pdf"])
def test_a_word_document_has_headings_items_and_rows_whatever_its_label(declared):
    document = docx.Document()
    document.add_heading("Sheds", 1)
    document.add_paragraph("Ask first", style="List Number")
    table = document.add_table(2, 3)
    for n, text in enumerate(["Plot", "Size", "Rent", "A", "", "12"]):
        table.cell(n // 3, n % 3).text = text
    page = read(saved(document), declared)
    assert page.title == "Sheds"
    assert [(block.kind, block.text, bool(block.groups)) for block in page.blocks] == [
        ("heading", "Sheds", False),
        ("item", "1. Ask first", True),
        ("row", "| A | | 12 |", True),
    ]
    assert page.blocks[-1].header == "| Plot | Size | Rent |"


def test_a_word_document_reads_as_it_is_shown():
    document = docx.Document()
    paragraph = document.add_paragraph("Up to <b> 10")
    paragraph.add_run("6").font.superscript = True
    paragraph.add_run(" unseen").font.hidden = True
    paragraph.add_run(" litres").font.hidden = False
    document.add_comment(paragraph.runs[0], text="Check this")
    page = read(saved(document))
    assert (texts(page), page.gaps) == (["Up to <b> 10⁶ litres"], ("its comments are not read",))


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (date(2026, 3, 4), "dd.mm.yyyy", "2026-03-04"),
        (46085, '[$-411]ggge"年"m"月"d"日"', "2026-03-04"),
        (46085, "yyyy/m/d(aaa)", "2026-03-04"),
        (0.125, "0.0%", "12.5%"),
        (501, "00000", "00501"),
        (1234.5, '#,##0.00" days"', "1,234.50 days"),
        (46085, "General", "46085"),
    ],
)
def test_a_cell_means_what_it_shows(value, code, shown):
    book = spreadsheet(["Item", "Value"], ["A", value])
    book.active["B2"].number_format = code
    old_book = xlwt.Workbook()
    sheet = old_book.add_sheet("Sheet")
    for row, column, text in [(0, 0, "Item"), (0, 1, "Value"), (1, 0, "A")]:
        sheet.write(row, column, text)
    sheet.write(1, 1, value, xlwt.easyxf(num_format_str=code))
    assert texts(read(saved(book))) == texts(read(saved(old_book))) == [f"| A | {shown} |"]


def test_a_sheet_has_titles_and_several_tables():
    book = spreadsheet(
        ["Fares"],
        [],
        [None, "Ticket", "Price", None],
        [None, None, "Adult", "Child"],
        [None, "Single", 8, None],
        [],
        [None, "Return", 14, 7],
        [],
        ["Berth", "Depth"],
        ["East", 3.5],
    )
    book.active.merge_cells("C3:D3")
    page = read(saved(book))
    header = "| Ticket | Price Adult | Price Child |"
    assert texts(page)[0] == "Fares"
    assert rows(page) == [
        (header, "| Single | 8 | |"),
        (header, "| Return | 14 | 7 |"),
        ("| Berth | Depth |", "| East | 3.5 |"),
    ]


def test_what_a_workbook_does_not_show_is_named():
    book = spreadsheet(["a", "b"], [1, "=A2*2"], [3, 4])
    book.active.row_dimensions[3].hidden = True
    book.create_sheet().sheet_state = "hidden"
    assert read(saved(book)).gaps == (
        "sheet 1 has hidden rows or columns, which are not read",
        "sheet 1 has formulas that were saved without their results",
        "sheet 2 is hidden, and is not read",
    )


@pytest.mark.parametrize(("limit", "value"), [("MAX_SHEET_BYTES", 60_000), ("MAX_CELLS", 3_000)])
def test_a_long_sheet_is_cut_and_the_next_one_is_still_read(monkeypatch, limit, value):
    monkeypatch.setattr(workbook, limit, value)
    book = spreadsheet(["Day", "Height"], *([n, 2] for n in range(2, 3_000)))
    book.create_sheet("Notes").append(["In metres"])
    page = read(saved(book))
    last = len(rows(page)) + 1
    assert (page.truncated, page.gaps) == (True, (f"sheet 1 is cut after {last:,} rows",))
    assert texts(page)[-3:] == [f"| {last} | 2 |", "Notes", "In metres"]


def test_each_slide_is_a_section_with_its_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Plan", "Dredge"
    slide.notes_slide.notes_text_frame.text = "In May"
    blank = deck.slides.add_slide(deck.slide_layouts[6])
    blank.shapes.add_textbox(0, 0, 9, 9).text = "Questions"
    assert texts(read(saved(deck))) == [
        "Plan",
        "- Dredge",
        "> In May",
        "(untitled slide)",
        "Questions",
    ]


def test_opendocument_and_rtf_are_read():
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<o:document-content xmlns:o="{space}:office:1.0" xmlns:t="{space}:text:1.0"><o:body>'
        '<o:text><t:h t:outline-level="1">Tides</t:h><t:p>Café</t:p></o:text></o:body>'
        "</o:document-content>"
    )
    odt = zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    assert texts(read(odt)) == ["Tides", "Café"]
    assert texts(read(r"{\rtf1\ansi Caf\'e9\par}", "text/rtf")) == ["Café"]


def book(**more):
    items = "".join(f'<item id="{name}" href="{name}%201.xhtml"/>' for name in "abc")
    spine = "".join(f'<itemref idref="{name}"/>' for name in "bac")
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f"<package><title>Pilot</title><date>2024-03-09</date>{items}{spine}"
        "</package>",
        "OPS/a 1.xhtml": "<h1>Two</h1><p>Not<br>XML",
        "OPS/b 1.xhtml": "<html><head><title/></head><body><h1>One</h1><p>Café</p></body></html>",
    }
    return zipped(parts | more)


def test_a_book_has_its_chapters_in_order():
    page = read(book())
    assert (page.title, page.date) == ("Pilot", "2024-03-09")
    assert texts(page) == ["One", "Café", "Two", "Not\nXML"]
    assert page.gaps == ("the file lacks 1 of its 3 chapters",)


LOCK = {"META-INF/encryption.xml": '<e><CipherReference URI="OPS/a%201.xhtml"/></e>'}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (book(**LOCK), "encrypted document"),
        (book()[:200], "broken document"),
        (zipped({"mimetype": "application/x-other"}), "unsupported type application/zip"),
        (zipped({"word/document.xml": bytes(2**20 + 1)}), "larger than 1 MB when unpacked"),
    ],
    ids=range(4),
)
def test_an_unreadable_document_says_why(body, reason, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(Unreadable, match=reason):
        read(body)
