"""Wikipedia's full-text search. https://www.mediawiki.org/wiki/API:Search"""

import html
import re
from urllib.parse import quote

from msgspec import Struct

from mcpsurfr.results import Hit
from mcpsurfr.sources.apis.calls import RESULTS, Api
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

_LONGEST_QUERY = 300
_EDITION = re.compile(r"([a-z-]+)\.(?:m\.)?wikipedia\.org")
_TAG = re.compile(r"<[^<>]*>")


class _Result(Struct):
    title: str
    snippet: str = ""  # HTML.


class _Found(Struct):
    search: list[_Result]


class _Reply(Struct):
    query: _Found


class Wikipedia(Api):
    async def search(self, query: Query) -> list[Hit]:
        site = f"https://{_edition(query)}.wikipedia.org"
        fields = {
            "action": "query",
            "list": "search",
            "srsearch": query.literal_text[:_LONGEST_QUERY],
            "srlimit": RESULTS,
            "srprop": "snippet",
            "format": "json",
        }
        reply = await self.get(f"{site}/w/api.php", fields, _Reply)
        return hits_from((_entry(site, each) for each in reply.query.search), query)


def _edition(query: Query) -> str:
    """The one that `include_domains` names, or else the one in the query's language."""
    named = [found[1] for host in query.include_hosts if (found := _EDITION.fullmatch(host))]
    return named[0] if named and query.language not in named else query.language


def _entry(site: str, result: _Result) -> Entry:
    page = quote(result.title.replace(" ", "_"), safe="/:(),'!*@;$", errors="replace")
    return Entry(f"{site}/wiki/{page}", result.title, [html.unescape(_TAG.sub("", result.snippet))])
