import pytest

from mcpsurfr.extract import extract
from mcpsurfr.extract.html import reader
from mcpsurfr.extract.html.drafts import Keep
from mcpsurfr.extract.links import MAX_LINKS
from mcpsurfr.page import Download, Link
from mcpsurfr.structure import sections
from tests.extract.pages import ENGLISH, URL, converted, main_text, paragraphs, pdf, read, site


def blocks_of(html):
    return read(html, content_only=True).blocks


def keeping(monkeypatch, html):
    """The blocks, if the model were to drop each that starts with X."""
    monkeypatch.setattr(
        reader,
        "choose_content",
        lambda walked, _: [Keep.NO if d.text[0] in "X1" else Keep.MAIN for d in walked.drafts],
    )
    return read(html).blocks


def test_a_link_to_an_international_name_is_read():
    assert converted('<a href="https://雜草工作室.香港">weeds</a>').startswith(
        "[weeds](https://xn--"
    )


def test_a_description_is_one_deeper_than_its_term():
    html = "<dl><dt>class<dd><p>a</p><dl><dt>-h<dt>--help<dd>b</dl>c</dl>d<dl><dd>indented</dl>"
    assert [(b.kind, b.depth, b.groups) for b in blocks_of(html)] == [
        ("term", 0, (1,)),
        ("prose", 1, (1,)),
        ("term", 1, (1, 2)),
        ("term", 1, (1, 2)),
        ("prose", 2, (1, 2)),
        ("prose", 1, (1,)),
        ("prose", 0, ()),
        ("prose", 0, (3,)),
    ]
    assert converted(html) == "class\n: a\n\n  -h\n\n  --help\n  : b\n\n  c\n\nd\n\nindented"


@pytest.mark.parametrize(
    "box",
    [
        '<div class="note"><h3>Note</h3><p>inside</p></div>',
        '<div class="callout-tip"><div><h2>Note</h2></div><div>inside</div></div>',
        "<aside><h4>Note</h4>inside</aside>",
        "<details><summary>Note</summary><p>inside</p></details>",
    ],
)
def test_the_title_of_a_box_names_nothing_after_it(box):
    found = sections(blocks_of(f"<h3>Tides</h3><p>before</p>{box}<p>after</p>"))
    assert [(s.name, s.start, s.end) for s in found] == [("Tides", 0, 5), ("Note", 2, 4)]


def test_an_item_keeps_its_number_and_all_that_it_holds():
    html = (
        "<ol><li><pre>stop\n  now</pre><p>then</p>"
        "<li>two<table><tr><th>a<th>b<tr><td>1<td>2</table><li><ul><li>inner</ul></ol>end"
    )
    assert converted(html) == (
        "1.\n\n   ```\n   stop\n     now\n   ```\n\n   then\n\n"
        "2. two\n\n   | a | b |\n   |---|---|\n   | 1 | 2 |\n\n3.\n   - inner\n\nend"
    )
    assert [b.groups for b in blocks_of(html)] == [*[(1,)] * 4, (1, 2), (1,), (1, 3), ()]


@pytest.mark.parametrize(
    ("html", "anchors"),
    [
        ("<h2 id=a>T</h2>", ("a",)),
        ("<h2><a name=a></a>T</h2>", ("a",)),
        ("before <a name=a></a><h2>T</h2>", ("a",)),
        ("<p>before</p><div id=a></div><h2>T</h2>", ("a",)),
        ("<p>before <b id=b>this</b></p><h2>T</h2>", ()),
        ("<div id=page><div id=a><div><h2>T</h2></div></div></div>", ("a", "page")),
        ("<section id=id1><span id=index-3></span><i id=a></i><h2>T", ("a", "index-3", "id1")),
        ('<div id=a><i id=b></i><h2>T<a class=headerlink href="#a">link</a></h2>', ("a", "b")),
        ('<div><h2>T</h2><a id=user-a href="#a"></a></div><p>after', ("a", "user-a")),
        ('<p id=b>before</p><h2>T<a href="#b">↑</a><a href="#top">↑</a></h2>', ()),
        ("<p id=a>before</p><h2 id=a>T</h2>", ()),
        ('<dl><dt id=潮><code id=b>T</code><a href="#%E6%BD%AE">¶</a><dd>x', ("潮", "b")),
        ("<table><tr><td>a<td>b<tr id=a><td id=b>T<td>c</table>", ("a", "b")),
    ],
)
def test_a_block_has_the_anchors_that_lead_to_it(html, anchors):
    (block,) = [block for block in blocks_of(html) if "T" in block.text]
    assert block.anchors == anchors


def test_a_dropped_blocks_anchor_stays_inside_its_box(monkeypatch):
    html = "<div id=menu><p id=x>X</p></div><section id=a><p>X</p><h2>T</h2></section>"
    assert [block.anchors for block in keeping(monkeypatch, html)] == [("a",)]


def test_a_heading_a_term_and_a_number_stay_with_their_text(monkeypatch):
    html = (
        "<div><h2>X sidebar</h2><p>X</p></div><p>a</p>"
        "<div><div><h2>X kept</h2></div><p>X</p><h3>X empty</h3><h3>X too</h3><p>b</p></div>"
        "<dl><dt>X lost<dd>X<dt>X -h<dt>X --help<dd><p>X</p><p>c</dl><ol><li><pre>d</pre></ol>"
    )
    kept = [block.text for block in keeping(monkeypatch, html) if block.main]
    assert kept == ["a", "X kept", "X too", "b", "X -h", "X --help", "c", "1.", "d"]


def test_a_pages_links_are_those_to_other_pages_once_each():
    links = '<a href="a"><img></a><a href="a">A\n b</a><a href="#x">x</a><a href="mailto:a@b">m</a>'
    html = site(links + paragraphs(ENGLISH), head='<base href="/v2/">')
    assert "MENU" not in main_text(html)
    assert read(html).links[0] == Link("https://harbour.example/part/0", "MENU 0")
    assert read(html).links[12:] == (
        Link("https://harbour.example/v2/a", "A b"),
        Link("https://harbour.example/share", "SHARE this"),
    )
    assert len(read("".join(f"<a href={n}>a</a>" for n in range(2000))).links) == MAX_LINKS


def test_markdown_has_anchors_lists_and_links():
    text = (
        "# Set `up`!\n\n1. [a](a_(1).md)\n\n   more\n\n2. ![b](b.png)\n\n"
        "## Set up\n\n| a |\n\n## Other {#own}\n"
    )
    page = extract(Download("https://harbour.example/x.md", "text", text.encode()))
    assert [b.anchors for b in page.blocks if b.level] == [("set-up",), ("set-up-1",), ("own",)]
    assert [b.groups for b in page.blocks if not b.level] == [(1,), (1,), (1,), (2,)]
    assert page.links == (Link("https://harbour.example/a_(1).md", "a"),)


def test_a_pdf_has_lists_and_an_anchor_for_each_page():
    pages = [["1. One", "2. Two"], ["3. Three"], ["Text"], ["1. Again"]]
    lines = [[("Sans", 10, 72, 700 - 14 * n, t) for n, t in enumerate(page)] for page in pages]
    blocks = extract(Download(URL, "pdf", pdf(lines))).blocks
    assert [block.groups for block in blocks] == [(1,), (1,), (1,), (), (2,)]
    assert [block.anchors for block in blocks[:3]] == [("page=1",), (), ("page=2",)]


def test_a_pdfs_links_have_the_text_under_them():
    link = "<< /Subtype /Link /Rect [70 695 200 712] /A << /S /URI /URI (https://b.example) >> >>"
    body = pdf([[("Sans", 10, 72, 700, "Charts"), ("Sans", 10, 72, 600, "No")]], annotations=link)
    assert extract(Download(URL, "pdf", body)).links == (Link("https://b.example/", "Charts"),)
