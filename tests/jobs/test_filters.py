"""Filters hold, or the reply says that they could not."""

import pytest

from standin import serp
from standin.proxy import Reply
from tests.server.scene import (
    ANSWER,
    JA_QUESTION,
    QUESTION,
    URL,
    error_of,
    fetches,
    json_of,
    ours,
    publish_answer,
    publish_others,
    search,
    searches,
    urls_of,
)

pytestmark = pytest.mark.anyio


def sent(proxy, field):
    """To DuckDuckGo, in the latest search."""
    return [r for r in searches(proxy) if "duckduckgo" in r.host][-1].fields.get(field)


def region(proxy):
    return sent(proxy, "l") or sent(proxy, "kl")


@pytest.mark.parametrize(
    ("written", "meant"),
    [("wt-wt", "wt-wt"), ("jp-jp", "jp-jp"), ("ja-JP", "jp-jp"), ("ja", "jp-jp"), ("DE", "de-de")],
)
async def test_a_region_is_understood_as_people_write_it(client, web, proxy, written, meant):
    publish_answer(web)
    assert ANSWER in await search(client, region=written, backend="duckduckgo")
    assert region(proxy) == [meant]


async def test_a_region_that_is_nonsense_names_the_accepted_forms(client):
    error = await error_of(client, "search", query=QUESTION, region="narnia")
    assert "region" in error and "ja-JP" in error


async def test_the_region_follows_the_script_unless_a_setting_or_the_call_gives_one(
    connect, web, proxy
):
    publish_answer(web)
    async with connect(models="none") as client:
        await search(client, JA_QUESTION, backend="duckduckgo")
        assert region(proxy) == ["jp-jp"]
    async with connect(models="none", region="de-de") as client:
        await search(client, JA_QUESTION, backend="duckduckgo")
        assert region(proxy) == ["de-de"]
        await search(client, JA_QUESTION, backend="duckduckgo", region="fr")
        assert region(proxy) == ["fr-fr"]


async def test_the_safesearch_setting_reaches_the_engine(connect, web, proxy):
    publish_answer(web)
    async with connect(safesearch="on") as client:
        await search(client, backend="duckduckgo")
    assert sent(proxy, "kp") == ["1"]


async def test_recency_is_sent_and_an_earlier_search_does_not_answer_for_it(client, web, proxy):
    publish_answer(web)
    await search(client, backend="duckduckgo")
    await search(client, backend="duckduckgo", recency="Week")
    assert sent(proxy, "df") == ["w"]


async def test_an_engine_that_ignores_recency_never_answers_in_silence(client, web):
    publish_answer(web)
    assert "recency" in ours(await search(client, backend="mojeek", recency="day"), "warnings")


@pytest.mark.parametrize(
    "filters",
    [{"include_domains": "Birds.example"}, {"exclude_domains": ["log0.example", "log1.example"]}],
)
async def test_domains_hold_although_the_engines_ignore_them(client, web, proxy, filters):
    others = publish_others(web, 2)
    publish_answer(web)
    text = await search(client, **filters)
    assert ANSWER in text and "log" not in ours(text)
    reply = await json_of(client, "deep_research", search_terms=[QUESTION], **filters)
    assert urls_of(reply) == [URL]
    assert not any(fetches(proxy, url) for url in others)


async def test_a_redirect_does_not_get_round_an_excluded_domain(client, web):
    publish_answer(web)
    web.results[0]["url"] = "https://short.example/1"
    web.pages["https://short.example/1"] = Reply(status=302, headers=(("location", URL),))
    text = await search(client, exclude_domains=["birds.example"])
    assert ANSWER not in text and "short.example" in ours(text, "skipped")


async def test_news_comes_from_a_news_engine_with_its_date(client, web, proxy):
    publish_answer(web)
    listed, web.results = [web.results[0] | {"date": "2 days ago"}], []
    web.hosts["news.search.yahoo.com"] = Reply(serp.yahoo_news(listed))
    text = await search(client, news=True)
    assert ANSWER in text and "(20" in text.splitlines()[0]
