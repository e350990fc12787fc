"""A weak match offers whole pages: in the reply, or on request in a dialog of either era."""

import re
from functools import partial

import pytest
from mcp import types

from mcpsurfr import cache
from mcpsurfr.server import app
from tests.server.scene import (
    ACCEPT,
    ANSWER,
    ERAS,
    UNANSWERED,
    URL,
    User,
    fetches,
    json_of,
    ours,
    publish_answer,
    quoted,
    search,
    searches,
    urls_of,
)

pytestmark = pytest.mark.anyio
both_eras = pytest.mark.parametrize("era", ERAS)


@pytest.fixture(autouse=True)
def page(web):
    publish_answer(web)


@pytest.fixture
def asking(connect):
    return partial(connect, ask=True)


def assert_weak_passages(text):
    assert quoted(text) and "weak" in ours(text) and "read_url" in ours(text)


@both_eras
async def test_accepting_gives_whole_pages_without_searching_again(asking, proxy, era):
    user = User(ACCEPT)
    async with asking({"mode": era, "elicitation_callback": user}) as client:
        reply = await json_of(client, "search", query=UNANSWERED, backend="mojeek")
    assert urls_of(reply) == [URL] and ANSWER in reply["content"][0]["text"]
    assert len(user.asked) == len(searches(proxy)) == fetches(proxy, URL) == 1


@both_eras
@pytest.mark.parametrize(
    "answer",
    [
        types.ElicitResult(action="decline"),
        types.ElicitResult(action="cancel"),
        types.ElicitResult(action="accept", content={"full_pages": False}),
    ],
    ids=["decline", "cancel", "unticked"],
)
async def test_saying_no_gives_the_passages_and_what_to_call_next(asking, proxy, era, answer):
    user = User(answer)
    async with asking({"mode": era, "elicitation_callback": user}) as client:
        assert_weak_passages(await search(client, UNANSWERED, backend="mojeek"))
    assert len(user.asked) == len(searches(proxy)) == 1


@both_eras
async def test_a_client_that_cannot_ask_gets_the_passages(asking, era):
    user, links_only = User(ACCEPT), types.ElicitationCapability(url={})
    for options in ({}, {"elicitation_callback": user, "elicitation_capabilities": links_only}):
        async with asking({"mode": era, **options}) as client:
            assert_weak_passages(await search(client, UNANSWERED))
    assert not user.asked


@both_eras
async def test_a_good_match_or_no_result_asks_nothing(asking, web, era):
    user = User(ACCEPT)
    async with asking({"mode": era, "elicitation_callback": user}) as client:
        assert "weak" not in ours(await search(client))
        web.results = []
        await search(client, UNANSWERED)
    assert not user.asked


@pytest.mark.parametrize("answer", [None, types.ErrorData(code=-32603, message="No window")])
async def test_silence_or_a_failure_to_ask_gives_the_passages(asking, monkeypatch, answer):
    user = User(answer)
    async with asking({"mode": "legacy", "elicitation_callback": user}) as client:
        await search(client)
        monkeypatch.setattr(app, "_ASK_UNTIL_S", 1.0)
        for _ in range(2):
            assert_weak_passages(await search(client, UNANSWERED))
    assert user.asked


async def test_an_answer_that_comes_after_the_search_is_forgotten_still_holds(asking, monkeypatch):
    monkeypatch.setattr(cache, "LIFETIME_S", 0)
    async with asking({"mode": ERAS[1], "elicitation_callback": User(ACCEPT)}) as client:
        assert urls_of(await json_of(client, "search", query=UNANSWERED)) == [URL]


@both_eras
async def test_by_default_a_client_that_could_ask_is_not_made_to(connect, era):
    user = User(None)
    async with connect({"mode": era, "elicitation_callback": user}) as client:
        assert_weak_passages(await search(client, UNANSWERED))
    assert not user.asked


@pytest.mark.parametrize(
    ("arguments", "tool", "follow_up"),
    [
        ({}, "rag_search_ddgs", {"query": UNANSWERED}),
        ({"keywords": ["Puccini"]}, "rag_search_ddgs", {"query": UNANSWERED}),
        (
            {"backend": "mojeek", "exclude_domains": ["a.example"]},
            "deep_research",
            {"search_terms": UNANSWERED, "backends": "mojeek", "exclude_domains": ["a.example"]},
        ),
    ],
)
async def test_the_replys_offer_names_a_call_that_does_not_search_again(
    client, proxy, arguments, tool, follow_up
):
    offer = ours(await search(client, UNANSWERED, **arguments), "warnings")
    assert re.search(r"for whole pages.*call (\w+)", offer)[1] == tool
    made = len(proxy.requests)
    assert urls_of(await json_of(client, tool, **follow_up)) == [URL]
    assert len(proxy.requests) == made
