"""A call ends on time with what could be had, and what went wrong does not outlast its cause."""

import asyncio
import gzip
import itertools
import threading
import time

import pytest

from mcpsurfr import client as calls
from mcpsurfr.read import reader
from standin import serp
from standin.proxy import Reply
from tests.server.scene import (
    ANSWER,
    HANG,
    QUESTION,
    URL,
    WEB_SOURCES,
    engines_reply,
    error_of,
    fetches,
    json_of,
    ours,
    publish_answer,
    publish_entry,
    publish_others,
    quoted,
    search,
    text_of,
    until,
    urls_of,
)

pytestmark = pytest.mark.anyio

ENTRY = "https://en.wikipedia.org/wiki/Emperor_penguin"
TITLE = "emperor penguin"


def drip():
    while True:
        time.sleep(0.05)
        yield b"<p>more</p>"


async def test_faulty_pages_each_get_a_reason_and_the_next_call_works(client, web, hasty):
    publish_answer(web)
    faults = {
        "https://drip.example/": lambda _: Reply(drip()),
        "https://reset.example/": Reply([b"<p>Half"], headers=(("content-length", "9999"),)),
        "https://loop.example/": Reply(status=302, headers=(("location", "/"),)),
        "https://wrong-certificate.tls.example/": Reply("<p>Never seen</p>"),
    }
    web.pages |= faults
    web.results += [{"url": url, "title": "Penguins", "snippet": "Birds."} for url in faults]
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION)
    assert urls_of(reply) == [URL] and set(urls_of(reply, "skipped")) == faults.keys()
    assert len({page["reason"] for page in reply["skipped"]}) == len(faults)
    assert ANSWER in await search(client)


@pytest.mark.parametrize("endless", [True, False], ids=["endless", "expanding"])
async def test_a_page_without_bounds_is_read_as_far_as_the_limit(client, web, endless):
    start, more = f"<p>{ANSWER}</p>".encode(), b"<!--" + b"x" * 100_000 + b"-->"
    web.pages[URL] = (
        Reply(itertools.chain([start], itertools.repeat(more)))
        if endless
        else Reply(gzip.compress(start + more * 300), headers=(("content-encoding", "gzip"),))
    )
    text = await text_of(client, "read_url", url=URL)
    assert ANSWER in text and "truncated" in text


async def test_read_url_gives_up_on_a_page_that_never_answers(client, web, monkeypatch):
    monkeypatch.setattr(reader, "_DOWNLOAD_S", 0.3)
    web.pages[URL] = HANG
    assert URL in await error_of(client, "read_url", url=URL)


async def test_at_the_calls_deadline_the_snippets_are_returned(client, web, monkeypatch):
    await search(client, "Anything, so that the models are loaded?")
    monkeypatch.setattr(calls, "_GATHER_S", 2.0)
    web.publish(URL, "Emperor penguins", "", ANSWER)
    web.pages[URL] = HANG
    text = await search(client)
    assert ANSWER in quoted(text) and URL in ours(text, "skipped")


@pytest.mark.parametrize("rubbish", [Reply(b"\x00\xff" * 999), Reply("{]"), Reply("")])
async def test_an_engine_that_returns_rubbish_leaves_it_to_the_others(client, web, rubbish):
    publish_answer(web)
    engines_reply(web, rubbish, ["html.duckduckgo.com", "search.brave.com"])
    assert ANSWER in await search(client)


async def test_a_cancelled_search_does_not_leave_half_a_listing_for_the_next(client, web, proxy):
    early = "https://early.example/"
    publish_answer(web)
    web.pages[early] = HANG
    listed = [{"url": early, "title": "Emperor penguin", "snippet": "A bird."}]
    engines_reply(web, HANG)
    engines_reply(web, Reply(serp.duckduckgo(listed)), ["html.duckduckgo.com"])
    call = asyncio.create_task(search(client, TITLE))
    await until(lambda: fetches(proxy, early))
    call.cancel()
    await asyncio.wait([call])
    web.hosts.clear()
    assert URL in urls_of(await json_of(client, "rag_search_ddgs", query=TITLE))


@pytest.mark.parametrize("tool", ["search", "rag_search_ddgs"])
async def test_an_encyclopedia_alone_does_not_answer_once_the_engines_are_back(
    client, web, monkeypatch, tool
):
    monkeypatch.setattr("mcpsurfr.sources.ledger._REFUSAL_REST_S", 0)
    publish_entry(web, "Emperor penguin", "A bird.")
    publish_answer(web)
    engines_reply(web, Reply("Slow down", 429), WEB_SOURCES)
    text = (await client.call_tool(tool, {"query": TITLE})).content[0].text
    assert ENTRY in text and "blocked" in text and "searched only wikipedia.org" in text
    for host in WEB_SOURCES:
        del web.hosts[host]
    assert URL in (await client.call_tool(tool, {"query": TITLE})).content[0].text


@pytest.mark.parametrize("models", [{}, {"models": "none"}], ids=["models", "keywords"])
async def test_a_query_without_words_is_answered_like_any_other(connect, web, models):
    publish_answer(web)
    async with connect(**models) as client:
        for query in ("???", "the", "🐧", "(a|b)*[", "x" * 2_000):
            assert URL in await search(client, query, backend="duckduckgo")
            assert URL in await text_of(client, "read_url", url=URL, query=query)


@pytest.mark.parametrize("passages", [False, True])
async def test_a_research_term_that_finds_nothing_is_named(client, web, passages):
    publish_answer(web)
    listed = web.results
    web.results = lambda query: listed * (query == QUESTION)
    terms = [QUESTION, "where do unicorns nest?"]
    reply = await json_of(client, "deep_research", search_terms=terms, passages=passages)
    assert urls_of(reply) == [URL]
    assert any("no results" in note and "unicorns" in note for note in reply["warnings"])


async def test_research_terms_run_side_by_side(client, web):
    urls, together = publish_others(web, 5), threading.Barrier(5, timeout=10)
    for url in urls:
        web.pages[url] = lambda _, page=web.pages[url]: (together.wait(), page)[1]
    listed = web.results
    web.results = lambda query: [result for result in listed if result["title"] == query]
    reply = await json_of(client, "deep_research", search_terms=[r["title"] for r in listed])
    assert urls_of(reply) == urls
