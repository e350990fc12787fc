"""What every tool makes of junk, copies and APIs, and what it tells an API."""

import logging
import threading

import pytest

from standin import serp
from standin.apis import APIS, SEARXNG_URL
from standin.proxy import Reply
from standin.serp import ENGINES
from standin.web import BOT_WALL, framed
from tests.server.scene import (
    ANSWER,
    QUESTION,
    URL,
    article,
    engines_reply,
    error_of,
    fetches,
    json_of,
    ours,
    publish_answer,
    publish_others,
    quoted,
    search,
    searches,
    text_of,
    urls_of,
)

pytestmark = pytest.mark.anyio

KEYLESS = ["keenable", "you", "parallel", "tavily", "exa"]
SHOP, MIRROR = "https://shop0.example/", "https://mirror.example/"
JUNK = [{"url": f"https://shop{n}.example/", "title": "Shoes", "snippet": "Sale"} for n in range(7)]


@pytest.fixture(params=["search", "rag_search_ddgs", "deep_research", "passages"])
def ask(request, client):
    """The reply's text, from each kind of tool in turn."""

    async def ask(question=QUESTION):
        if request.param in ("search", "rag_search_ddgs"):
            result = await client.call_tool(request.param, {"query": question})
        else:
            arguments = {"search_terms": [question], "passages": request.param == "passages"}
            result = await client.call_tool("deep_research", arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    return ask


def after(event, reply):
    """`reply`, a moment after `event`."""
    return lambda _: event.wait(30) and Reply(reply.body, delay=0.4)


def announcing(event, reply):
    return lambda _: event.set() or reply


async def test_quick_junk_does_not_end_the_race_and_is_not_kept(ask, web, proxy):
    publish_answer(web)
    web.pages[SHOP] = Reply(framed("Shoes", article("shoes")))
    junk_sent = threading.Event()
    web.hosts["html.duckduckgo.com"] = announcing(junk_sent, Reply(serp.duckduckgo(JUNK)))
    web.hosts["search.brave.com"] = after(junk_sent, Reply(serp.brave(web.results)))
    for _ in range(2):
        text = await ask()
        assert ANSWER in text and "shop" not in text
    assert not fetches(proxy, SHOP)


async def test_junk_that_was_all_there_was_is_not_kept(ask, web):
    web.results = list(JUNK)
    web.pages[SHOP] = Reply(framed("Shoes", article("shoes")))
    engines_reply(web, Reply("", 500), ["search.brave.com", *APIS, "www.startpage.com"])
    assert "off-topic results" in await ask()
    web.results = []
    publish_answer(web)
    assert ANSWER in await ask()


async def test_a_mirror_that_comes_first_is_skipped_as_a_duplicate_of_the_original(ask, web):
    publish_answer(web)
    web.publish(MIRROR, "Emperor penguins", "", "The emperor penguin.")
    mirror_sent = threading.Event()
    web.pages[MIRROR] = announcing(mirror_sent, web.pages[URL])
    web.pages[URL] = after(mirror_sent, web.pages[URL])
    found, _, skipped = (await ask()).partition("skipped")
    assert URL in found and found.count(ANSWER) == 1 and MIRROR not in found
    assert MIRROR in skipped and "duplicate" in skipped


async def test_the_version_that_is_asked_for_leads_though_it_comes_later(ask, web):
    new, old = (f"https://docs.example/{version}/pool" for version in ("5.0", "2.0"))
    for url, size in ((new, 64), (old, 16)):
        body = f"{article('a')}<h2>Size</h2><p>The default pool size is {size}.</p>{article('b')}"
        web.publish(url, "The pool", body, "The default pool size.")
        canonical = f'<link rel="canonical" href="{new}"><title>'
        web.pages[url] = Reply(web.pages[url].body.replace("<title>", canonical))
    new_sent = threading.Event()
    web.pages[new], web.pages[old] = (
        announcing(new_sent, web.pages[new]),
        after(new_sent, web.pages[old]),
    )
    text = await ask("What is the default pool size in version 2.0?")
    first = text.partition(new)[0]
    assert old in text and "size is 16" in first and "duplicate" not in text


async def test_a_typed_site_holds_although_the_engines_ignore_it(ask, web, proxy):
    others = publish_others(web, 2)
    publish_answer(web)
    text = await ask(f"{QUESTION} site:birds.example")
    assert ANSWER in text and not any(url in text or fetches(proxy, url) for url in others)


async def test_a_reply_names_the_api_that_it_used(ask, web):
    publish_answer(web)
    assert "via" not in await ask("How deep can an emperor penguin go?")
    engines_reply(web, Reply("Slow down", 429), ENGINES)
    assert "keenable" in (await ask()).partition("via")[2]


async def test_no_engine_takes_an_option_for_an_exclusion(connect, web, proxy):
    engines_reply(web, Reply("Slow down", 429))
    async with connect(searxng_url=SEARXNG_URL, brave_api_key="key") as client:
        await error_of(client, "search", query="find -mtime older files")
    reading_operators = [*ENGINES, "searxng.example", "api.search.brave.com", "en.wikipedia.org"]
    sent = {r.host: str(r.fields) for r in searches(proxy) if r.host in reading_operators}
    assert len(sent) == 7 and all("find mtime older files" in each for each in sent.values())


async def test_each_call_cites_the_fragment_that_it_was_given(client, web, proxy):
    publish_answer(web)
    for url in (f"{URL}#a", URL, f"{URL}#/a", f"{URL}#/b"):
        assert url in (await text_of(client, "read_url", url=url, query=QUESTION)).split()
    assert (await search(client)).splitlines()[1] == URL
    assert urls_of(await json_of(client, "rag_search_ddgs", query=QUESTION)) == [URL]


@pytest.mark.parametrize("backend", KEYLESS)
async def test_an_api_gets_no_keyword_address_or_text_of_a_page(client, web, proxy, backend):
    publish_answer(web)
    await text_of(client, "read_url", url=URL, query="fathoms")
    assert ANSWER in await search(client, backend=backend, keywords=["fathoms"])
    await search(client, "How long do they dive?", backend=backend, keywords=["fathoms"])
    sent = [f"{r.url} {r.headers} {r.body}" for r in proxy.requests if r.host in APIS]
    assert len(sent) == 2
    assert not any(word in each for each in sent for word in ("fathoms", "birds.", "535 m"))


async def test_an_apis_excerpt_stands_in_for_a_page_that_cannot_be_read(client, web):
    excerpt = f"{'The colony gathers on the sea ice in the autumn. ' * 12}{ANSWER}"
    web.publish(URL, "Emperor penguins", "", excerpt)
    web.pages[URL] = Reply(BOT_WALL)
    text = await search(client, backend="keenable")
    assert ANSWER in quoted(text.partition("(search snippet)")[2]) and URL in ours(text, "skipped")
    reply = await json_of(client, "deep_research", search_terms=[QUESTION], backends=["keenable"])
    assert not reply["content"] and reply["skipped"][0]["snippet"] == excerpt


@pytest.mark.parametrize("status", [200, 401, 500])
async def test_a_key_is_in_no_reply_or_log_even_if_the_api_echoes_it(
    connect, web, caplog, state_file, status
):
    caplog.set_level(logging.DEBUG)
    publish_answer(web)
    for host in APIS:
        web.hosts[host] = lambda request: Reply(f'{{"error": "hunter2 {request.url}"}}', status)
    searxng = SEARXNG_URL.replace("//", "//ann:hunter2@")
    keys = {"searxng_url": searxng, "brave_api_key": "hunter2", "tavily_api_key": "hunter2"}
    async with connect(**keys) as client:
        answer = await search(client)
        engines_reply(web, Reply("Slow down", 429), ENGINES)
        error = await error_of(client, "search", query="Do penguins sleep?", backend="tavily")
    assert ANSWER in answer and "brave-api" in answer and "searxng" in error
    assert "hunter2" not in answer + error + caplog.text + state_file.read_text(encoding="utf-8")


async def test_auto_asks_each_source_once_however_many_backends_it_stands_in_for(
    client, web, proxy
):
    publish_answer(web)
    engines_reply(web, Reply("Slow down", 429), ["www.google.com", "www.mojeek.com"])
    backends = ["google", "mojeek", "duckduckgo"]
    reply = await json_of(client, "deep_research", search_terms=[QUESTION], backends=backends)
    hosts = [request.host for request in searches(proxy)]
    assert urls_of(reply) == [URL] and len(hosts) == len(set(hosts)) == 4
