import pytest

from mcpsurfr.extract import extract
from mcpsurfr.faults import Unreadable
from mcpsurfr.page import Download
from tests.extract.pages import JAPANESE, URL, pdf


def read(body):
    return extract(Download(URL, "pdf", body))


def column(texts, font="Sans", top=700, x=72):
    return [(font, 10, x, top - 12 * n, text) for n, text in enumerate(texts) if text]


def test_text_comes_as_headings_paragraphs_items_and_code_with_their_pages():
    first = [
        "The tables are worked out a year ahead from the con-",
        "stituents, which were fitted to a century of readings at",
        "the pier.",
        "Spring tides follow the new moon by about two days, and",
        "the bar then dries for an hour or so on either side of noon.",
        "",
        "# of boats that wait outside is small in most of the years.",
        "1. Call the office.",
    ]
    code = [("Mono", 10, 72, 700, "if low:"), ("Mono", 10, 96, 688, "wait()")]
    info = "/Title (Tide tables) /CreationDate (D:20240309120000Z)"
    page = read(pdf([[("Sans", 20, 72, 740, "Tides"), *column(first)], [], code], info))
    assert (page.title, page.date, page.truncated) == ("Tide tables", "2024-03-09", False)
    assert [(block.kind, block.page, block.text) for block in page.blocks] == [
        ("heading", 1, "Tides"),
        ("prose", 1, f"{first[0][:-1]}{first[1]} {first[2]}"),
        ("prose", 1, f"{first[3]} {first[4]}"),
        ("prose", 1, "\\" + first[6]),
        ("item", 1, first[7]),
        ("code", 3, "if low:\n    wait()"),
    ]


def test_japanese_lines_are_joined_without_spaces():
    lines = [text[n : n + 25] for text in JAPANESE[:2] for n in range(0, len(text), 25)]
    assert [block.text for block in read(pdf([column(lines, "Ja")])).blocks] == JAPANESE[:2]


def test_running_heads_and_page_numbers_are_not_main_content():
    pages = [
        [
            *column(["Harbour guide"], top=770),
            *column([f"Berth {n}", "is free."]),
            *column([str(n)], top=30),
        ]
        for n in range(1, 5)
    ]
    blocks = read(pdf(pages)).blocks
    assert [block.text for block in blocks if block.main] == [
        f"Berth {n} is free." for n in range(1, 5)
    ]


def test_only_the_first_500_pages_are_read():
    page = read(pdf([column([f"Day {n}"]) for n in range(1, 503)]))
    assert (page.truncated, page.blocks[-1].text, page.blocks[-1].page) == (True, "Day 500", 500)


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (pdf([[], []]), "scanned PDF with no text layer"),
        (pdf([column(["Secret"])], trailer=f"{LOCK} /ID [<00> <00>]"), "encrypted PDF"),
        (pdf([column(["Cut"])])[:60], "broken PDF"),
        (b"", "broken PDF"),
    ],
    ids=range(4),
)
def test_an_unreadable_pdf_says_why(body, reason):
    with pytest.raises(Unreadable, match=f"^{reason}$"):
        read(body)
