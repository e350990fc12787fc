"""You.com's keyless MCP server."""

from msgspec import Struct

from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.results import Hit
from mcpsurfr.sources.apis import markets
from mcpsurfr.sources.apis.calls import RESULTS, Api
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

_URL = "https://api.you.com/mcp?profile=free"


class _Result(Struct):
    url: str | None
    title: str | None = None
    description: str | None = None
    snippets: list[str] | None = None
    page_age: str | None = None


class _Sections(Struct):
    web: list[_Result] | None = None
    news: list[_Result] | None = None


class _Reply(Struct):
    results: _Sections


class You(Api):
    async def search(self, query: Query) -> list[Hit]:
        arguments = {
            "query": query.literal_text,
            "count": RESULTS,
            "extraction": "none",
            "freshness": query.filters.recency,
            "safesearch": "strict" if query.safesearch == "on" else query.safesearch,
            # It refuses both kinds of domain together.
            "exclude_domains": None if query.include_hosts else query.exclude_hosts,
        }
        meta = {
            "country": query.country.upper() if self.backend.covers(query.country) else None,
            "language": markets.language(query).upper(),
            "include_domains": query.include_hosts,
        }
        reply = await self.call_tool(
            _URL, "you-search", arguments, _Reply, {"com.you.com/search": meta}
        )
        web, news = reply.results.web, reply.results.news
        if web is None and news is None:
            raise SourceError(Cause.UNKNOWN_REPLY)
        entries = [_entry(each, each.page_age) for each in news or []]
        if not query.filters.news:
            # Outside news, `page_age` may be the day of the crawl.
            entries = [_entry(each, None) for each in web or []] + entries
        return hits_from(entries, query)


def _entry(result: _Result, published: str | None) -> Entry:
    return Entry(
        result.url, result.title, [result.description, *(result.snippets or [])], published
    )
