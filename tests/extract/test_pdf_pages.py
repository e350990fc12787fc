import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from mcpsurfr.faults import Unreadable
from mcpsurfr.page import Bookmark
from tests.extract.files import canvas, read, texts
from tests.extract.pages import JAPANESE, pdf


def diary(days, scanned=()):
    book = canvas()
    for day in range(1, days + 1):
        if day in scanned:
            book.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 590, 840)
        else:
            book.drawString(50, 700, f"Day {day}")
        book.bookmarkPage(str(day))
        book.addOutlineEntry(f"Entry {day}", str(day), level=int(day > 1))
        book.showPage()
    return book.getpdfdata()


def test_reading_starts_at_any_page_and_has_the_bookmarks_of_all():
    page = read(diary(510), first_page=505, most_pages=2)
    assert [(block.page, block.text) for block in page.blocks] == [
        (505, "Day 505"),
        (506, "Day 506"),
    ]
    assert (page.page_count, page.last_page, page.truncated) == (510, 506, True)
    assert page.bookmarks[:2] == (Bookmark("Entry 1", 1, 1), Bookmark("Entry 2", 2, 2))


def test_reading_stops_when_its_time_is_up():
    page = read(diary(3), seconds=-1)
    assert (texts(page), page.last_page, page.truncated) == (["Day 1"], 1, True)


def test_a_page_past_the_end_gives_the_count():
    with pytest.raises(Unreadable, match="ends at page 3"):
        read(diary(3), first_page=4)


def test_scanned_pages_are_named():
    assert read(diary(7, {3, 4, 5, 7})).gaps == ("pages 3-5, 7 have no text layer",)


def test_a_scanned_part_is_a_gap_and_not_a_failure():
    page = read(diary(3, {3}), first_page=3)
    assert (page.blocks, page.gaps) == ((), ("page 3 has no text layer",))


def unmapped(pages):
    return pdf(pages).replace(b"/UniJIS-UCS2-H", b"/Identity-H   ").replace(b"Japan1", b"Nobody")


def test_text_in_a_font_with_no_map_is_left_out_and_named():
    page = read(unmapped([[("Sans", 10, 72, 700, "Tides"), ("Ja", 10, 72, 600, JAPANESE[0][:30])]]))
    assert (texts(page), page.gaps) == (["Tides"], ("page 1 uses a font with no character map",))


def test_a_pdf_with_only_such_text_says_so():
    with pytest.raises(Unreadable, match="no character map"):
        read(unmapped([[("Ja", 10, 72, 600, JAPANESE[0][:30])]]))
