import time
from datetime import UTC, datetime, timedelta

import pytest

from mcpsurfr import regions
from standin.proxy import Reply
from tests.sources.scene import (
    HOSTS,
    REFUSAL,
    TEN,
    WEB,
    answer_with,
    asked,
    links,
    listing,
    page,
)

pytestmark = pytest.mark.anyio

NEWS_HOSTS = ("duckduckgo.com", "news.search.yahoo.com", "www.bing.com")


def sent(proxy, host):
    """The fields of the last request to an engine."""
    fields = [r.fields for r in proxy.requests if r.host == HOSTS.get(host, host)][-1]
    return {name: values[0] for name, values in fields.items()}


def publish_news(web, duckduckgo=(), yahoo=(), bing=()):
    web.hosts["duckduckgo.com"] = lambda request: (
        page("duckduckgo_news", duckduckgo) if "vqd" in request.fields else Reply('vqd="4-1"')
    )
    web.hosts["news.search.yahoo.com"] = page("yahoo_news", yahoo)
    web.hosts["www.bing.com"] = page("bing_news", bing)


@pytest.mark.parametrize(
    ("written", "duckduckgo", "startpage", "yahoo", "wikipedia"),
    [
        ("wt-wt", "wt-wt", "all", None, "en"),
        ("jp-jp", "jp-jp", "ja_JP", "jp", "ja"),
        ("ja", "jp-jp", "ja_JP", "jp", "ja"),
        ("DE", "de-de", "de_DE", "de", "de"),
        ("en-GB", "uk-en", "en-GB_GB", "uk", "en"),
        ("zh-TW", "tw-tzh", "zh-TW_TW", "tw", "zh"),
    ],
)
async def test_each_engine_gets_the_region_in_its_own_form(
    racing, web, proxy, written, duckduckgo, startpage, yahoo, wikipedia
):
    answer_with(web, WEB, REFUSAL)
    found = await racing.finished("penguin", region=regions.parse(written))
    assert sent(proxy, "duckduckgo")["kl"] == duckduckgo
    assert sent(proxy, "startpage")["qsr"] == startpage
    assert sent(proxy, "yahoo").get("vc") == yahoo
    assert sent(proxy, f"{wikipedia}.wikipedia.org")["srsearch"] == "penguin"
    assert "ignores" not in str(found.warnings)


async def test_the_region_follows_the_script_unless_one_is_set(racing, proxy):
    racing.configure(backends=("duckduckgo", "yahoo"))
    await racing.finished("ペンギンはどこまで潜れますか", backend="yahoo")
    await racing.finished("ペンギンはどこまで潜れますか")
    assert sent(proxy, "duckduckgo")["kl"] == "jp-jp"
    assert "vc" not in sent(proxy, "yahoo")
    racing.configure(region="de-de")
    await racing.finished("ペンギンはどこまで潜れますか")
    assert sent(proxy, "duckduckgo")["kl"] == "de-de"


async def test_an_engine_without_the_region_is_not_asked(racing, web, proxy):
    answer_with(web, WEB, REFUSAL)
    await racing.finished(region="ir-fa")
    assert asked(proxy) == ["exa", "startpage", "yahoo"]


async def test_recency_goes_only_to_engines_that_honour_it(racing, web, proxy):
    answer_with(web, HOSTS, REFUSAL)
    racing.configure(backends=(*WEB, "wikipedia"))
    await racing.finished("penguin", recency="year")
    assert {request.host for request in proxy.requests} == {
        HOSTS[name] for name in WEB.keys() - {"yahoo", "mojeek", "parallel"}
    }
    assert sent(proxy, "duckduckgo")["df"] == sent(proxy, "startpage")["with_date"] == "y"
    assert (sent(proxy, "brave")["tf"], sent(proxy, "google")["tbs"]) == ("py", "qdr:y")


async def test_strict_safe_search_reaches_every_engine_asked(racing, web, proxy):
    answer_with(web, HOSTS, REFUSAL)
    racing.configure(safesearch="on", backends=tuple(WEB))
    await racing.finished()
    assert sent(proxy, "duckduckgo")["kp"] == sent(proxy, "mojeek")["safe"] == "1"
    assert (sent(proxy, "yahoo")["vm"], sent(proxy, "google")["safe"]) == ("r", "active")
    assert sent(proxy, "startpage")["qadf"] == "heavy"
    cookies = [r.headers["cookie"] for r in proxy.requests if r.host == HOSTS["brave"]]
    assert "safesearch=strict" in cookies[0]
    assert {"parallel", "tavily"}.isdisjoint(asked(proxy))


async def test_a_named_backend_is_asked_and_says_what_it_ignores(racing, web):
    web.hosts["yandex.com"] = page("yandex", TEN)
    racing.configure(safesearch="on")
    found = await racing.finished(backend="yandex", recency="week", region="de-de")
    assert len(found.hits) == 10
    assert list(found.warnings) == ["yandex ignores recency, region, safesearch"]


async def test_domains_go_to_the_engines_and_are_checked(racing, web, proxy):
    web.results = listing(
        "https://nota.example/", "https://docs.a.example/", "https://old.a.example/"
    )
    found = await racing.finished(
        "penguin",
        include_domains=("a.example", "b.example"),
        exclude_domains=("old.a.example",),
    )
    assert links(found) == ["https://docs.a.example/"]
    operators = "(site:a.example OR site:b.example) -site:old.a.example"
    assert sent(proxy, "duckduckgo")["q"] == f"penguin {operators}"
    assert not any("pedia" in request.host for request in proxy.requests)


async def test_a_domain_filter_that_leaves_nothing_says_so(racing):
    found = await racing.finished(include_domains=("a.example",))
    assert (found.error, list(found.warnings)) == ("", ["the domain filter removed every result"])


async def test_a_long_query_is_cut_and_a_bang_is_only_a_word(racing, proxy):
    found = await racing.finished("css !important " + "word " * 300)
    assert sent(proxy, "duckduckgo")["q"].startswith('css "!important" word')
    assert len(sent(proxy, "duckduckgo")["q"]) < 500
    assert list(found.warnings) == ["engines got the query's first 400 characters"]


async def test_news_comes_dated_from_the_news_engines(racing, web, proxy):
    link = "https://paper.example/story?id={}&q=C%2B%2B".format
    publish_news(
        web,
        duckduckgo=listing(link(1), date="1700000000", snippet="Vec<String>"),
        yahoo=listing(link(2), date="Mar 4, 2024"),
        bing=listing(link(3), date="05.06.2024"),
    )
    found = await racing.finished(news=True)
    by_name = await racing.finished(backend="bing", news=True)
    assert {hit.url: hit.date for hit in (*found.hits, *by_name.hits)} == {
        link(1): "2023-11-14",
        link(2): "2024-03-04",
        link(3): "2024-06-05",
    }
    assert "Vec<String>" in [hit.snippet for hit in found.hits]
    assert (asked(proxy), list(found.warnings)) == ([], [])
    assert sent(proxy, "www.bing.com")["first"] == "1"


@pytest.mark.parametrize(("recency", "interval"), [("day", 'interval="7"'), ("year", None)])
async def test_news_older_than_the_limit_is_dropped(racing, web, proxy, recency, interval):
    publish_news(
        web,
        duckduckgo=listing("https://old.example/", date=str(int(time.time()) - 400 * 86400)),
        bing=listing("https://new.example/", date="3 hours ago"),
    )
    assert not (await racing.finished(backend="duckduckgo", news=True, recency=recency)).hits
    found = await racing.finished(backend="bing", news=True, recency=recency)
    assert links(found) == ["https://new.example/"]
    assert found.hits[0].date >= (datetime.now(UTC) - timedelta(hours=4)).date().isoformat()
    assert sent(proxy, "www.bing.com").get("qft") == interval


async def test_the_web_stands_in_for_news_engines_that_refuse(racing, web):
    web.hosts |= dict.fromkeys(NEWS_HOSTS, REFUSAL)
    answer_with(web, ["you", "tavily", "exa"], REFUSAL)
    found = await racing.finished(news=True)
    assert len(found.hits) == 10
    assert list(found.warnings) == [
        "blocked: bing news, duckduckgo news, exa, tavily, yahoo news, you",
        "no news results; used web search",
    ]


async def test_the_web_is_asked_when_there_is_no_news(racing, web):
    publish_news(web)
    found = await racing.finished(news=True)
    assert (len(found.hits), list(found.warnings)) == (10, ["no news results; used web search"])


async def test_an_api_with_news_stands_in_before_the_web(racing, web, proxy):
    web.hosts |= dict.fromkeys(NEWS_HOSTS, REFUSAL)
    web.results = listing("https://paper.example/story", date="2024-03-04T10:00:00")
    found = await racing.finished(news=True)
    assert (asked(proxy), found.apis, found.hits[0].date) == (["you"], ("you",), "2024-03-04")


async def test_filters_that_no_listed_backend_can_keep_are_an_error(racing, proxy):
    racing.configure(backends=("mojeek",))
    found = await racing.finished(recency="day")
    assert "can keep to these filters" in found.error and not proxy.requests
