"""Parallel's keyless MCP server. It takes no filters."""

import uuid
from functools import cached_property

from msgspec import Struct

from mcpsurfr.results import Hit
from mcpsurfr.sources.apis.calls import Api
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

_URL = "https://search.parallel.ai/mcp"
_LONGEST_SEARCH_QUERY = 200


class _Result(Struct):
    url: str | None
    title: str | None = None
    excerpts: list[str] | None = None
    publish_date: str | None = None


class _Reply(Struct):
    results: list[_Result]


class Parallel(Api):
    @cached_property
    def _session_id(self) -> str:
        """Its limit counts by this, so it never changes, even after a refusal."""
        return uuid.uuid4().hex

    async def search(self, query: Query) -> list[Hit]:
        arguments = {
            "objective": query.text,
            "search_queries": [query.literal_text[:_LONGEST_SEARCH_QUERY]],
            "session_id": self._session_id,
        }
        reply = await self.call_tool(_URL, "web_search", arguments, _Reply)
        entries = (
            Entry(each.url, each.title, each.excerpts or [], each.publish_date)
            for each in reply.results
        )
        return hits_from(entries, query)
