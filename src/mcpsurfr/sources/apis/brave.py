"""Brave's API, with the user's key."""

import html
from typing import Literal

from msgspec import Struct

from mcpsurfr.faults import Cause
from mcpsurfr.net.messages import Response
from mcpsurfr.results import Hit
from mcpsurfr.sources.apis import markets
from mcpsurfr.sources.apis.calls import RESULTS, Api
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

_URL = "https://api.search.brave.com/res/v1/{}/search"
_LONGEST_QUERY = 400
_MOST_WORDS = 50


class _Result(Struct):
    url: str | None
    title: str | None = None
    description: str | None = None
    extra_snippets: list[str] | None = None
    page_age: str | None = None


class _Section(Struct):
    results: list[_Result]


class _WebReply(Struct):
    type: Literal["search"]
    web: _Section | None = None  # Absent when there are no results.


class Brave(Api):
    def cause_of(self, response: Response) -> Cause | None:
        # Its status for a wrong key is 422, as for a wrong field.
        return Cause.KEY_REFUSED if b"SUBSCRIPTION_TOKEN_INVALID" in response.body else None

    def headers(self) -> dict[str, str]:
        return {"X-Subscription-Token": self.settings.brave_api_key or ""}

    async def search(self, query: Query) -> list[Hit]:
        recency, language = query.filters.recency, markets.language(query)
        words = query.with_operators(longest=_LONGEST_QUERY).split()
        if len(words) > _MOST_WORDS:
            words = query.literal_text[:_LONGEST_QUERY].split()[:_MOST_WORDS]
        fields = {
            "q": " ".join(words),
            "count": RESULTS,
            "country": query.country.upper() if self.backend.covers(query.country) else "ALL",
            "search_lang": "jp" if language == "ja" else language,
            "safesearch": "strict" if query.safesearch == "on" else query.safesearch,
            "freshness": f"p{recency[0]}" if recency else None,
        }
        if query.filters.news:
            news = await self.get(_URL.format("news"), fields, _Section)
            return hits_from((_entry(each, each.page_age) for each in news.results), query)
        reply = await self.get(
            _URL.format("web"), fields | {"text_decorations": "false"}, _WebReply
        )
        # Outside news, `page_age` may be the day of the last change.
        results = reply.web.results if reply.web else []
        return hits_from((_entry(each, None) for each in results), query)


def _entry(result: _Result, published: str | None) -> Entry:
    excerpts = [result.description or "", *(result.extra_snippets or [])]
    title = html.unescape(result.title or "")
    return Entry(result.url, title, [html.unescape(each) for each in excerpts], published)
