"""Going straight to a part of a page: anchors, a PDF's pages, outlines and `max_tokens`."""

import re
from dataclasses import replace

import pytest

from mcpsurfr.fragments import Selection
from mcpsurfr.page import Block, Bookmark, Page
from mcpsurfr.read import reader
from mcpsurfr.reply.header import Ceiling, Header
from mcpsurfr.reply.outline import outline
from standin.proxy import Reply
from standin.web import framed
from tests.extract.pages import pdf
from tests.server.scene import (
    ANSWER,
    QUESTION,
    URL,
    article,
    error_of,
    fetches,
    ours,
    paragraphs,
    quoted,
    text_of,
    tokens,
)

pytestmark = pytest.mark.anyio


@pytest.fixture
def guide(web):
    nests = "".join(f"<p>{text}</p>" for text in paragraphs("n", 8))
    web.publish(
        URL,
        "Penguins",
        f'<h2 id="nests">Nests</h2>{nests}<h2>At sea</h2><p>They stay there all summer long.</p>'
        f'<h3 id="dives">Diving</h3><p>{ANSWER}</p>',
    )


def book(web, count, answer_on):
    lines = [
        f"Entry {n} of the log notes weather of kind {n * 7 % 13}." for n in range(1, count + 1)
    ]
    lines[answer_on - 1] = ANSWER
    body = pdf([[("Sans", 11, 72, 400 + n % 9 * 14, line)] for n, line in enumerate(lines)])
    web.pages[URL] = Reply(body, content_type="application/pdf")
    web.results.append({"url": URL, "title": "Emperor penguins dive deep", "snippet": ""})


async def test_an_anchor_gives_its_section_and_the_way_to_the_rest(client, guide):
    header, _, body = (await text_of(client, "read_url", url=f"{URL}#dives")).partition("\n\n")
    assert body == f"### Diving\n\n{ANSWER}" and "whole page" in header


async def test_an_unknown_anchor_gives_the_page_with_a_note(client, guide):
    text = await text_of(client, "read_url", url=f"{URL}#moult")
    assert ANSWER in text and "(n-0)" in text and "no such anchor" in ours(text, "warnings")


async def test_a_query_with_an_anchor_searches_that_section(client, guide):
    text = await text_of(client, "read_url", url=f"{URL}#nests", query=QUESTION)
    assert ANSWER not in text and "only this section" in ours(text, "warnings")
    assert ANSWER in quoted(await text_of(client, "read_url", url=f"{URL}#at-sea", query=QUESTION))


async def test_every_anchor_of_an_outline_can_be_read(client, guide, proxy):
    text = await text_of(client, "read_url", url=URL, outline=True)
    listed = re.findall(r"(?m)^ *- (.*) (#\S+) \(", text)
    assert listed[-3:] == [("Nests", "#nests"), ("At sea", "#at-sea"), ("Diving", "#dives")]
    for name, anchor in listed[-3:]:
        assert f"# {name}\n" in await text_of(client, "read_url", url=URL + anchor)
    assert fetches(proxy, URL) == 1


async def test_a_huge_page_has_a_short_outline_that_goes_deeper_on_an_anchor(client, web):
    def chapter(n):
        parts = (f"<h3>Step {n}.{k}</h3><p>{paragraphs(n, 1)[0]}</p>" for k in range(30))
        return f'<h2 id="c{n}">Chapter {n}</h2>{"".join(parts)}'

    web.publish(URL, "Manual", "".join(map(chapter, range(200))))
    text = await text_of(client, "read_url", url=URL, outline=True)
    assert tokens(text) <= 1_000 and "+30" in text and "Step" not in text
    offset = re.search(r"offset=(\d+)", text)[1]
    following = await text_of(client, "read_url", url=URL, outline=True, offset=offset)
    assert f"#c{text.count('#c')} " in following.split("\n\n")[1].splitlines()[0]
    deeper = await text_of(client, "read_url", url=f"{URL}#c7", outline=True)
    assert deeper.count("Step 7.") == 30 and "Chapter 8" not in deeper


def test_a_pdfs_outline_comes_from_its_bookmarks():
    marks = (Bookmark("Use", 1, 1), Bookmark("Lid", 2, 4), Bookmark("Care", 1, 601))
    blocks = (Block("prose", "Text.", page=1),)
    page = Page(URL, "Kiln", blocks, page_count=700, last_page=500, bookmarks=marks)

    def lines(url):
        ceiling = Ceiling(40_000, 1_000)
        text = outline(
            page, url, Selection(blocks), Header(page, URL, (), ceiling), 0, ceiling
        ).text
        return text.partition("\n\n")[2].splitlines()

    assert lines(URL) == ["- Use #page=1 (600)", "  - Lid #page=4 (597)", "- Care #page=601 (100)"]
    assert lines(f"{URL}#page=650") == ["- Care #page=601 (100)"]


@pytest.mark.parametrize("japanese", [False, True])
async def test_parts_keep_to_max_tokens_and_lose_nothing_when_it_changes(client, web, japanese):
    web.pages[URL] = Reply(framed("Diary", f"<p>{' '.join(paragraphs('a', 20, japanese))}</p>"))
    whole = (await text_of(client, "read_url", url=URL)).partition("\n\n")[2]
    offset, bodies = 0, []
    while offset is not None:
        most = (100, 300)[len(bodies) % 2]
        text = await text_of(client, "read_url", url=URL, offset=offset, max_tokens=most)
        assert tokens(text) <= most
        header, _, body = text.partition("\n\n")
        bodies.append(body)
        offset = found[1] if (found := re.search(r"offset=(\d+)", header)) else None
    assert "".join("".join(bodies).split()) == "".join(whole.split())


async def test_a_quoted_link_keeps_its_address(client, web):
    linked = ANSWER.replace("fish", '<a href="/fish">fish</a>')
    web.publish(URL, "Penguins", f"<p>{linked}</p>{article('a', 4)}")
    text = await text_of(client, "read_url", url=URL, query=QUESTION)
    assert "[fish](https://birds.example/fish)" in quoted(text)


async def test_a_query_keeps_to_max_tokens(client, web):
    web.publish(URL, "Penguins", f"<p>{ANSWER}</p>{article('a', 40)}")
    text = await text_of(client, "read_url", url=URL, query=QUESTION, max_tokens=100)
    assert ANSWER in text and tokens(text) <= 100


async def test_a_pdf_is_read_from_any_page_and_on_from_where_it_stopped(client, web, proxy):
    book(web, 620, answer_on=610)
    text = await text_of(client, "read_url", url=f"{URL}#page=499")
    assert "[page 499]" in text and "[page 498]" not in text and ANSWER in text
    assert "620" in await error_of(client, "read_url", url=f"{URL}#page=621")
    start = await text_of(client, "read_url", url=URL)
    stop = int(re.search(r"#page=(\d+)", start)[1])
    assert f"pages: 1-{stop - 1} of 620" in start and ANSWER not in start
    assert f"[page {stop}]" in await text_of(client, "read_url", url=f"{URL}#page={stop}")
    assert fetches(proxy, URL) == 1


async def test_a_query_covers_the_whole_of_a_pdf_whose_start_a_search_read(client, web, proxy):
    book(web, 620, answer_on=610)
    assert "of 620" in ours(await text_of(client, "search", query=QUESTION), "warnings")
    assert ANSWER in quoted(await text_of(client, "read_url", url=URL, query=QUESTION))
    assert fetches(proxy, URL) == 1


async def test_a_query_says_which_pages_it_had_time_for(client, web, monkeypatch):
    monkeypatch.setattr(reader, "_PDF_SHARE", 0)
    book(web, 9, answer_on=4)
    text = await text_of(client, "read_url", url=f"{URL}#page=4", query=QUESTION)
    assert "searched pages 4-4 of 9; go on with #page=5" in text


def test_the_header_names_what_is_missing():
    page = Page(URL, "Kiln", (), gaps=("page 3 has no text layer",))
    assert "warnings: page 3 has no text layer" in Header(page, URL, (), Ceiling(9_000)).written({})
    cut = replace(page, gaps=(), truncated=True)
    assert "end is missing" in Header(cut, URL, (), Ceiling(9_000)).written({})
