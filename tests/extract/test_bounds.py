"""Time and memory stay in step with a page's size."""

import time

import pytest

from mcpsurfr.extract import bounds, extract
from mcpsurfr.extract.links import ADDRESS_BUDGET
from mcpsurfr.page import Download
from tests.extract.pages import read

N = 20_000
# Each takes well under a second, and took minutes when its cost was the square of its size.
SLOW_S = 10
HTML = {
    "gutters": "<table><tr><td>" + "<pre>1 2</pre>" * 2 * N + "<td>x",
    "class over code": f'<div class="{"a " * 10 * N}">' + "<pre>x</pre>" * N,
    "class over hidden": f'<div class="{"a " * 10 * N}">x' + "<i hidden>x</i>" * N,
    "permalinks": "<div><h2>a</h2>" + "<!---->" * 3 * N + "<a href=#a></a>" * N,
    "placeholders": "".join(
        f"<!--$--><template id=B:{n}></template><b hidden id=S:{n}>x</b>" for n in range(N)
    ),
    "spaces": "<p>潮" + " " * 50 * N + "\nx",
}
MARKDOWN = {
    "backticks": "`" * 50 * N + "a`",
    "brackets": "[" * 50 * N,
    "open links": "[a](" * 10 * N,
    "one heading again": "# a\n" * N,
}


def read_markdown(text):
    return extract(Download("https://harbour.example/a.md", "text", text.encode()))


@pytest.mark.parametrize("name", [*HTML, *MARKDOWN])
def test_repetition_costs_no_more_than_its_size(name):
    started = time.process_time()
    assert read(HTML[name]) if name in HTML else read_markdown(MARKDOWN[name])
    assert time.process_time() - started < SLOW_S


@pytest.mark.parametrize("columns", ["<th>b", "<th>b" * 400], ids=["long", "wide"])
def test_a_huge_header_is_given_whole_once_and_shortened_for_its_rows(columns):
    huge = "h" * 1_000_000
    html = f"<table><tr><th>{huge}{columns}" + "<tr><td>1<td>2" * 6_000
    first, *rows = read(html, content_only=True).blocks
    assert huge in first.text
    assert len(rows) == 6_000
    assert max(len(row.header) for row in rows) <= bounds.MAX_HEADER
    assert len({id(row.header) for row in rows}) == 1


def test_a_shortened_header_still_names_each_column():
    html = f"<table><tr><th>{'h' * 5_000}<th>Depth<tr><td>1<td>2"
    assert read(html).blocks[-1].header.endswith("h… | Depth |")


def test_a_huge_term_or_heading_goes_on_as_text():
    words = "word " * 100_000 + "end"
    term, rest, _ = read(f"<dl><dt>{words}<dd>x</dl>").blocks
    assert len(term.text) <= bounds.MAX_TERM
    assert (f"{term.text} {rest.text}", rest.depth) == (words, 1)

    page = read_markdown(f"# {words}\n")
    heading, rest = page.blocks
    assert len(heading.text) <= bounds.MAX_HEADING
    assert len(page.title) <= bounds.MAX_TITLE
    assert (heading.text + rest.text, rest.level) == (f"# {words}\n", 0)


@pytest.mark.parametrize(
    "html",
    [
        f"<a href=/{'x' * 900}>" + "<p>x" * N,
        f"<base href=/{'x' * 900}/>" + "<p><a href=a>x</a>" * N,
    ],
    ids=["around", "base"],
)
def test_an_address_is_not_repeated_without_end(html):
    blocks = read(html, content_only=True).blocks
    assert len(blocks) == N
    assert sum(len(block.linked) for block in blocks) < 1.1 * ADDRESS_BUDGET
