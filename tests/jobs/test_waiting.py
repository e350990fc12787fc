"""What a call does about pages that are slow, large or turned away."""

import asyncio

import psutil
import pytest

from mcpsurfr.rank.models import Models
from mcpsurfr.read import reader
from mcpsurfr.workers import Workers
from mcpsurfr.workers.process import Worker
from standin.proxy import Reply
from standin.web import framed
from tests.server.scene import (
    ANSWER,
    QUESTION,
    URL,
    article,
    fetches,
    json_of,
    ours,
    publish_answer,
    publish_others,
    search,
    searches,
    text_of,
    until,
    urls_of,
)

pytestmark = pytest.mark.anyio


async def test_a_page_that_has_come_is_not_replaced_for_being_slow_to_extract(
    hasty, client, web, monkeypatch
):
    publish_answer(web)
    publish_others(web)
    read = Workers.parse

    async def slowly(self, download):
        await asyncio.sleep(1.3 if download.url == URL else 0)
        return await read(self, download)

    monkeypatch.setattr(Workers, "parse", slowly)
    assert urls_of(await json_of(client, "rag_search_ddgs", query=QUESTION, top_k=1)) == [URL]


async def test_asking_again_after_a_miss_tries_the_slow_page_but_not_the_engines(
    hasty, client, web, proxy
):
    publish_others(web)
    web.publish(URL, "Notes", "")
    web.pages[URL] = Reply(delay=600)
    assert "weak match" in await search(client)
    asked = len(searches(proxy))
    web.pages[URL] = Reply(framed("Notes", f"<p>{ANSWER}</p>"))
    assert ANSWER in await search(client)
    assert len(searches(proxy)) == asked


async def test_search_says_when_it_had_only_part_of_a_page(client, web):
    publish_answer(web)
    body = framed("Emperor penguins", f"<p>{ANSWER}</p>{article('a', 200)}").encode()
    promised = (("content-length", str(2 * len(body))),)
    web.pages[URL] = Reply([body], headers=promised)
    text = await search(client)
    assert ANSWER in text and "only in part: birds.example" in ours(text, "warnings")


async def test_a_page_larger_than_the_cache_is_fetched_once_through_a_redirect(
    connect, web, proxy, monkeypatch
):
    monkeypatch.setattr(reader, "size_of", lambda pages: 10**9)
    publish_answer(web)
    web.pages["https://old.example/"] = Reply(status=301, headers=(("location", URL),))
    async with connect() as client:
        for url in ("https://old.example/", URL, "https://old.example/"):
            assert ANSWER in await text_of(client, "read_url", url=url)
    assert fetches(proxy, URL) == 1


async def test_snippets_of_blocked_pages_take_no_place_among_a_terms_passages(client, web):
    for n in range(3):
        web.publish(
            f"https://wall{n}.example/", QUESTION, "", f"{QUESTION} They dive {n}00 m deep."
        )
        web.pages[f"https://wall{n}.example/"] = Reply(status=403)
    publish_answer(web)
    reply = await json_of(
        client, "deep_research", search_terms=[QUESTION], passages=True, top_k_per_term=1
    )
    assert urls_of(reply) == [URL] and len(reply["skipped"]) == 3


async def test_a_shortfall_of_results_is_explained(client, web):
    publish_answer(web)
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION, num_results=50, top_k=30)
    assert reply["warnings"] == ["the engines listed only 1 of the 30 results asked for"]


async def test_pages_are_fetched_while_the_models_load(client, web, proxy, monkeypatch):
    urls = [URL, *publish_others(web)]
    publish_answer(web)
    stages = Models.stages

    async def after_the_pages(self, **options):
        await until(lambda: all(fetches(proxy, url) for url in urls))
        return await stages(self, **options)

    monkeypatch.setattr(Models, "stages", after_the_pages)
    text = await search(client)
    assert ANSWER in text and not ours(text, "warnings")


async def test_a_worker_that_is_killed_in_mid_search_costs_one_page(client, web, monkeypatch):
    doomed = "https://doomed.example/"
    web.publish(doomed, "Emperor penguins", "<table>" + "<tr><td>a<td>12" * 100_000)
    publish_answer(web)
    others = publish_others(web)
    ask = Worker.ask

    async def killed_at_work(self, request):
        if doomed.encode() in request:
            asyncio.get_running_loop().call_later(0.1, psutil.Process(self._process.pid).kill)
        return await ask(self, request)

    monkeypatch.setattr(Worker, "ask", killed_at_work)
    text = await search(client)
    assert ANSWER in text
    assert ours(text, "skipped") == f"skipped: {doomed} - the process that read it crashed"
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION)
    assert sorted(urls_of(reply)) == [URL, *others]
