"""What each API is sent: the query and the filters, in its own terms, and nothing else."""

import json
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest.mock import ANY

import pytest

from mcpsurfr.sources.apis.tavily import COUNTRY_NAMES
from standin import apis
from standin.proxy import Proxy
from standin.web import query_of
from tests.sources.asking import BACKENDS, FIVE, fields, query, search, source

pytestmark = pytest.mark.anyio

FILTERS = {
    "recency": "week",
    "region": "jp-ja",
    "include_domains": ("a.example/docs",),
    "exclude_domains": ("old.a.example", "a.example/docs/v1", "gov"),
}
OPERATORS = "find mtime site:a.example -site:old.a.example -site:gov"


@pytest.fixture
def sent(settings, proxy):
    async def sent(name, question="find -mtime", safesearch="on", **filters):
        await search(name, replace(settings, safesearch=safesearch), question, **filters)
        request = proxy.requests[-1]
        return apis.arguments_of(request) or fields(request)

    return sent


def meta(proxy):
    return json.loads(proxy.requests[-1].body)["params"].get("_meta")


def a_week_ago():
    return (datetime.now(UTC) - timedelta(days=7)).date().isoformat()


async def test_keenable(sent):
    assert await sent("keenable", **FILTERS) == {
        "query": "find -mtime",
        "max_results": 10,
        "snippet_max_length": 2_000,
        "site": "a.example",
        "exclude_domains": ["old.a.example"],
        "published_after": a_week_ago(),
        "moderation": "strict",
        "disable_cards": True,
    }


async def test_you(sent, proxy):
    assert await sent("you", **FILTERS) == {
        "query": "find mtime",
        "count": 10,
        "extraction": "none",
        "freshness": "week",
        "safesearch": "strict",
    }
    assert meta(proxy) == {
        "com.you.com/search": {"country": "JP", "language": "JA", "include_domains": ["a.example"]}
    }
    arguments = await sent("you", region="ir-fa", exclude_domains=("a.example",))
    assert (arguments["exclude_domains"], meta(proxy)) == (["a.example"], None)


async def test_parallel(sent):
    assert await sent("parallel", "word " * 60, **FILTERS) == {
        "objective": ("word " * 60).strip(),
        "search_queries": ["word " * 40],
        "session_id": ANY,
    }


async def test_parallel_keeps_its_session(settings, proxy):
    parallel = source("parallel", settings)
    for _ in range(2):
        await parallel.search(query(settings))
    assert len({apis.arguments_of(request)["session_id"] for request in proxy.requests}) == 1


@pytest.mark.parametrize("name", ["tavily", "tavily with key"])
async def test_tavily(sent, name):
    assert await sent(name, **FILTERS) == {
        "query": "find -mtime",
        "max_results": 10,
        "topic": "general",
        "time_range": "week",
        "include_domains": ["a.example"],
        "exclude_domains": ["old.a.example"],
        "country": "japan",
    }
    news = await sent(name, news=True, region="jp-ja")
    assert (news["topic"], "country" in news) == ("news", BACKENDS[name].news_by_country)
    assert BACKENDS[name].countries == COUNTRY_NAMES.keys()


async def test_exa(sent):
    assert await sent("exa", news=True, **FILTERS) == {
        "query": "find -mtime",
        "numResults": 10,
        "category": "news",
        "includeDomains": ["a.example"],
        "startPublishedDate": a_week_ago(),
        "userLocation": "JP",
        "moderation": True,
        "enableHighlights": True,
        "textMaxCharacters": 2_000,
    }
    assert (await sent("exa", exclude_domains=("a.example",)))["excludeDomains"] == ["a.example"]


async def test_searxng(sent):
    assert await sent("searxng", news=True, **FILTERS) == {
        "q": OPERATORS,
        "format": "json",
        "categories": "news",
        "language": "ja-JP",
        "time_range": "week",
        "safesearch": "2",
    }
    plain = await sent("searxng", "css :is !important", safesearch="off")
    assert (plain["q"], plain["safesearch"]) == ('css ":is" "!important"', "0")


async def test_searxng_may_be_private_and_have_a_password(settings, tmp_path):
    with Proxy(lambda request: apis.searxng(FIVE, request), tmp_path) as own:
        url = f"http://me:p%40ss@127.0.0.1:{own.port}/searx"
        assert len(await search("searxng", replace(settings, searxng_url=url, proxies={}))) == 5
    (request,) = own.requests
    assert request.url.startswith(f"{own.url}/searx/search?")
    assert request.headers["authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"


async def test_braves_api(sent, proxy):
    assert await sent("brave-api", **FILTERS) == {
        "q": OPERATORS,
        "count": "10",
        "country": "JP",
        "search_lang": "jp",
        "safesearch": "strict",
        "freshness": "pw",
        "text_decorations": "false",
    }
    long = await sent("brave-api", "word " * 70, news=True, region="ir-fa")
    assert (len(long["q"].split()), long["country"], "search_lang" in long) == (50, "ALL", False)
    assert "/news/search?" in proxy.requests[-1].url


@pytest.mark.parametrize(
    ("filters", "edition"),
    [({}, "en"), ({"region": "tw-zh"}, "zh"), ({"include_domains": ("de.wikipedia.org",)}, "de")],
)
async def test_wikipedia(sent, proxy, filters, edition):
    assert (await sent("wikipedia", **filters))["list"] == "search"
    request = proxy.requests[-1]
    assert (request.host, query_of(request)) == (f"{edition}.wikipedia.org", "find mtime")


async def test_a_suffix_among_the_domains_is_left_to_our_own_check(sent):
    assert "include_domains" not in await sent("tavily", include_domains=("a.example", "gov"))
