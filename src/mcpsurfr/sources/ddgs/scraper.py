"""One blocking search on one engine. Whatever ddgs or the engine does ends as hits or a fault."""

import re

from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.net.messages import retry_after, status_fault
from mcpsurfr.results import Hit, Recency
from mcpsurfr.settings import Settings
from mcpsurfr.sources.ddgs import signs
from mcpsurfr.sources.ddgs.connection import Connection
from mcpsurfr.sources.ddgs.driver import Driver, FormToken, RawResult
from mcpsurfr.sources.hits import Entry, hits_from
from mcpsurfr.sources.query import Query

# Advertisements, and the engines' links to their own other searches.
_NOT_A_RESULT = re.compile(
    r"https?://(duckduckgo\.com/y\.js|www\.bing\.com/(aclick|aclk|ck/)|[\w.]*search\.yahoo\.com/"
    r"|www\.google\.com/(aclk|search|url)\?|www\.googleadservices\.com/|yabs\.yandex\.)"
)


class Scraper:
    """A driver with its connection. It serves one search at a time."""

    def __init__(self, driver: type[Driver], settings: Settings, token: FormToken) -> None:
        self._connection = Connection(settings)
        self._driver = driver(self._connection, token)
        self._token = token

    def search(self, query: Query, recency: Recency | None) -> list[Hit]:
        self._connection.start_search({"Accept-Language": _languages(query)})
        try:
            return self._search(query, recency)
        except SourceError as error:
            if error.fault.cause is not Cause.RATE_LIMITED:
                self._token.expires = 0  # It may be what the engine objected to.
            raise

    def _search(self, query: Query, recency: Recency | None) -> list[Hit]:
        try:
            results = self._driver.results_for(query, recency)
        except SourceError:
            raise
        except Exception:  # `NotOk`, or whatever rubbish leads ddgs's parsers to raise.
            raise self._failure(query) from None
        entries = [entry for result in results if (entry := self._entry(result))]
        if entries:
            return hits_from(entries, query)
        if self._driver.says_no_results(self._connection.latest.text):
            return []
        raise self._failure(query)

    def _entry(self, result: RawResult) -> Entry | None:
        try:
            link = self._driver.target(result.href or result.url)
        except ValueError:
            return None
        if not link.lower().startswith("http") or _NOT_A_RESULT.match(link):
            return None
        return Entry(link, result.title, [result.body], result.date)

    def _failure(self, query: Query) -> SourceError:
        """Why the latest reply is not an answer."""
        reply = self._connection.latest
        status, wait = reply.status_code, retry_after(reply.headers)
        if status in self._driver.rate_limit_statuses:
            return SourceError(Cause.RATE_LIMITED, status, retry_after=wait)
        if signs.is_challenge(reply.text, reply.url, query.text):
            return SourceError(Cause.BOT_CHECK, retry_after=wait)
        if status == 202:
            return SourceError(Cause.BLOCKED, status, retry_after=wait)
        if status and (fault := status_fault(status, reply.headers)):
            return SourceError(fault.cause, fault.detail, retry_after=wait)
        return SourceError(Cause.UNKNOWN_REPLY)


def _languages(query: Query) -> str:
    """As a browser in the query's region sends them. DuckDuckGo picks its language by this."""
    country = query.country or "us"
    return f"{query.language}-{country.upper()},{query.language};q=0.9"
