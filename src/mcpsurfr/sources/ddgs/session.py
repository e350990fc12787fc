"""One blocking search on one engine. Whatever ddgs or the network does ends here as an Answer."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import primp

from mcpsurfr import urls
from mcpsurfr.results import Hit
from mcpsurfr.settings import Settings
from mcpsurfr.sources import dates
from mcpsurfr.sources.answer import Answer
from mcpsurfr.sources.catalog import Engine
from mcpsurfr.sources.ddgs.challenges import is_challenge
from mcpsurfr.sources.ddgs.drivers import Listed, Token
from mcpsurfr.sources.query import Query
from mcpsurfr.text import one_line

# Longer serves a slower link, and keeps a thread longer on an engine that hangs.
TIMEOUT_S = 10.0
# Ten times the largest real page, and three times the longest list.
_LARGEST_BYTES = 4_000_000
_MOST_RESULTS = 100
# Twice an ordinary title or snippet: an encyclopedia sends its whole introduction.
_LONGEST_TITLE = 300
_LONGEST_SNIPPET = 700
_UNSET = ""
_REFUSALS = (202, 401, 403, 418, 429, 451, 999)
_HTML = re.compile(r"<(!doctype html|html|body|div)\b", re.IGNORECASE)
# Advertisements, and the engines' links to their own other searches.
_NOT_A_RESULT = re.compile(
    r"https?://(duckduckgo\.com/y\.js|www\.bing\.com/(aclick|aclk|ck/)|[\w.]*search\.yahoo\.com/"
    r"|www\.google\.com/(aclk|search|url)\?|www\.googleadservices\.com/|yabs\.yandex\.)"
)
_CAUSES = {
    "certificate|unknownissuer": "certificate not trusted",
    "proxy|tunnel|socks": "the proxy refused",
    "dns": "name not found",
}


@dataclass(frozen=True, slots=True)
class _Response:
    """What ddgs reads of a response, and what we do."""

    status_code: int = 0
    url: str = ""
    content: bytes = b""
    text: str = ""
    retry_after: str = ""


class _Stopped(Exception):
    """Takes an answer out through ddgs, which would carry on after a refusal."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


class Session:
    """Keeps a connection open between searches, which it serves one at a time."""

    def __init__(self, engine: Engine, settings: Settings, token: Token) -> None:
        self._token = token
        self._engine = engine
        self._settings = settings
        self._driver: Any = None
        self._proxy: str | None = _UNSET
        self._last = _Response()
        self._deadline = 0.0

    def search(self, query: Query) -> Answer:
        started = time.monotonic()
        self._deadline = started + TIMEOUT_S
        self._last = _Response()
        try:
            answer = self._search(query)
        except _Stopped as stopped:
            answer = stopped.answer
        except primp.PrimpError as error:
            answer = _network_fault(error)
        except Exception:  # ddgs's parsers raise whatever rubbish leads them to.
            answer = self._without_results(query, readable=False)
        if not answer.proper and self._last.status_code != 429:
            # The token or the connection may be what went stale. A rate limit says neither.
            self._driver = None
            self._token.expires = 0
        self._last = _Response()
        return replace(answer, seconds=time.monotonic() - started)

    def _search(self, query: Query) -> Answer:
        engine, recency = self._engine, query.filters.recency
        if not self._driver:
            self._driver = engine.driver(verify=self._settings.ca_file or True)
            self._driver.http_client.request = self._request
            self._driver.token = self._token
            self._proxy = _UNSET
        self._driver.query = query
        listed = self._driver.search(
            query=query.text if engine.kind == "encyclopedia" else query.with_operators,
            region=query.region,
            safesearch=query.safesearch,
            timelimit=recency[0] if recency and recency in engine.recency else None,
        )
        hits = [hit for item in (listed or [])[:_MOST_RESULTS] if (hit := self._hit(item, query))]
        if not hits:
            page = self._last.text
            # JSON has been parsed by now. Bing's news is a fragment, blank when there is none.
            parsed = listed is not None and not hasattr(self._driver, "items_xpath")
            readable = parsed or bool(_HTML.search(page)) or (engine.kind == "news" and not page)
            return self._without_results(query, readable=readable)
        if recency and engine.kind == "news":
            earliest = dates.earliest(recency, datetime.now(UTC)).isoformat()
            trusted = recency in engine.recency
            hits = [hit for hit in hits if (hit.date >= earliest if hit.date else trusted)]
        return Answer("answered" if hits else "empty", tuple(hits))

    def _request(self, method: str, url: str, **fields: Any) -> _Response:
        """Stands in for ddgs's, which hides the status and reads a body of any size."""
        client = self._driver.http_client.client
        if (proxy := self._settings.proxy_for(url)) != self._proxy:
            # Only assigning None stops primp from taking a proxy from the environment.
            client.proxy = self._proxy = proxy
        timeout = max(0.01, self._deadline - time.monotonic())
        body = bytearray()
        with client.request(method, url, timeout=timeout, stream=True, **fields) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _LARGEST_BYTES:
                    raise _Stopped(Answer("failed", detail="reply too large"))
                if time.monotonic() > self._deadline:
                    raise _Stopped(Answer("timed out"))
            self._last = _Response(
                response.status_code,
                response.url,
                bytes(body),
                body.decode(response.encoding, "replace"),
                response.headers.get("retry-after", "").strip(),
            )
        if self._last.status_code != 200:
            raise _Stopped(self._without_results(self._driver.query, readable=False))
        return self._last

    def _without_results(self, query: Query, *, readable: bool) -> Answer:
        last = self._last
        status = "" if last.status_code in (0, 200) else f"HTTP {last.status_code}"
        if last.status_code in _REFUSALS or is_challenge(last.text, last.url, query.text):
            wait = float(last.retry_after) if last.retry_after.isdecimal() else 0
            return Answer("blocked", detail=status or "challenge page", retry_after=wait)
        if readable:
            return Answer("empty")
        return Answer("failed", detail=status or "unreadable reply")

    def _hit(self, item: Listed, query: Query) -> Hit | None:
        with suppress(ValueError):
            link = self._driver.target(item.href or item.url)
            if not link.lower().startswith(("http://", "https://")) or _NOT_A_RESULT.match(link):
                return None
            month_first = query.country in ("", "us")
            day = item.date and dates.parse(item.date, datetime.now(UTC), month_first=month_first)
            return Hit(
                urls.without_tracking(urls.parse(link)),
                _shortened(item.title, _LONGEST_TITLE),
                _shortened(item.body, _LONGEST_SNIPPET),
                day.isoformat() if day else "",
            )
        return None


def _shortened(text: str, longest: int) -> str:
    line = one_line(text)
    return line if len(line) <= longest else line[: longest - 1] + "…"


def _network_fault(error: primp.PrimpError) -> Answer:
    if isinstance(error, primp.TimeoutError):
        return Answer("timed out")
    if isinstance(error, primp.BuilderError):
        return Answer("failed", detail="unusable proxy or CA file", reached=False)
    if isinstance(error, primp.RedirectError | primp.DecodeError | primp.BodyError):
        return Answer("failed", detail="unreadable reply")
    # The message quotes the URL, and so the query, whose words say nothing of the cause.
    message = re.sub(r"\w+://\S+", "", f"{type(error).__name__} {error.args[:1]}").lower()
    causes = (cause for words, cause in _CAUSES.items() if re.search(words, message))
    return Answer("failed", detail=next(causes, "no connection"), reached=False)
