import weakref

import pytest

from mcpsurfr import cache
from mcpsurfr.cache import Cache, size_of
from mcpsurfr.page import Block, Page
from tests.server.scene import URL, fetches, publish_answer, search, searches, until

pytestmark = pytest.mark.anyio


async def test_the_least_recently_used_makes_room():
    kept = Cache(1)
    kept.put("a", 1, 400_000)
    kept.put("b", 2, 400_000)
    kept.get("a")
    kept.put("c", 3, 400_000)
    assert [kept.get(key) for key in "abc"] == [1, None, 3]


async def test_an_outsize_entry_has_the_cache_to_itself():
    kept = Cache(1)
    kept.put("small", 1, 10)
    kept.put("huge", 2, 5_000_000)
    assert (kept.get("small"), kept.get("huge")) == (None, 2)


async def test_an_idle_cache_lets_go_of_what_has_expired(monkeypatch):
    monkeypatch.setattr(cache, "LIFETIME_S", 0.1)
    kept, value = Cache(1), {"a query"}
    alive = weakref.ref(value)
    kept.put("key", value, 10)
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
