"""The user's own SearXNG. https://docs.searxng.org/dev/search_api.html"""

import re
from base64 import b64encode
from typing import ClassVar
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.results import Hit
from mcpsurfr.sources.apis.calls import Api
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

_SAFESEARCH = {"off": 0, "moderate": 1, "on": 2}
# It would take `:is` for a choice of language, and `<3` for a time limit.
_COMMAND = re.compile(r'"[^"]*"|(?<!\S)([:<][^\s"]+)')


class _Result(Struct, rename="camel"):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(Struct):
    results: list[_Result]
    unresponsive_engines: list[object] = []


class Searxng(Api):
    statuses: ClassVar = {401: Cause.KEY_REFUSED, 403: Cause.SEARXNG_JSON_OFF}

    def headers(self) -> dict[str, str]:
        address = urlsplit(self.settings.searxng_url or "")
        if address.username is None:
            return {}
        login = f"{unquote(address.username)}:{unquote(address.password or '')}"
        return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}

    async def search(self, query: Query) -> list[Hit]:
        address = urlsplit(self.settings.searxng_url or "")
        url = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}/search"
        fields = {
            "q": _COMMAND.sub(_quoted, query.with_operators()),
            "format": "json",
            "categories": "news" if query.filters.news else "general",
            "language": f"{query.language}-{query.country.upper()}" if query.country else "all",
            "time_range": query.filters.recency,
            "safesearch": _SAFESEARCH[query.safesearch],
        }
        reply = await self.get(url, fields, _Reply)
        if not reply.results and reply.unresponsive_engines:
            raise SourceError(Cause.SEARXNG_ENGINES_DOWN)
        entries = (
            Entry(each.url, each.title, [each.content], each.published_date)
            for each in reply.results
        )
        return hits_from(entries, query)


def _quoted(found: re.Match[str]) -> str:
    return f'"{found[1]}"' if found[1] else found[0]
