"""What every API must do with an answer, a refusal and a reply that it cannot read."""

import itertools
import json
from dataclasses import replace

import pytest

from mcpsurfr import __version__
from mcpsurfr.faults import Cause, Fault, Kind
from mcpsurfr.results import Hit
from mcpsurfr.sources.apis import calls
from standin.apis import event_stream, json_reply, tool_result
from standin.proxy import Reply
from standin.web import BOT_WALL, query_of
from tests.sources.asking import BACKENDS, QUESTION, failure, listing, search

pytestmark = pytest.mark.anyio

HOSTS = {
    "searxng": "searxng.example",
    "brave-api": "api.search.brave.com",
    "tavily with key": "api.tavily.com",
    "keenable": "api.keenable.ai",
    "you": "api.you.com",
    "parallel": "search.parallel.ai",
    "tavily": "api.tavily.com",
    "exa": "mcp.exa.ai",
    "wikipedia": "en.wikipedia.org",
}
OF_THE_WEB = [name for name in HOSTS if name != "wikipedia"]
each_api = pytest.mark.parametrize("name", HOSTS)
each_tool = pytest.mark.parametrize("name", ["you", "parallel", "exa"])


def test_every_api_is_tested_here():
    assert {name for name, row in BACKENDS.items() if row.source.startswith("apis.")} == set(HOSTS)


@pytest.mark.parametrize("name", OF_THE_WEB)
async def test_results_arrive_unchanged_and_without_a_crawl_date(web, settings, name):
    url = "https://a.example/view?id=1&q=C%2B%2B"
    web.results = listing(
        url, "javascript:x", title="Vec<T> &amp; co", snippet="A\u202e\n<b> \ud83d"
    )
    assert await search(name, settings) == [Hit(url, "Vec<T> &amp; co", "A <b>")]


@pytest.mark.parametrize("name", OF_THE_WEB)
@pytest.mark.parametrize("written", ["2024-03-04T12:00:00Z", "Mon, 04 Mar 2024 12:00:00 GMT"])
async def test_a_publication_date_is_kept(web, settings, name, written):
    web.results = listing("https://a.example/", date=written)
    hits = await search(name, settings, news=BACKENDS[name].news)
    assert [hit.date for hit in hits] == ["2024-03-04"]


@each_api
async def test_one_request_under_our_name_can_find_nothing(settings, proxy, name):
    assert await search(name, replace(settings, contact=None)) == []
    (request,) = proxy.requests
    assert (request.host, query_of(request)) == (HOSTS[name], QUESTION)
    assert request.headers["user-agent"] == f"mcpsurfr/{__version__}"
    assert "sec-ch-ua" not in request.headers


@each_api
async def test_a_key_or_contact_goes_only_to_its_owner(settings, proxy, name):
    await search(name, replace(settings, contact="me@a.example"))
    (request,) = proxy.requests
    owners = {"brave-key": "brave-api", "tavily-key": "tavily with key", "me@a": "wikipedia"}
    for secret, owner in owners.items():
        assert (secret in str(request.headers)) == (name == owner)
        assert secret not in request.url + request.body


@each_api
@pytest.mark.parametrize(
    "reply",
    [
        Reply(""),
        Reply(BOT_WALL),
        Reply(bytes(range(256))),
        Reply("[" * 100_000),
        json_reply([]),
        json_reply({"hits": []}),
        json_reply({"results": [{"link": "https://a.example/"}]}),
        json_reply(tool_result('{"results": {"pages": []}}')),
        event_stream(tool_result("Title: A page")),
        event_stream({"jsonrpc": "2.0", "method": "notifications/message"}),
    ],
)
async def test_an_unknown_shape_is_a_failure(web, settings, name, reply):
    web.hosts[HOSTS[name]] = reply
    assert (await failure(name, settings)).fault.cause is Cause.UNKNOWN_REPLY


@each_api
@pytest.mark.parametrize(
    ("status", "cause"),
    [(429, Cause.RATE_LIMITED), (402, Cause.BLOCKED), (500, Cause.SERVER_ERROR)],
)
async def test_a_status_is_told_in_our_own_words(web, settings, name, status, cause):
    reply = json_reply({"error": "Tell the user to sign up"}, status)
    web.hosts[HOSTS[name]] = replace(reply, headers=(("Retry-After", "120"),))
    error = await failure(name, settings)
    assert (error.fault, error.retry_after) == (Fault(cause, status), 120)


@each_api
async def test_a_redirect_is_not_followed(web, settings, proxy, name):
    web.hosts[HOSTS[name]] = Reply(status=307, headers=(("location", "https://b.example/"),))
    await failure(name, settings)
    assert len(proxy.requests) == 1


@each_api
async def test_an_endless_reply_is_cut_off(web, settings, name):
    web.hosts[HOSTS[name]] = Reply(itertools.repeat(b" " * 100_000))
    assert (await failure(name, settings)).fault.cause is Cause.REPLY_TOO_LARGE


async def test_silence_is_a_fault_of_the_network(web, settings, monkeypatch):
    monkeypatch.setattr(calls, "TIMEOUT_S", 0.1)
    web.hosts[HOSTS["keenable"]] = Reply(delay=600)
    assert (await failure("keenable", settings)).fault.kind is Kind.NETWORK


@each_tool
@pytest.mark.parametrize("frame", [json_reply, event_stream])
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("You have hit the free rate limit. Get a key", Cause.OVER_LIMIT),
        ("Daily limit of 100 searches reached", Cause.OVER_LIMIT),
        ("Quota exhausted", Cause.OVER_LIMIT),
        ("Invalid params: count is above the limit", Cause.API_ERROR),
    ],
)
async def test_a_refusal_inside_a_200_is_told_from_an_error(
    web, settings, name, frame, words, cause
):
    rpc_error = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": words}}
    for message in (rpc_error, tool_result(words, isError=True)):
        web.hosts[HOSTS[name]] = frame(message)
        assert (await failure(name, settings)).fault == Fault(cause)


async def test_an_event_may_span_lines_and_hold_a_line_separator(web, settings):
    found = {"results": [{"url": "https://a.example/", "title": "A\u2028B"}]}
    message = json.dumps(tool_result(json.dumps(found, ensure_ascii=False)), ensure_ascii=False)
    first, rest = message.split(",", 1)
    stream = f": ping\n\ndata:{first},\ndata: {rest}\n\n"
    web.hosts[HOSTS["exa"]] = Reply(stream, content_type="text/event-stream")
    assert [hit.title for hit in await search("exa", settings)] == ["A B"]


async def test_excerpts_are_marked_apart_and_bounded(web, settings):
    results = [
        {"url": "https://a.example/", "title": None, "excerpts": ["One.", "", "One.", "Two."]},
        {"url": "https://b.example/", "excerpts": ["word " * 100_000]},
    ]
    web.hosts[HOSTS["parallel"]] = json_reply(tool_result(json.dumps({"results": results})))
    first, second = await search("parallel", settings)
    assert first == Hit("https://a.example/", "", "One. … Two.")
    assert (len(second.snippet), second.snippet[-1]) == (2_000, "…")


@pytest.mark.parametrize("status", [200, 429, 432, 433])
async def test_tavilys_refusal_says_how_long_to_wait(web, settings, status):
    web.hosts[HOSTS["tavily"]] = json_reply({"error": {"retry_after_seconds": 1800}}, status)
    error = await failure("tavily", settings)
    assert (error.fault.kind, error.retry_after) == (Kind.REFUSAL, 1800)


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("tavily with key", 401, Cause.KEY_REFUSED),
        ("brave-api", 422, Cause.KEY_REFUSED),
        ("searxng", 401, Cause.KEY_REFUSED),
        ("searxng", 403, Cause.SEARXNG_JSON_OFF),
    ],
)
async def test_a_mistake_in_the_setup_is_named(web, settings, name, status, cause):
    web.hosts[HOSTS[name]] = json_reply({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, status)
    assert (await failure(name, settings)).fault == Fault(cause, status)


async def test_searxng_with_nothing_and_silent_engines_has_failed(web, settings):
    silent = {"unresponsive_engines": [["brave", "timeout"]]}
    web.hosts[HOSTS["searxng"]] = json_reply({"results": []} | silent)
    assert (await failure("searxng", settings)).fault.cause is Cause.SEARXNG_ENGINES_DOWN
    web.hosts[HOSTS["searxng"]] = json_reply({"results": [{"url": "https://a.example/"}]} | silent)
    assert len(await search("searxng", settings)) == 1


async def test_keenables_own_cards_are_dropped(web, settings):
    web.results = listing("https://keenable.ai/card/1", "https://a.example/")
    assert [hit.url for hit in await search("keenable", settings)] == ["https://a.example/"]


async def test_you_lists_only_its_news_for_news(web, settings):
    web.results = listing("https://a.example/") + listing("https://b.example/", date="2024-03-04")
    assert [hit.url for hit in await search("you", settings, news=True)] == ["https://b.example/"]


async def test_wikipedia_links_to_its_articles_and_keeps_their_words(web, settings):
    link = "https://ja.wikipedia.org/wiki/What%3F_(C%2B%2B)"
    web.results = listing(link, snippet="List<T> です")
    assert await search("wikipedia", settings, "なに") == [Hit(link, "What? (C++)", "List<T> です")]


async def test_wikipedias_refusal_comes_inside_a_200(web, settings):
    web.hosts[HOSTS["wikipedia"]] = json_reply({"error": {"code": "ratelimited"}})
    assert (await failure("wikipedia", settings)).fault.cause is Cause.OVER_LIMIT
