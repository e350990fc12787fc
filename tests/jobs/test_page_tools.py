"""The tools that return whole pages as JSON."""

import json

import pytest

from standin.proxy import Reply
from standin.web import BOT_WALL, framed, query_of
from tests.server.scene import (
    ANSWER,
    HANG,
    JA_ANSWER,
    JA_QUESTION,
    QUESTION,
    URL,
    article,
    engines_reply,
    error_of,
    fetches,
    json_of,
    paragraphs,
    publish_answer,
    publish_japanese,
    publish_others,
    searches,
    tokens,
    urls_of,
)

pytestmark = pytest.mark.anyio

PAGE_KEYS = {"content", "skipped", "warnings"}
RESEARCH_KEYS = PAGE_KEYS | {"search_terms", "backends", "search_summary", "total_unique_results"}
CALLS = {
    "rag_search_ddgs": ({"query": QUESTION}, PAGE_KEYS),
    "rag_search_google": ({"query": QUESTION}, PAGE_KEYS),
    "deep_research": ({"search_terms": [QUESTION]}, RESEARCH_KEYS),
    "deep_research_ddgs": ({"search_terms": [QUESTION]}, RESEARCH_KEYS),
    "deep_research_google": ({"search_terms": [QUESTION]}, RESEARCH_KEYS),
}


def size(reply):
    return len(json.dumps(reply, ensure_ascii=False))


def by_term(web, *terms):
    """Each term finds a page of its own, and one that they share."""
    publish_answer(web)
    for term in terms:
        web.publish(f"https://{term}.example/", term, f"<p>On {term}.</p>{article(term)}", term)
    shared, *own = web.results
    web.results = lambda query: [*(r for r in own if r["title"] in query), shared]


@pytest.mark.parametrize("tool", CALLS)
async def test_each_tool_returns_its_keys_from_its_engine(client, web, proxy, tool):
    arguments, keys = CALLS[tool]
    publish_others(web, 2)
    publish_answer(web)
    reply = await json_of(client, tool, **arguments)
    assert reply.keys() == keys and len(reply["content"]) == 3
    first = reply["content"][0]
    assert first.pop("found_by", None) == ([QUESTION] if "research" in tool else None)
    assert first | {"text": ""} == {
        "type": "text",
        "text": "",
        "url": URL,
        "title": "Emperor penguins",
    }
    assert f"## Diving\n\n{ANSWER}" in first["text"] and "cookies" not in first["text"]
    assert reply["skipped"] == reply["warnings"] == []
    assert (searches(proxy)[0].host == "www.google.com") == tool.endswith("google")

    bare = await json_of(client, tool, **arguments, include_urls=False)
    assert bare["content"] and not any("url" in entry for entry in bare["content"])


@pytest.mark.parametrize("tool", ["rag_search_google", "deep_research_google"])
async def test_auto_answers_for_google_with_a_warning(client, web, tool):
    publish_answer(web)
    engines_reply(web, Reply("Slow down", 429), ["www.google.com"])
    reply = await json_of(client, tool, **CALLS[tool][0])
    assert urls_of(reply) == [URL] and "google" in str(reply["warnings"])


async def test_only_the_best_of_num_results_are_fetched(client, web, proxy):
    others = publish_others(web, 6)
    publish_answer(web)
    assert urls_of(await json_of(client, "rag_search_ddgs", query=QUESTION, top_k=1)) == [URL]
    assert sum(fetches(proxy, url) for url in others) < 4
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION, num_results=2)
    assert sorted(urls_of(reply)) == others[:2]


@pytest.mark.parametrize("failure", [Reply(BOT_WALL), Reply("Broken", 500), HANG])
async def test_a_page_that_fails_is_replaced_by_the_next_best(client, web, hasty, failure):
    publish_answer(web)
    publish_others(web, 4)
    web.pages[URL] = failure
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION, top_k=3)
    assert len(reply["content"]) == 3
    skipped = reply["skipped"][0]
    assert skipped.keys() == {"url", "reason", "snippet"} and skipped["reason"]
    assert (skipped["url"], skipped["snippet"]) == (URL, "All about the emperor penguin.")


async def test_a_copy_is_replaced_by_the_next_best(client, web):
    publish_answer(web)
    web.publish("https://mirror.example/", "Emperor penguins", "", "The emperor penguin.")
    web.pages["https://mirror.example/"] = web.pages[URL]
    publish_others(web, 2)
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION, top_k=3)
    assert len(reply["content"]) == 3 and str(reply).count(ANSWER) == 1


async def test_a_long_page_gets_what_short_ones_leave_and_keeps_what_bears(connect, web):
    publish_answer(web, length=150)
    publish_others(web, 2, length=2)
    async with connect(max_chars=10_000) as client:
        reply = await json_of(client, "rag_search_ddgs", query=QUESTION)
    long, *short = reply["content"]
    assert 9_000 < size(reply) <= 10_000
    assert long["truncated"] is True and not any("truncated" in page for page in short)
    assert ANSWER in long["text"]
    whole = [*paragraphs("a", 150), ANSWER, *paragraphs("b", 150)]
    kept = [block for block in long["text"].split("\n\n") if block[0] not in "#["]
    assert kept == [block for block in whole if block in kept]


async def test_japanese_pages_that_fill_the_budget_stay_under_25_000_tokens(client, web):
    publish_japanese(web, 100)
    publish_others(web, 4, 200, japanese=True)
    for tool, arguments in [
        ("rag_search_ddgs", {"query": JA_QUESTION}),
        ("deep_research", {"search_terms": [JA_QUESTION]}),
        ("read_url", {"url": web.results[0]["url"]}),
    ]:
        text = (await client.call_tool(tool, arguments)).content[0].text
        assert JA_ANSWER in text
        assert 5_000 < tokens(text) < 25_000


@pytest.mark.parametrize(("max_chars", "length"), [(2_000, 20), (2_000, 60), (40_000, 1_990)])
async def test_research_fits_the_budget_whatever_its_terms(connect, web, max_chars, length):
    publish_others(web, 2, 60)
    terms = [f"station diary {n} {'long ' * 400}"[:length].strip() for n in range(10)]
    async with connect(max_chars=max_chars) as client:
        reply = await json_of(client, "deep_research", search_terms=terms)
    assert size(reply) <= max_chars and reply["content"]


async def test_research_merges_its_terms_and_backends(client, web, proxy):
    by_term(web, "krill", "squid")
    asked = {"search_terms": ["krill", "squid"], "backends": ["duckduckgo", "mojeek"]}
    reply = await json_of(client, "deep_research", **asked)
    assert reply | asked == reply
    assert reply["search_summary"] == {
        t: {"duckduckgo": 2, "mojeek": 2} for t in ("krill", "squid")
    }
    assert urls_of(reply) == ["https://krill.example/", "https://squid.example/", URL]
    assert reply["total_unique_results"] == 3 and fetches(proxy, URL) == 1


async def test_research_with_passages_gives_each_term_its_best(client, web):
    food = "Emperor penguins eat silverfish, krill and squid."
    publish_answer(web, f"{article('c', 60)}<h2>Diet</h2><p>{food}</p>", length=60)
    terms = [QUESTION, "What do emperor penguins eat?"]
    reply = await json_of(client, "deep_research", search_terms=terms, passages=True)
    [page] = reply["content"]
    assert reply.keys() == RESEARCH_KEYS and page["url"] == URL
    assert page["text"].count(ANSWER) == page["text"].count(food) == 1
    assert tokens(page["text"]) < 1_600


async def test_a_term_that_fails_is_a_warning_and_all_failing_an_error(client, web, proxy):
    by_term(web, "krill")
    proxy.site = lambda request: Reply("", 500) if "whales" in query_of(request) else web(request)
    terms = ["where is krill found?", "where are whales found?"]
    reply = await json_of(client, "deep_research", search_terms=terms)
    assert "https://krill.example/" in urls_of(reply) and "whales" in str(reply["warnings"])
    assert "engine" in await error_of(client, "deep_research", search_terms=["do whales sing?"])


async def test_no_results_is_said_and_is_no_error(client):
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION)
    assert reply["content"] == [] and "no results" in str(reply["warnings"]).lower()


@pytest.mark.parametrize(("backend", "host"), [("bing", "www.bing.com"), ("yandex", "yandex.com")])
async def test_the_backends_of_mcp_local_rag_are_still_asked(client, web, proxy, backend, host):
    publish_answer(web)
    reply = await json_of(client, "deep_research", search_terms=[QUESTION], backends=[backend])
    assert urls_of(reply) == [URL] and proxy.requests[0].host == host


async def test_a_pages_date_is_given(client, web):
    web.publish(URL, "Emperor penguins", "")
    dated = '<meta property="article:published_time" content="2024-03-09"><title>'
    web.pages[URL] = Reply(framed("Emperor penguins", article("a")).replace("<title>", dated))
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION)
    assert reply["content"][0]["date"] == "2024-03-09"
