"""Tavily, keyless or with the user's key.

https://docs.tavily.com/documentation/api-reference/endpoint/search
"""

from typing import ClassVar

from msgspec import Struct

from mcpsurfr.faults import Cause
from mcpsurfr.results import Hit
from mcpsurfr.sources.apis.calls import RESULTS, Api
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

_URL = "https://api.tavily.com/search"
# It takes a country by name.
COUNTRY_NAMES = {
    "ar": "argentina", "at": "austria", "au": "australia", "be": "belgium", "br": "brazil",
    "ca": "canada", "ch": "switzerland", "cl": "chile", "cn": "china", "de": "germany",
    "dk": "denmark", "es": "spain", "fi": "finland", "fr": "france", "gb": "united kingdom",
    "id": "indonesia", "in": "india", "it": "italy", "jp": "japan", "kr": "south korea",
    "mx": "mexico", "my": "malaysia", "nl": "netherlands", "no": "norway", "nz": "new zealand",
    "ph": "philippines", "pl": "poland", "pt": "portugal", "ru": "russia", "sa": "saudi arabia",
    "se": "sweden", "tr": "turkey", "tw": "taiwan", "us": "united states", "za": "south africa",
}  # fmt: skip


class _Result(Struct):
    url: str | None
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(Struct):
    results: list[_Result]


class Tavily(Api):
    statuses: ClassVar = {432: Cause.RATE_LIMITED, 433: Cause.RATE_LIMITED}

    def headers(self) -> dict[str, str]:
        return {"X-Tavily-Access-Mode": "keyless"}

    async def search(self, query: Query) -> list[Hit]:
        news = query.filters.news
        fields = {
            "query": query.text,
            "max_results": RESULTS,
            "topic": "news" if news else "general",
            "time_range": query.filters.recency,
            "include_domains": query.include_hosts,
            "exclude_domains": query.exclude_hosts,
            "country": None if news else COUNTRY_NAMES.get(query.country),
        }
        reply = await self.post(_URL, fields, _Reply)
        entries = (
            Entry(each.url, each.title, (each.content or "").split(" [...] "), each.published_date)
            for each in reply.results
        )
        return hits_from(entries, query)


class TavilyWithKey(Tavily):
    statuses: ClassVar = Tavily.statuses | {401: Cause.KEY_REFUSED}

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.settings.tavily_api_key}"}
