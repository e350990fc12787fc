"""Keenable's keyless search. https://github.com/keenableai/keenable-sdk"""

from msgspec import Struct

from mcpsurfr import urls
from mcpsurfr.results import Hit
from mcpsurfr.sources.apis.calls import RESULTS, Api
from mcpsurfr.sources.hits import LONGEST_SNIPPET, Entry, hits_from
from mcpsurfr.sources.query import Query

_URL = "https://api.keenable.ai/v1/search/public"


class _Result(Struct):
    url: str | None
    title: str | None = None
    snippet: str | None = None
    published_at: str | int | None = None


class _Reply(Struct):
    results: list[_Result]


class Keenable(Api):
    def headers(self) -> dict[str, str]:
        return {"X-Keenable-Title": "mcpsurfr"}

    async def search(self, query: Query) -> list[Hit]:
        hosts = query.include_hosts
        fields = {
            "query": query.text,
            "max_results": RESULTS,
            "snippet_max_length": LONGEST_SNIPPET,
            "site": hosts[0] if len(hosts) == 1 else None,
            "exclude_domains": query.exclude_hosts,
            "published_after": query.earliest_day,
            # It refuses to moderate a query that is a URL, so moderate safe search is not sent.
            "moderation": "strict" if query.safesearch == "on" else None,
            "disable_cards": True,  # Entries that Keenable writes itself.
        }
        reply = await self.post(_URL, fields, _Reply)
        entries = (
            Entry(each.url, each.title, [each.snippet], each.published_at)
            for each in reply.results
            if not _is_card(each, query)
        )
        return hits_from(entries, query)


def _is_card(result: _Result, query: Query) -> bool:
    """Should one come all the same. Its own site is listed for those who ask about it."""
    own = urls.within(result.url or "", ["keenable.ai"])
    return own and "keenable" not in query.with_operators().lower()
