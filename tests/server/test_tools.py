"""What a model sees of the tools."""

import json
import os
from pathlib import Path

import pytest
from mcp import MCPError

from mcpsurfr.settings import TOOLS
from tests.server.scene import (
    ANSWER,
    ERAS,
    QUESTION,
    URL,
    error_of,
    json_of,
    ours,
    publish_answer,
    search,
    tokens,
    urls_of,
)

pytestmark = pytest.mark.anyio

SNAPSHOT = Path(__file__).with_name("tools.json")


async def listed(client):
    return [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
        for tool in (await client.list_tools()).tools
    ]


@pytest.mark.parametrize("era", ERAS)
async def test_the_tools_are_as_in_the_snapshot(connect, era):
    """After a change that is meant, run this with UPDATE_SNAPSHOTS=1."""
    async with connect({"mode": era}) as client:
        tools = await listed(client)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(json.dumps(tools, indent=2) + "\n", encoding="utf-8")
    assert tools == json.loads(SNAPSHOT.read_text(encoding="utf-8"))


async def test_the_seven_tools_are_read_only_and_cost_at_most_1_500_tokens(client):
    tools = await listed(client)
    assert [tool["name"] for tool in tools] == list(TOOLS)
    assert tokens(json.dumps(tools)) <= 1_500
    assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)


async def test_the_schemas_keep_to_the_dialect_that_every_client_takes(client):
    for tool in await listed(client):
        assert tool["inputSchema"].keys() == {"type", "properties", "required"}
        for field in tool["inputSchema"]["properties"].values():
            assert field.keys() <= {"type", "items", "enum", "description", "default"}
            assert field["type"] in ("string", "integer", "boolean", "array")
            assert field.get("items") == ({"type": "string"} if field["type"] == "array" else None)


async def test_the_descriptions_alone_lead_to_search_with_keywords(client):
    first, *others = await listed(client)
    assert first["name"] == "search" and "keywords" in first["description"]
    assert first["inputSchema"]["properties"]["keywords"]["description"]
    assert all("search" in tool["description"] for tool in others)


async def test_a_setting_narrows_the_list(connect):
    async with connect(tools=("search", "read_url")) as client:
        assert [tool["name"] for tool in await listed(client)] == ["search", "read_url"]
        with pytest.raises(MCPError, match="search, read_url"):
            await client.call_tool("deep_research", {"search_terms": ["krill"]})


@pytest.mark.parametrize(
    ("changes", "offered", "left_out"),
    [
        ({}, {"duckduckgo", "google", "keenable", "tavily"}, {"searxng", "brave-api"}),
        ({"searxng_url": "http://searxng.example"}, {"searxng", "yahoo"}, {"brave-api"}),
        ({"backends": ("yahoo", "brave")}, {"brave", "yahoo"}, {"google", "keenable"}),
    ],
)
async def test_the_backends_on_offer_are_those_that_may_be_asked(
    connect, changes, offered, left_out
):
    async with connect(**changes) as client:
        names = (await listed(client))[0]["inputSchema"]["properties"]["backend"]["enum"]
    assert names[0] == "auto" and offered <= set(names) and left_out.isdisjoint(names)
    assert all(" " not in name for name in names)


async def test_arguments_are_understood_as_models_send_them(client, web):
    publish_answer(web)
    loose = {"keywords": '["depth","metres"]', "max_tokens": "300", "backend": "Google"}
    text = await search(client, **loose, region="", recency=None, news="False")
    assert ANSWER in text and tokens(text) <= 300 and not ours(text, "warnings")
    reply = await json_of(client, "deep_research", search_terms=QUESTION, backends="Google")
    assert urls_of(reply) == [URL] and reply["backends"] == ["google"]


async def test_an_argument_that_the_tool_lacks_is_named_in_the_reply(client, web):
    publish_answer(web)
    assert "timelimit" in ours(await search(client, timelimit="d"), "warnings")
    unknown = {"recency": "day", "top-k": 2, "backend": "google"}
    reply = await json_of(client, "rag_search_ddgs", query=QUESTION, **unknown)
    assert all(name in str(reply["warnings"]) for name in unknown)


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("search", {}, ["query", "empty"]),
        ("search", {"query": " \u200b"}, ["query", "empty"]),
        ("search", {"query": "a", "backend": "altavista"}, ["altavista", "auto", "yahoo"]),
        ("search", {"query": "a" * 2_001}, ["query", "2,000"]),
        ("search", {"query": "a", "keywords": list("abcdefghijklmnopqrstu")}, ["keywords", "20"]),
        ("deep_research", {"search_terms": list("abcdefghijk")}, ["search_terms", "10"]),
        ("rag_search_ddgs", {"query": "a", "num_results": 51}, ["num_results", "50"]),
        ("read_url", {"url": "ftp://birds.example/"}, ["url", "http"]),
    ],
)
async def test_bad_arguments_are_refused_before_any_request(client, proxy, tool, arguments, words):
    error = await error_of(client, tool, **arguments)
    assert all(word in error for word in words) and len(error) < 300
    assert not proxy.requests


async def test_an_unforeseen_failure_is_an_error_result_that_logs_no_query(
    client, web, monkeypatch, caplog
):
    async def fail(_, question, *__):
        raise KeyError(question.text)

    publish_answer(web)
    monkeypatch.setattr("mcpsurfr.jobs.pages.best_pages", fail)
    assert "KeyError" in await error_of(client, "rag_search_ddgs", query=QUESTION)
    assert "KeyError" in caplog.text and "penguins" not in caplog.text
    assert ANSWER in await search(client)
