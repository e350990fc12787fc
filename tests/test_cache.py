import time
import weakref

import pytest

from mcpsurfr import cache
from mcpsurfr.cache import Cache, size_of
from mcpsurfr.page import Block, Link, Page
from standin.proxy import Reply
from tests.server.scene import (
    ANSWER,
    QUESTION,
    URL,
    fetches,
    json_of,
    publish_answer,
    search,
    searches,
    text_of,
    until,
)

pytestmark = pytest.mark.anyio


@pytest.fixture
def skip(monkeypatch):
    """Moves the date by some seconds, as a suspended machine or a corrected clock does."""

    def skip(seconds):
        monkeypatch.setattr(time, "time", lambda before=time.time: before() + seconds)

    return skip


async def test_the_least_recently_used_makes_room():
    kept = Cache(1)
    kept.put("a", 1, 400_000, time.time())
    kept.put("b", 2, 400_000, time.time())
    kept.get("a")
    kept.put("c", 3, 400_000, time.time())
    assert [entry and entry.value for entry in map(kept.get, "abc")] == [1, None, 3]


async def test_an_outsize_entry_has_the_cache_to_itself():
    kept = Cache(1)
    kept.put("small", 1, 10, time.time())
    kept.put("huge", 2, 5_000_000, time.time())
    assert (kept.get("small"), kept.get("huge").value) == (None, 2)


async def test_an_idle_cache_lets_go_of_what_has_expired(monkeypatch):
    monkeypatch.setattr(cache, "LIFETIME_S", 0.1)
    kept, value = Cache(1), {"a query"}
    alive = weakref.ref(value)
    kept.put("key", value, 10, time.time())
    del value
    await until(lambda: alive() is None)


async def test_an_old_search_is_made_afresh(connect, web, proxy, monkeypatch):
    monkeypatch.setattr(cache, "LIFETIME_S", 0)
    publish_answer(web)
    async with connect() as client:
        for _ in range(2):
            await search(client, backend="mojeek")
    assert len(searches(proxy)) == fetches(proxy, URL) == 2


async def test_a_page_is_charged_for_its_text_and_its_links():
    block = Block("prose", "語" * 1_000, linked="語" * 1_000 + "x" * 500)
    assert size_of([Page(URL, "", (block,) * 10)]) > 10 * 2 * 2_500


async def test_a_page_is_charged_for_its_menus_and_its_anchors():
    block, link = Block("heading", "", anchors=("a" * 1_000,)), Link(URL + "b" * 2_000, "c" * 4_000)
    assert size_of([Page(URL, "", (block,), links=(link,))]) > 7_000


@pytest.mark.parametrize(("seconds", "is_kept"), [(280, True), (301, False), (-3_600, False)])
async def test_an_entry_goes_by_the_date(skip, seconds, is_kept):
    kept = Cache(1)
    kept.put("key", 1, 10, time.time())
    skip(seconds)
    assert bool(kept.get("key")) == is_kept


async def test_a_search_is_as_old_as_the_page_that_it_took_from_the_cache(client, web, skip):
    publish_answer(web)
    await text_of(client, "read_url", url=URL)
    web.pages[URL] = Reply(web.pages[URL].body.replace("535", "564"))
    skip(200)
    assert "535" in await search(client)
    skip(110)
    assert "564" in await search(client)


async def test_a_search_is_as_old_as_the_results_that_it_took_from_the_cache(
    client, web, proxy, skip
):
    publish_answer(web)
    await json_of(client, "rag_search_ddgs", query=QUESTION)
    asked = len(searches(proxy))
    skip(200)
    await search(client)
    assert len(searches(proxy)) == asked
    skip(110)
    await search(client)
    assert len(searches(proxy)) > asked


async def test_a_redirect_is_not_remembered_for_as_long_as_a_newer_copy_of_its_page(
    client, web, proxy, skip
):
    publish_answer(web)
    old = "https://old.example/"
    web.pages[old] = Reply(status=302, headers=(("location", URL),))
    await text_of(client, "read_url", url=old)
    skip(301)
    await text_of(client, "read_url", url=URL)
    await text_of(client, "read_url", url=old)
    assert fetches(proxy, old) == 2


@pytest.mark.parametrize("tool", ["search", "rag_search_ddgs", "read_url"])
@pytest.mark.parametrize("mishap", ["cut short", "503"])
async def test_a_failure_that_may_pass_is_not_kept(client, web, proxy, tool, mishap):
    publish_answer(web)
    whole = web.pages[URL]
    start = whole.body.partition("<h2>Diving")[0].encode()
    promised = (("content-length", str(len(whole.body))),)
    web.pages[URL] = Reply([start], headers=promised) if mishap == "cut short" else Reply("", 503)
    arguments = {"url": URL} if tool == "read_url" else {"query": QUESTION}
    assert ANSWER not in (await client.call_tool(tool, arguments)).content[0].text
    web.pages[URL] = whole
    assert ANSWER in (await client.call_tool(tool, arguments)).content[0].text
    assert fetches(proxy, URL) == 2
