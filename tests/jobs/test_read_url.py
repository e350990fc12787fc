import asyncio
import re
from ipaddress import ip_network
from urllib.parse import quote

import pytest

from standin.proxy import Reply
from standin.web import BOT_WALL, framed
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
    publish_answer,
    quoted,
    search,
    text_of,
    tokens,
)

pytestmark = pytest.mark.anyio


async def parts(client, most):
    offset, bodies = 0, []
    while offset is not None:
        text = await text_of(client, "read_url", url=URL, offset=offset)
        assert len(text) <= most
        header, _, body = text.partition("\n\n")
        bodies.append(body)
        offset = found[1] if (found := re.search(r"offset=(\d+)", header)) else None
    return bodies


async def test_a_page_comes_as_markdown_under_a_short_header(client, web):
    publish_answer(
        web, '<p>See the <a href="/seals">seals of the Ross Sea</a> for more on this.</p>'
    )
    header, _, body = (await text_of(client, "read_url", url=URL)).partition("\n\n")
    assert header == "# Emperor penguins"
    assert f"## Diving\n\n{ANSWER}" in body and "cookies" not in body
    assert "[seals of the Ross Sea](https://birds.example/seals)" in body


@pytest.mark.parametrize("japanese", [False, True])
async def test_the_parts_join_to_the_whole_page_from_one_fetch(connect, web, proxy, japanese):
    web.publish(URL, "Diary", article("a", 60, japanese))
    async with connect(max_chars=2_000) as client:
        several = await parts(client, 2_000)
    assert len(several) > 5 and fetches(proxy, URL) == 1
    async with connect() as client:
        assert ["\n\n".join(several)] == await parts(client, 40_000)


@pytest.mark.parametrize(
    "page",
    [
        Reply(framed("One paragraph", f"<p>{' '.join(paragraphs('a', 40))}</p>")),
        Reply(framed("Code", f"<pre>{chr(10).join(paragraphs('a', 40))}</pre>")),
        Reply(
            framed("Links", "<p>" + f'<a href="/{"x" * 300}">See</a> '.join(paragraphs("a", 40)))
        ),
        Reply("\n".join(paragraphs("a", 40)), content_type="text/plain"),
    ],
    ids=["paragraph", "code", "links", "text"],
)
async def test_a_block_larger_than_the_budget_comes_in_parts_too(connect, web, page):
    web.pages[URL] = page
    async with connect(max_chars=2_000) as client:
        whole = "".join(await parts(client, 2_000))
    assert re.findall(r"\(a-(\d+)\)", whole) == [str(n) for n in range(40)]


async def test_an_offset_past_the_end_is_named(client, web):
    publish_answer(web)
    assert "offset" in await error_of(client, "read_url", url=URL, offset=10**6)


async def test_a_query_returns_only_what_answers_it(client, web):
    publish_answer(web, length=150)
    text = await text_of(client, "read_url", url=URL, query=QUESTION)
    assert ANSWER in quoted(text) and URL in text and tokens(text) <= 800


async def test_search_then_read_url_fetches_the_page_once(client, web, proxy):
    publish_answer(web)
    old, new = "https://birds.example/old", f"https://birds.example/{quote('皇帝')}"
    web.pages[new] = web.pages[URL]
    web.results[0]["url"] = old
    web.pages[old] = Reply(status=301, headers=(("location", new),))
    cited = (await search(client)).splitlines()[1]
    assert ANSWER in await text_of(client, "read_url", url=f"{cited}#diving")
    assert fetches(proxy, new) == 1


async def test_calls_at_once_share_a_fetch_and_one_cancelled_spares_the_rest(client, web, proxy):
    web.pages[URL] = Reply(framed("Penguins", f"<p>{ANSWER}</p>"), delay=0.5)
    calls = [asyncio.create_task(text_of(client, "read_url", url=URL)) for _ in range(3)]
    await asyncio.wait(calls, timeout=0.2)
    calls[0].cancel()
    assert all(ANSWER in text for text in await asyncio.gather(*calls[1:]))
    assert fetches(proxy, URL) == 1


@pytest.mark.parametrize("other", [f"{URL}?page=2", f"{URL}/", "https://m.birds.example/penguins"])
async def test_another_page_is_never_served_from_the_cache(client, web, other):
    publish_answer(web)
    web.publish(other, "Another", article("z"))
    await text_of(client, "read_url", url=URL)
    assert ANSWER not in await text_of(client, "read_url", url=other)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(BOT_WALL), "blocked"),
        (Reply("Gone", 404), "404"),
        (Reply(status=302, headers=(("location", URL),)), "redirect"),
        (Reply(f'<meta http-equiv="refresh" content="0; url={URL}?again">'), "404"),
    ],
)
async def test_a_page_that_cannot_be_read_is_an_error_with_the_reason(client, web, reply, reason):
    web.pages[URL] = reply
    error = await error_of(client, "read_url", url=URL)
    assert URL in error and reason in error


async def test_a_failure_is_not_remembered(client, web):
    await error_of(client, "read_url", url=URL)
    publish_answer(web)
    assert ANSWER in await text_of(client, "read_url", url=URL)


async def test_loopback_and_files_are_refused_however_they_are_reached(
    connect, web, proxy, tmp_path
):
    private, file = f"{proxy.url}/private", tmp_path / "secret.txt"
    file.write_text(ANSWER, encoding="utf-8")
    web.pages[private] = Reply(framed("Private", f"<p>{ANSWER}</p>"))
    async with connect() as client:
        for target in (private, file.as_uri()):
            await error_of(client, "read_url", url=target)
            web.pages[URL] = Reply(status=302, headers=(("location", target),))
            await error_of(client, "read_url", url=URL)
            web.pages[URL] = Reply(f'<meta http-equiv="refresh" content="0; url={target}">')
            await error_of(client, "read_url", url=URL)
    assert not fetches(proxy, private)
    async with connect(allow_networks=(ip_network("127.0.0.1/32"),)) as client:
        assert ANSWER in await text_of(client, "read_url", url=private)


async def test_a_pdfs_answer_comes_with_its_page_number(client, web):
    lines = ["The crew counted the tents.", "The cook moved the crates.", ANSWER]
    document = pdf([[("Sans", 11, 72, 700, line)] for line in lines])
    web.pages[URL] = Reply(document, content_type="application/octet-stream")
    text = await text_of(client, "read_url", url=URL, query=QUESTION)
    assert re.findall(r"page (\d+)", text.partition(ANSWER)[0])[-1] == "3"


async def test_an_offset_beside_a_query_is_said_to_be_unused(client, web):
    publish_answer(web)
    text = await text_of(client, "read_url", url=URL, query=QUESTION, offset=500)
    assert "offset" in ours(text, "warnings")


async def test_the_header_names_an_article_s_next_page(client, web):
    publish_answer(web, '<a rel="next" href="?page=2">Weiter</a>')
    assert f"next_page: {URL}?page=2\n" in await text_of(client, "read_url", url=URL)
    assert f"the next is {URL}?page=2" in await text_of(client, "read_url", url=URL, query=QUESTION)
