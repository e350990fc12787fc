import asyncio
import gzip
import itertools
import json
import socket
import threading
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.faults import Cause, Fault, Kind, SourceError
from mcpsurfr.results import Hit
from mcpsurfr.sources.ddgs import adapter, connection
from mcpsurfr.sources.ddgs.signs import is_challenge
from standin import serp
from standin.proxy import Proxy, Reply
from standin.web import BOT_WALL, query_of, side_door
from tests.sources.asking import FIVE, failure, fields, listing, query, search, source

pytestmark = pytest.mark.anyio

WEB_HOSTS = {
    "duckduckgo": "html.duckduckgo.com",
    "startpage": "www.startpage.com",
    "yahoo": "search.yahoo.com",
    "brave": "search.brave.com",
    "mojeek": "www.mojeek.com",
    "google": "www.google.com",
    "bing": "www.bing.com",
    "yandex": "yandex.com",
}
HOSTS = WEB_HOSTS | {
    "duckduckgo news": "duckduckgo.com",
    "yahoo news": "news.search.yahoo.com",
    "bing news": "www.bing.com",
}


def answer(web, name, reply):
    """Changes an engine's result page, and leaves the page with its token as it is."""

    def site(request):
        if request.host == "duckduckgo.com" and "vqd" not in request.fields:
            return Reply('vqd="4-1"')
        return reply if query_of(request) or "text" in request.fields else side_door(request)

    web.hosts[HOSTS[name]] = site


def publish(web, name, results):
    answer(web, name, Reply(getattr(serp, name.replace(" ", "_"))(results)))


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/view?id=1&q=C%2B%2B",
        "https://a.example/a+b/%E6%97%A5%2F?v=2&x=a%26b+c",
    ],
)
async def test_links_and_angle_brackets_arrive_unchanged(web, settings, name, url):
    publish(web, name, listing(url, title="Vec<T> &amp; co", snippet="Returns a Vec<String>."))
    assert await search(name, settings) == [Hit(url, "Vec<T> &amp; co", "Returns a Vec<String>.")]


async def test_googles_link_may_be_left_unencoded(web, settings):
    link = "https://a.example/view?id=1&q=C%2B%2B"
    page = serp.google(listing("LINK")).replace("LINK", link.replace("&", "&amp;"))
    answer(web, "google", Reply(page))
    assert [hit.url for hit in await search("google", settings)] == [link]


async def test_only_clean_web_links_are_kept(web, settings):
    web.results = listing(
        "javascript:alert(1)",
        "file:///notes.txt",
        "/search?q=more",
        "https://duckduckgo.com/y.js?ad=1",
        "https://www.bing.com/aclick?ld=1",
        "https://a.example/?utm_source=x&id=1",
        snippet="one\u202e\n two",
    )
    hit = Hit("https://a.example/?id=1", "A title", "one two")
    assert await search("duckduckgo", settings) == [hit]


async def test_grokipedia_gives_its_one_entry(web, settings):
    assert await search("grokipedia", settings) == []
    entry = {"title": "_Why?_", "slug": "Why?", "snippet": "Why?\n\nA song."}
    web.hosts["grokipedia.com"] = Reply(json.dumps({"results": [entry]}))
    link = "https://grokipedia.com/page/Why%3F"
    assert await search("grokipedia", settings) == [Hit(link, "Why?", "A song.")]


@pytest.mark.parametrize(
    ("name", "written"),
    [("duckduckgo news", "1709553600"), ("yahoo news", "Mar 4, 2024"), ("bing news", "04.03.2024")],
)
async def test_news_comes_dated(web, settings, name, written):
    publish(web, name, listing("https://paper.example/", date=written))
    assert [hit.date for hit in await search(name, settings)] == ["2024-03-04"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(gzip.compress(serp.brave(FIVE).encode()), headers=(("content-encoding", "gzip"),)),
        Reply(serp.brave(FIVE), content_type="text/html; charset=no-such"),
    ],
)
async def test_a_compressed_or_mislabelled_page_is_read(web, settings, reply):
    answer(web, "brave", reply)
    assert len(await search("brave", settings)) == 5


@pytest.mark.parametrize("name", HOSTS)
async def test_an_engines_own_sign_means_no_results(web, settings, name):
    publish(web, name, [])
    assert await search(name, settings) == []


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize(
    "body",
    [
        '<article class="new-layout"><a href="https://a.example/">A title</a></article>',
        '<div id="app"></div><script>t = "no pages found matching; not many great matches came'
        ' back; we did not find results for; did not match any documents"</script>',
    ],
    ids=["changed layout", "script shell"],
)
async def test_any_other_page_without_results_is_a_failure(web, settings, name, body):
    answer(web, name, Reply(f"<html><body>{body}</body></html>"))
    assert (await failure(name, settings)).fault.cause is Cause.UNKNOWN_REPLY


@pytest.mark.parametrize("name", HOSTS)
async def test_a_page_of_ads_is_a_failure(web, settings, name):
    publish(web, name, listing("https://www.bing.com/aclick?ld=1"))
    assert (await failure(name, settings)).fault.cause is Cause.UNKNOWN_REPLY


async def test_neither_another_engines_sign_nor_an_echo_means_no_results(web, settings):
    answer(web, "mojeek", Reply(serp.duckduckgo([])))
    await failure("mojeek", settings)
    answer(web, "mojeek", Reply("<html><title>No pages found matching - Mojeek</title></html>"))
    await failure("mojeek", settings, "no pages found matching")


@pytest.mark.parametrize("name", ["duckduckgo", "startpage", "google", "grokipedia"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(""), Cause.UNKNOWN_REPLY),
        (Reply(bytes(range(256)) * 20), Cause.UNKNOWN_REPLY),
        (Reply('{"error": 1}'), Cause.UNKNOWN_REPLY),
        (Reply("Oops", 500), Cause.SERVER_ERROR),
        (Reply(b"not gzip", headers=(("content-encoding", "gzip"),)), Cause.UNKNOWN_REPLY),
        (Reply("", 302, headers=(("location", "/again?q=1"),)), Cause.UNKNOWN_REPLY),
        (Reply(itertools.repeat(b"<p>more</p>" * 10_000)), Cause.REPLY_TOO_LARGE),
    ],
)
async def test_rubbish_is_a_failure_and_not_an_empty_list(web, settings, name, reply, cause):
    web.hosts["grokipedia.com"] = reply
    for engine in WEB_HOSTS:
        answer(web, engine, reply)
    assert (await failure(name, settings)).fault.cause is cause


@pytest.mark.parametrize(
    ("name", "reply", "fault"),
    [
        ("duckduckgo", Reply(BOT_WALL, 202), Fault(Cause.RATE_LIMITED, 202)),
        ("duckduckgo news", Reply("", 202), Fault(Cause.RATE_LIMITED, 202)),
        ("brave", Reply(BOT_WALL, 429), Fault(Cause.RATE_LIMITED, 429)),
        ("brave", Reply("", 202), Fault(Cause.BLOCKED, 202)),
        ("mojeek", Reply("<title>403 Forbidden</title>", 403), Fault(Cause.BLOCKED, 403)),
        ("mojeek", Reply(BOT_WALL, 403), Fault(Cause.BOT_CHECK)),
        ("yahoo", Reply(BOT_WALL, 500), Fault(Cause.BOT_CHECK)),
    ],
)
async def test_a_refusal_has_its_cause_and_its_wait(web, settings, name, reply, fault):
    answer(web, name, replace(reply, headers=(("Retry-After", "90"),)))
    error = await failure(name, settings)
    assert (error.fault, error.retry_after) == (fault, 90)


@pytest.mark.parametrize(
    "body",
    [
        '<form action="//duckduckgo.com/anomaly.js?cc=botnet"></form>',
        '<form id="captcha-form"></form>',
        '<script id="anubis_challenge" type="application/json">{}</script><p>Loading</p>',
        '<noscript><meta content="0;url=/httpservice/retry/enablejs?a=1" http-equiv="refresh">',
        "<p>Your request was flagged as being suspicious.</p>",
    ],
)
async def test_a_challenge_is_told_even_when_the_query_is_about_captchas(web, settings, body):
    answer(web, "brave", Reply(f"<html><body>{body}</body></html>"))
    assert (await failure("brave", settings, "captcha")).fault.cause is Cause.BOT_CHECK


@given(st.lists(st.sampled_from(["CAPTCHA", "unusual traffic", "not a robot", "anomaly", "x"])))
def test_an_echo_of_the_query_is_no_challenge(words):
    asked = " ".join(words)
    body = (
        f"<title>{asked} - Search</title><script>show('solve the captcha')</script>"
        f'<form action="/search?q={asked}"><input value="{asked}"></form>Nothing for {asked}.'
    )
    assert not is_challenge(body, f"https://engine.example/search?q={asked}", asked)


async def test_yahoos_regional_page_is_read(web, settings):
    web.hosts["search.yahoo.com"] = Reply(
        status=302, headers=(("location", "https://fr.search.yahoo.com/search?p=x"),)
    )
    web.hosts["fr.search.yahoo.com"] = Reply(
        '<div class="dd algo algo-sr"><div class="compTitle"><h3><a aria-label="Le <b>titre</b>"'
        ' href="https://r.search.yahoo.com/x/RU=https%3a%2f%2fa.example%2f/RK=2">'
        '<span>a.example</span>Le titre</a></h3></div><div class="compText"><p>Mots</p></div></div>'
    )
    assert await search("yahoo", settings) == [Hit("https://a.example/", "Le titre", "Mots")]


async def test_yahoos_consent_page_is_a_wall(web, settings):
    web.hosts["search.yahoo.com"] = Reply(
        status=302, headers=(("location", "https://guce.yahoo.com/consent?gcrumb=1"),)
    )
    web.hosts["guce.yahoo.com"] = Reply("<html><body>Ihre Daten</body></html>")
    assert (await failure("yahoo", settings)).fault.cause is Cause.BOT_CHECK


async def test_startpages_token_is_kept_until_a_challenge(web, settings, proxy):
    startpage = source("startpage", settings)
    for _ in range(2):
        await startpage.search(query(settings))
    answer(web, "startpage", Reply(BOT_WALL))
    for _ in range(2):
        with pytest.raises(SourceError):
            await startpage.search(query(settings))
    methods = [request.method for request in proxy.requests]
    assert methods == ["GET", "POST", "POST", "POST", "GET", "POST"]
    assert "abp" not in proxy.requests[-1].fields


async def test_startpage_is_not_searched_without_a_token(web, settings, proxy):
    web.hosts["www.startpage.com"] = Reply('<html><form id="search"></form></html>')
    assert (await failure("startpage", settings)).fault.cause is Cause.BOT_CHECK
    assert [request.method for request in proxy.requests] == ["GET"]


@pytest.mark.parametrize(("region", "country"), [("us-en", None), ("cn-zh", None), ("de-de", "de")])
async def test_bing_gets_the_language_and_only_a_harmless_country(
    web, settings, proxy, region, country
):
    publish(web, "bing", FIVE)
    await search("bing", settings, region=region)
    sent = fields(proxy.requests[-1])
    assert (sent["setlang"], sent.get("cc")) == (region[3:], country)


@pytest.mark.parametrize(("question", "language"), [("penguin", "en-US"), ("ペンギン", "ja-JP")])
async def test_engines_see_a_desktop_in_the_querys_language(settings, proxy, question, language):
    await search("duckduckgo", settings, question)
    headers = proxy.requests[-1].headers
    assert [value[:5] for value in headers.get_all("accept-language")] == [language]
    assert "Windows NT" in headers["user-agent"]


async def test_a_refusal_changes_neither_browser_nor_cookies(web, settings, proxy):
    answer(web, "brave", Reply(BOT_WALL, 403, headers=(("set-cookie", "seen=1"),)))
    brave = source("brave", settings)
    for _ in range(4):
        with pytest.raises(SourceError):
            await brave.search(query(settings))
    assert len({request.headers["user-agent"] for request in proxy.requests}) == 1
    assert "seen=1" in proxy.requests[-1].headers["cookie"]


@pytest.mark.parametrize("name", WEB_HOSTS)
async def test_no_engine_reads_an_option_as_an_exclusion(web, settings, proxy, name):
    publish(web, name, FIVE)
    await search(name, settings, "find -mtime older files", exclude_domains=("a.example",))
    assert "find mtime older files -site:a.example" in fields(proxy.requests[-1]).values()


async def test_without_a_network_the_fault_says_so_and_keeps_secrets(settings):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        proxies = {"all": f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}"}
        offline = replace(settings, proxies=proxies)
        error = await failure("duckduckgo", offline, "a certificate for my dns")
    assert (error.fault, error.fault.kind) == (Fault(Cause.NO_CONNECTION), Kind.NETWORK)
    assert error.__cause__ is None


async def test_an_unknown_authority_is_named(settings):
    error = await failure("duckduckgo", replace(settings, ca_file=None))
    assert error.fault.cause is Cause.UNTRUSTED


async def test_a_silent_engine_times_out(web, settings, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT_S", 0.2)
    answer(web, "brave", Reply(delay=600))
    assert (await failure("brave", settings)).fault.cause is Cause.TIMED_OUT


async def test_stuck_searches_are_bounded_and_do_not_hold_up_exit(web, settings, monkeypatch):
    monkeypatch.setattr(adapter, "_MOST_THREADS", 2)
    answer(web, "mojeek", Reply(delay=600))
    mojeek, before = source("mojeek", settings), set(threading.enumerate())
    for _ in range(2):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(mojeek.search(query(settings)), 0.05)
    with pytest.raises(SourceError):
        await mojeek.search(query(settings))
    started = set(threading.enumerate()) - before
    assert [thread.daemon for thread in started if "mojeek" in thread.name] == [True, True]


async def test_a_host_under_no_proxy_is_reached_directly(settings, proxy, tmp_path, monkeypatch):
    with Proxy(lambda _: Reply(serp.brave(FIVE)), tmp_path) as engine:
        monkeypatch.setattr(adapter.DRIVERS["brave"], "search_url", f"{engine.url}/search")
        for name in ("HTTP_PROXY", "ALL_PROXY", "PRIMP_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        direct = replace(settings, proxies={"all": proxy.url, "no": "127.0.0.1"})
        assert len(await search("brave", direct)) == 5
    assert proxy.requests == []
