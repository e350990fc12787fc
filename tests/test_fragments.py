import pytest

from mcpsurfr import fragments
from mcpsurfr.extract import extract
from mcpsurfr.page import Block, Download, Page

URL = "https://manual.example/kiln"
HTML = """<h1>Kiln</h1><p id="intro">It fires clay.</p>
<h2 id="Firing">Firing</h2><p>Heat slowly.</p><p id="cone">Watch the cone.</p>
<h3 id="冷却">Cooling</h3><p>Wait a day.</p>
<h2 id="user-content-options">Switches</h2>
<dl><dt id="-a">-a</dt><dd>Small a.</dd><dt id="-A">-A</dt><dd>Capital A.</dd></dl>
<h2>Care &amp; repair</h2><p>Brush it.</p><h2>Care &amp; repair</h2><p>Patch it.</p>
<h2 id="open-1">open(path)</h2><h2 id="open-2">open(path, mode)</h2><p>Opens it.</p>"""


def page_of(text, kind="html", url=URL):
    return extract(Download(url, kind, text.encode(), "utf-8", content_only=True))


def texts(page, fragment):
    return [block.text for block in fragments.select(page, f"{URL}#{fragment}").blocks]


@pytest.mark.parametrize(
    ("fragment", "first", "last"),
    [
        ("Firing", "Firing", "Wait a day."),
        ("firing", "Firing", "Wait a day."),
        ("cone", "Firing", "Wait a day."),
        ("Firing:~:text=slowly", "Firing", "Wait a day."),
        ("%E5%86%B7%E5%8D%B4", "Cooling", "Wait a day."),
        ("cooling", "Cooling", "Wait a day."),
        ("options", "Switches", "Capital A."),
        ("-a", "-a", "Small a."),
        ("-A", "-A", "Capital A."),
        ("care--repair", "Care & repair", "Brush it."),
        ("care--repair-1", "Care & repair", "Patch it."),
        ("open-1", "open(path)", "Opens it."),
    ],
)
def test_a_fragment_picks_its_section(fragment, first, last):
    found = texts(page_of(HTML), fragment)
    assert (found[0], found[-1]) == (first, last)


@pytest.mark.parametrize(
    ("fragment", "unknown"),
    [("glaze", True), ("page=2", True), ("top", False), ("/app", False), (":~:text=a", False)],
)
def test_a_fragment_that_picks_nothing_leaves_the_page_whole(fragment, unknown):
    page = page_of(HTML)
    selection = fragments.select(page, f"{URL}#{fragment}")
    assert (selection.blocks, selection.anchor, selection.unknown) == (page.blocks, "", unknown)


def test_a_block_far_into_its_section_is_read_from_where_it_stands():
    filler = "<p>Heat slowly, and keep the lid shut all the while.</p>" * 80
    page = page_of(f'<h2>Firing</h2>{filler}<p id="cone">Watch the cone.</p><h2>Care</h2><p>Dust.')
    assert texts(page, "cone") == ["Firing", "Watch the cone."]


def test_an_anchor_in_what_was_taken_for_furniture_is_still_read():
    aside = Block("heading", "Replies", level=2, main=False, anchors=("replies",))
    page = Page(URL, "", (Block("prose", "Text."), aside, Block("prose", "Mine.", main=False)))
    assert texts(page, "replies") == ["Replies", "Mine."]


def test_a_markdown_file_has_githubs_anchors():
    page = page_of("# Kiln\n\n## What's `new`?\n\nA lid.\n\n## Old\n\nA door.\n", "text", "a.md")
    assert "".join(texts(page, "whats-new")) == "## What's `new`?\n\nA lid.\n\n"


def test_a_file_is_read_by_its_lines():
    assert texts(page_of("one\ntwo\n\nfour\nfive\n", "text"), "L2-L4") == ["two\n\nfour"]


@pytest.mark.parametrize(
    ("fragment", "number"),
    [("page=7", 7), ("zoom=50&Page=12", 12), ("page=0", 1), ("subpage=3", 1)],
)
def test_a_page_number_is_read_as_viewers_write_it(fragment, number):
    assert fragments.page_number(f"{URL}#{fragment}") == number
