import gzip
import itertools
import json
import socket
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.results import Filters, Hit
from mcpsurfr.sources import Engines
from mcpsurfr.sources.catalog import ENGINES
from mcpsurfr.sources.ddgs import drivers
from mcpsurfr.sources.ddgs.challenges import is_challenge
from mcpsurfr.sources.ddgs.session import Session
from mcpsurfr.sources.query import Query
from standin import serp
from standin.proxy import Proxy, Reply
from standin.web import BOT_WALL
from tests.sources.scene import HOSTS, QUESTION, TEN, answer_with, finished, listing, page

ALL_HOSTS = HOSTS | {"bing": "www.bing.com", "yandex": "yandex.com"}


def search(name, settings, query=QUESTION):
    return Session(ENGINES[name], settings, drivers.Token()).search(
        Query.of(query, Filters(), settings)
    )


@pytest.mark.parametrize("name", ALL_HOSTS)
@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/view?id=1&q=C%2B%2B",
        "https://a.example/a+b/%E6%97%A5%2F?v=2&x=a%26b+c",
    ],
)
def test_links_and_angle_brackets_arrive_unchanged(web, settings, name, url):
    results = listing(url, title="Vec<T> &amp; co", snippet="Returns a Vec<String>.")
    web.hosts[ALL_HOSTS[name]] = page(name, results)
    assert search(name, settings).hits == (Hit(url, "Vec<T> &amp; co", "Returns a Vec<String>."),)


def test_googles_link_may_be_left_unencoded():
    link = "https://a.example/view?id=1&q=C%2B%2B"
    assert drivers.Google().target(f"/url?q={link}&sa=U") == link


def test_only_clean_web_links_are_kept(web, settings):
    web.results = listing(
        "javascript:alert(1)",
        "file:///notes.txt",
        "/search?q=more",
        "https://duckduckgo.com/y.js?ad=1",
        "https://www.bing.com/aclick?ld=1",
        "https://a.example/?utm_source=x&id=1",
        snippet="one\u202e\n two",
    )
    assert search("duckduckgo", settings).hits == (
        Hit("https://a.example/?id=1", "A title", "one two"),
    )


def test_wikipedia_keeps_its_link_and_its_words(web, settings):
    link = "https://ja.wikipedia.org/wiki/What%3F"
    web.hosts["ja.wikipedia.org"] = lambda request: Reply(
        json.dumps(
            ["", ["What?"], [""], [link]]
            if "search" in request.fields
            else {"query": {"pages": {"7": {"extract": "List<T> です"}}}}
        )
    )
    assert search("wikipedia", settings, "なに").hits == (Hit(link, "What?", "List<T> です"),)


def test_grokipedia_gives_its_one_entry(web, settings):
    entry = {"title": "_Why?_", "slug": "Why?", "snippet": "Why?\n\nA song."}
    web.hosts["grokipedia.com"] = Reply(json.dumps({"results": [entry]}))
    link = "https://grokipedia.com/page/Why%3F"
    assert search("grokipedia", settings).hits == (Hit(link, "Why?", "A song."),)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(gzip.compress(serp.brave(TEN).encode()), headers=(("content-encoding", "gzip"),)),
        Reply(serp.brave(TEN), content_type="text/html; charset=no-such"),
    ],
)
def test_a_compressed_or_mislabelled_page_is_read(web, settings, reply):
    answer_with(web, ["brave"], reply)
    assert len(search("brave", settings).hits) == 10


@pytest.mark.parametrize("name", ["duckduckgo", "startpage", "google", "wikipedia", "grokipedia"])
@pytest.mark.parametrize(
    "reply",
    [
        Reply(""),
        Reply(bytes(range(256)) * 20),
        Reply('{"error": 1}'),
        Reply("Oops", 500),
        Reply(b"not gzip", headers=(("content-encoding", "gzip"),)),
        Reply("", 302, headers=(("location", "/again"),)),
        Reply(itertools.repeat(b"<p>more</p>" * 10_000)),
    ],
)
def test_rubbish_is_a_failure_and_not_an_empty_list(web, settings, name, reply):
    for host in (*HOSTS.values(), "en.wikipedia.org", "grokipedia.com"):
        web.hosts[host] = reply
    assert search(name, settings).outcome == "failed"


@pytest.mark.parametrize(
    "body",
    [
        '<form action="//duckduckgo.com/anomaly.js?cc=botnet"></form>',
        '<form id="captcha-form"></form>',
        '<noscript><meta content="0;url=/httpservice/retry/enablejs?a=1" http-equiv="refresh">',
        "<p>Your request was flagged as being suspicious.</p>",
    ],
)
def test_a_challenge_is_blocked_even_when_the_query_is_about_captchas(web, settings, body):
    answer_with(web, ["brave"], Reply(f"<html><body>{body}</body></html>"))
    assert search("brave", settings, "captcha").outcome == "blocked"


@given(st.lists(st.sampled_from(["CAPTCHA", "unusual traffic", "not a robot", "anomaly", "x"])))
def test_an_echo_of_the_query_is_no_challenge(words):
    query = " ".join(words)
    body = (
        f"<title>{query} - Search</title><script>show('solve the captcha')</script>"
        f'<form action="/search?q={query}"><input value="{query}"></form>Nothing for {query}.'
    )
    assert not is_challenge(body, f"https://engine.example/search?q={query}", query)


def test_a_challenge_makes_startpage_fetch_a_new_token(web, settings, proxy):
    session = Session(ENGINES["startpage"], settings, drivers.Token())
    query = Query.of("q", Filters(), settings)
    answer_with(web, ["startpage"], Reply(BOT_WALL))
    session.search(query)
    session.search(query)
    assert [request.method for request in proxy.requests] == ["GET", "POST"] * 2


@pytest.mark.anyio
async def test_without_a_network_the_error_says_so_and_keeps_secrets(settings):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    engines = Engines(replace(settings, proxies={"all": f"http://me:hunter2@127.0.0.1:{port}"}))
    for _ in range(2):
        message = str((await finished(engines, "a certificate for my dns")).error())
        assert "failed (no connection" in message
        assert "duckduckgo" in message
        assert "Check the network" in message
        assert "hunter2" not in message
        assert "resting" not in message


@pytest.mark.anyio
async def test_an_unknown_authority_points_to_the_ca_setting(settings):
    race = await finished(Engines(replace(settings, ca_file=None)))
    assert "SSL_CERT_FILE" in str(race.error())


def test_a_host_under_no_proxy_is_reached_directly(settings, proxy, tmp_path, monkeypatch):
    with Proxy(lambda _: page("brave", TEN), tmp_path) as engine:
        monkeypatch.setattr(drivers.Brave, "search_url", f"{engine.url}/search")
        for name in ("HTTP_PROXY", "ALL_PROXY", "PRIMP_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        direct = replace(settings, proxies={"all": proxy.url, "no": "127.0.0.1"})
        assert len(search("brave", direct).hits) == 10
    assert proxy.requests == []
