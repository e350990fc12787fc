"""Exa's keyless MCP server. https://github.com/exa-labs/exa-mcp-server"""

from msgspec import Struct

from mcpsurfr.results import Hit
from mcpsurfr.sources.apis.calls import RESULTS, Api
from mcpsurfr.sources.hits import LONGEST_SNIPPET, Entry, hits_from
from mcpsurfr.sources.query import Query

_TOOL = "web_search_advanced_exa"
_URL = f"https://mcp.exa.ai/mcp?tools={_TOOL}"


class _Result(Struct, rename="camel"):
    url: str | None
    title: str | None = None
    highlights: list[str] | None = None
    text: str | None = None
    published_date: str | None = None


class _Reply(Struct):
    results: list[_Result]


class Exa(Api):
    async def search(self, query: Query) -> list[Hit]:
        arguments = {
            "query": query.text,
            "numResults": RESULTS,
            "category": "news" if query.filters.news else None,
            "includeDomains": query.include_hosts,
            "excludeDomains": None if query.include_hosts else query.exclude_hosts,
            "startPublishedDate": query.earliest_day,
            "userLocation": query.country.upper(),
            "moderation": True if query.safesearch == "on" else None,
            "enableHighlights": True,
            "textMaxCharacters": LONGEST_SNIPPET,  # Or it sends whole pages.
        }
        reply = await self.call_tool(_URL, _TOOL, arguments, _Reply)
        entries = (
            Entry(each.url, each.title, each.highlights or [each.text], each.published_date)
            for each in reply.results
        )
        return hits_from(entries, query)
