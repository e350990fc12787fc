import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import Paragraph, Table

from tests.extract.files import canvas, read, rows, texts
from tests.extract.pages import ENGLISH, JAPANESE

TITLE = "Notes for visitors to the outer harbour and its approaches in every season"
FARES = [
    ("Ticket", "Winter", "Spring", "Summer"),
    ("Adult single", "8", "9", "12"),
    ("Bicycle", "", "", "4"),
    ("Dog", "2", "", ""),
    ("Car", "30", "", "45"),
]
HEADER = "| Ticket | Winter | Spring | Summer |"
FARE_ROWS = [
    (HEADER, "| Adult single | 8 | 9 | 12 |"),
    (HEADER, "| Bicycle | | | 4 |"),
    (HEADER, "| Dog | 2 | | |"),
    (HEADER, "| Car | 30 | | 45 |"),
]


def drawn(page, cells, by_row=False):
    for x, y, text in sorted(cells, key=lambda cell: -cell[1]) if by_row else cells:
        page.drawString(x, y, text)


def column(text, x, letters, top=760):
    lines = textwrap.wrap(text, letters, break_on_hyphens=False)
    return [(x, top - 13 * n, line) for n, line in enumerate(lines)]


def fare_cells(left=55, top=750, step=100, fares=FARES):
    return [
        (left + step * x, top - 18 * y, row[x])
        for x in range(4)
        for y, row in enumerate(fares)
        if row[x]
    ]


def placed(page, table):
    table.wrapOn(page, 500, 700)
    table.drawOn(page, 50, 500)
    return read(page.getpdfdata())


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize(("count", "letters"), [(2, 44), (3, 30), (4, 22)])
def test_columns_are_read_one_after_another_between_what_spans_them(count, letters, by_row):
    page = canvas()
    step = 520 / count
    cells = [cell for n in range(count) for cell in column(ENGLISH[n], 50 + step * n, letters)]
    drawn(page, [(50, 790, TITLE), *cells, (50, 600, TITLE)], by_row)
    assert " ".join(texts(read(page.getpdfdata()))) == " ".join([TITLE, *ENGLISH[:count], TITLE])


@pytest.mark.parametrize("by_row", [False, True])
def test_a_short_heading_parts_two_sets_of_columns(by_row):
    page = canvas()
    upper = column(ENGLISH[0], 50, 44) + column(ENGLISH[1], 310, 44)
    lower = column(ENGLISH[2], 50, 44, 650) + column(ENGLISH[3], 310, 44, 650)
    drawn(page, [*upper, (50, 670, "Weather"), *lower], by_row)
    expected = [*ENGLISH[:2], "Weather", *ENGLISH[2:4]]
    assert " ".join(texts(read(page.getpdfdata()))) == " ".join(expected)


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("turned", [False, True])
def test_each_value_of_a_table_stays_in_its_column(by_row, ruled, turned):
    page = canvas()
    if turned:
        page.transform(0, 1, -1, 0, 800, 0)
    drawn(page, fare_cells(), by_row)
    if ruled:
        page.grid([50 + 100 * n for n in range(5)], [763 - 18 * n for n in range(6)])
    assert rows(read(page.getpdfdata())) == FARE_ROWS


def test_figures_at_the_right_of_a_column_belong_to_the_name_at_its_left():
    style = [("ALIGN", (1, 1), (-1, -1), "RIGHT")]
    assert rows(placed(canvas(), Table(FARES, 100, style=style))) == FARE_ROWS


def test_rules_around_the_whole_body_do_not_make_it_one_row():
    page = canvas()
    drawn(page, fare_cells(), by_row=True)
    page.grid([50 + 100 * n for n in range(5)], [763, 745, 673])
    assert rows(read(page.getpdfdata())) == FARE_ROWS


def test_a_table_in_a_column_is_read_in_its_place():
    page = canvas()
    left = [*column(ENGLISH[0], 50, 44), *fare_cells(50, 690, 64)]
    drawn(page, left + column(" ".join(ENGLISH[1:4]), 320, 44))
    found = read(page.getpdfdata())
    assert rows(found) == FARE_ROWS
    assert (texts(found)[0], " ".join(texts(found)[5:])) == (ENGLISH[0], " ".join(ENGLISH[1:4]))


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_wrapped_cell_is_one_cell(ruled, alignment):
    berths = [("Berth", "Use", "Depth"), ("East", ENGLISH[0], "3.5"), ("West", ENGLISH[1], "")]
    style = [("VALIGN", (0, 0), (-1, -1), alignment)]
    if ruled:
        style.append(("GRID", (0, 0), (-1, -1), 0.5, "black"))
    table = Table([list(map(Paragraph, row)) for row in berths], [60, 220, 60], style=style)
    assert texts(placed(canvas(), table)) == [
        f"| East | {ENGLISH[0]} | 3.5 |",
        f"| West | {ENGLISH[1]} | |",
    ]


def test_merged_cells_are_repeated_so_that_a_row_stands_alone():
    cells = [
        ("Route", "Fare", ""),
        ("", "Adult", "Child"),
        ("North", "8", "4"),
        ("", "9", "5"),
    ]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))]
    table = Table(cells, 80, style=[*spans, ("GRID", (0, 0), (-1, -1), 0.5, "black")])
    header = "| Route | Fare Adult | Fare Child |"
    assert rows(placed(canvas(), table)) == [
        (header, "| North | 8 | 4 |"),
        (header, "| North | 9 | 5 |"),
    ]


def test_a_table_keeps_its_header_on_the_next_page():
    page = canvas()
    drawn(page, fare_cells())
    page.showPage()
    drawn(page, fare_cells(fares=FARES[1:]))
    assert rows(read(page.getpdfdata())) == FARE_ROWS * 2


def test_a_list_with_a_wide_indent_is_no_table():
    page = canvas()
    for n, text in enumerate(["Call the office.", "Wait outside.", "Enter.", "Pay."], 1):
        drawn(page, [(50, 760 - 13 * n, f"{n}."), (86, 760 - 13 * n, text)])
    assert [block.kind for block in read(page.getpdfdata()).blocks] == ["item"] * 4


@pytest.mark.parametrize("way", ["vertical font", "letter by letter", "row by row"])
def test_vertical_japanese_is_read_from_the_right(way):
    font = "HeiseiMin-W3" if way == "vertical font" else "HeiseiKakuGo-W5"
    pdfmetrics.registerFont(UnicodeCIDFont(font, isVertical=way == "vertical font"))
    page = canvas()
    page.setFont(font, 12)
    lines = textwrap.wrap(JAPANESE[0], 20)
    if way == "vertical font":
        cells = [(500 - 20 * n, 760, line) for n, line in enumerate(lines)]
    else:
        cells = [
            (500 - 20 * n, 760 - 12 * k, letter)
            for n, line in enumerate(lines)
            for k, letter in enumerate(line)
        ]
    drawn(page, cells, by_row=way == "row by row")
    assert texts(read(page.getpdfdata())) == [JAPANESE[0]]


def test_a_form_has_its_values_beside_their_labels():
    page = canvas()
    labels = [(50, 750, "Street:"), (50, 720, "Reason:"), (75, 690, "Night work")]
    labels += [(75, 660, "Diversion"), (50, 630, "Side:"), (160, 630, "North"), (260, 630, "South")]
    drawn(page, labels)
    form, size = page.acroForm, {"width": 200, "height": 18}
    form.textfield(name="f1", value="Tanner Row", x=140, y=745, **size)
    form.choice(name="f2", value="g", options=[("Water", "w"), ("Gas", "g")], x=140, y=715, **size)
    form.checkbox(name="f3", checked=True, x=50, y=686, size=14)
    form.checkbox(name="f4", checked=False, x=50, y=656, size=14)
    form.radio(name="f5", value="n", selected=False, x=140, y=626, size=14)
    form.radio(name="f5", value="s", selected=True, x=240, y=626, size=14)
    form.textfield(name="f6", tooltip="Until", value="17 June", x=50, y=500, **size)
    form.textfield(name="f7", value="unseen", annotationFlags="hidden", x=50, y=400, **size)
    assert texts(read(page.getpdfdata())) == [
        "Street: Tanner Row",
        "Reason: Gas",
        "[x] Night work",
        "[ ] Diversion",
        "Side: [ ] North [x] South",
        "Until: 17 June",
    ]


def test_a_watermark_does_not_break_into_a_table():
    page = canvas()
    drawn(page, fare_cells())
    page.setFontSize(70)
    page.translate(150, 650)
    page.rotate(35)
    page.drawString(0, 0, "DRAFT")
    found = read(page.getpdfdata())
    assert (rows(found), texts(found)[-1]) == (FARE_ROWS, "DRAFT")


def test_a_second_table_has_its_own_header():
    page = canvas()
    berths = [(55, 650, "Berth"), (210, 650, "Depth"), (55, 632, "East"), (210, 632, "3")]
    drawn(page, fare_cells() + berths, by_row=True)
    assert rows(read(page.getpdfdata())) == [*FARE_ROWS, ("| Berth | Depth |", "| East | 3 |")]


def test_one_letter_cells_are_not_vertical_writing():
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiKakuGo-W5"))
    page = canvas()
    page.setFont("HeiseiKakuGo-W5", 10)
    days, hours = ["曜日", *"月火水木"], ["開館時間", "9:00", "10:00", "9:30", "8:00"]
    drawn(page, [(50, 750 - 12 * n, day) for n, day in enumerate(days)])
    drawn(page, [(150, 750 - 12 * n, hour) for n, hour in enumerate(hours)])
    assert rows(read(page.getpdfdata()))[1] == ("| 曜日 | 開館時間 |", "| 火 | 10:00 |")


@settings(deadline=None)
@given(
    st.lists(st.tuples(st.integers(2, 20), st.integers(0, 9)), min_size=1, unique=True),
    st.booleans(),
)
def test_no_layout_loses_a_word(places, ruled):
    page = canvas()
    words = [f"w{n}x" for n in range(len(places))]
    drawn(page, [(26 * x, 700 - 12 * y, w) for (x, y), w in zip(places, words, strict=True)])
    if ruled:
        page.grid([45, 145, 295], [710, 674, 638])
    found = read(page.getpdfdata())
    text = " ".join(block.header + block.text for block in found.blocks)
    assert [word for word in words if word not in text] == []
