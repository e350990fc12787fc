"""Replies of the search APIs, in the shapes that each documents."""

import json
from collections.abc import Callable
from html import escape
from urllib.parse import unquote

from standin.proxy import Reply, Request
from standin.serp import Results


def json_reply(value: object, status: int = 200) -> Reply:
    return Reply(json.dumps(value), status, "application/json")


def event_stream(*messages: object) -> Reply:
    events = "".join(f"event: message\r\ndata: {json.dumps(each)}\r\n\r\n" for each in messages)
    return Reply(events, content_type="text/event-stream")


def tool_result(text: str, **more: object) -> dict[str, object]:
    result = {"content": [{"type": "text", "text": text}], **more}
    return {"jsonrpc": "2.0", "id": 1, "result": result}


def arguments_of(request: Request) -> dict:
    """What a JSON body asks for: its fields, or the arguments of its tool call."""
    if request.headers.get("content-type") != "application/json":
        return {}
    body = json.loads(request.body)
    return body.get("params", {}).get("arguments", body)


def _items(results: Results, text: str, date: str, *, in_list: bool = False) -> list[dict]:
    """With the API's own names for the snippet and the date."""
    return [
        {
            "url": each["url"],
            "title": each["title"],
            text: [each["snippet"]] if in_list else each["snippet"],
            date: each.get("date"),
        }
        for each in results
    ]


def keenable(results: Results, request: Request) -> Reply:
    if "x-keenable-title" not in request.headers:
        return json_reply({"error": "missing title"}, 400)
    crawled = {"description": "", "acquired_at": "2026-01-02T03:04:05Z"}
    return json_reply(
        {"results": [i | crawled for i in _items(results, "snippet", "published_at")]}
    )


def tavily(results: Results, request: Request) -> Reply:
    if not (request.headers["x-tavily-access-mode"] or request.headers["authorization"]):
        return json_reply({"detail": {"error": "unauthorized"}}, 401)
    return json_reply({"results": _items(results, "content", "published_date")})


def you(results: Results, request: Request) -> Reply:
    """Results with a date are its news."""
    items = _items(results, "description", "page_age")
    crawled = {"page_age": "2026-01-02T03:04:05"}
    sections = {
        "web": [item | crawled for item in items if not item["page_age"]],
        "news": [item for item in items if item["page_age"]],
    }
    data = {"results": sections}
    notice = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info"}}
    return event_stream(notice, tool_result(json.dumps(data), structuredContent=data))


def parallel(results: Results, request: Request) -> Reply:
    items = _items(results, "excerpts", "publish_date", in_list=True)
    return json_reply(tool_result(json.dumps({"results": items})))


def exa(results: Results, request: Request) -> Reply:
    items = _items(results, "highlights", "publishedDate", in_list=True)
    return event_stream(tool_result(json.dumps({"results": items})))


def searxng(results: Results, request: Request) -> Reply:
    items = _items(results, "content", "publishedDate")
    return json_reply({"results": items, "unresponsive_engines": []})


def brave(results: Results, request: Request) -> Reply:
    if "x-subscription-token" not in request.headers:
        return json_reply({"type": "ErrorResponse"}, 422)
    escaped = [r | {"title": escape(r["title"]), "snippet": escape(r["snippet"])} for r in results]
    section = {"results": _items(escaped, "description", "page_age")}
    if "/news/" in request.url:
        return json_reply({"type": "news"} | section)
    return json_reply({"type": "search", "web": section} if results else {"type": "search"})


def wikipedia(results: Results, request: Request) -> Reply:
    """Lists those of the results that are articles of the edition asked."""
    articles = f"https://{request.host}/wiki/"
    items = [
        {
            "title": unquote(each["url"].removeprefix(articles)).replace("_", " "),
            "snippet": f'<span class="searchmatch">{escape(each["snippet"])}</span>',
        }
        for each in results
        if each["url"].startswith(articles)
    ]
    return json_reply({"query": {"search": items}})


SEARXNG_URL = "https://searxng.example"

# By host. Wikipedia has one for each language, and is told by its request.
APIS: dict[str, Callable[[Results, Request], Reply]] = {
    "api.keenable.ai": keenable,
    "api.you.com": you,
    "search.parallel.ai": parallel,
    "api.tavily.com": tavily,
    "mcp.exa.ai": exa,
    "api.search.brave.com": brave,
    "searxng.example": searxng,
}
