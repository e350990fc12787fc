"""The browser's requests, made by our own client and so behind its address guard."""

import asyncio
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from urllib.parse import urljoin, urlsplit

from mcpsurfr import urls
from mcpsurfr.extract.formats import MAX_TEXT_BYTES
from mcpsurfr.faults import Fault, Kind, Unreadable
from mcpsurfr.net.messages import Request, Response
from mcpsurfr.read.fetcher import Fetcher

# For one page. Higher renders heavier apps, and lets a page ask more of other sites in our name.
_MOST_REQUESTS = 300
_MOST_BYTES = 50 * 2**20
_MOST_REDIRECTS = 5

_WANTED = ("document", "script", "stylesheet", "xhr", "fetch")
# A browser that ran these would be answering a bot check.
_CHECKS = re.compile(
    r"/cdn-cgi/challenge-platform/|challenges\.cloudflare\.com|captcha|awswaf\.com|/\.within\.website/"
    r"|_Incapsula_Resource|perimeterx|datadome",
    re.IGNORECASE,
)
# Our client writes these itself, or has already acted on them.
_OUR_HEADERS = re.compile(
    r":.*|host|connection|upgrade|user-agent|sec-ch-.*|proxy-.*|(?:accept|content|transfer)-encoding"
    r"|content-length|alt-svc|link|nel|report-to|reporting-endpoints|location|content-disposition"
)
_HEADER_NAME = re.compile(r"[a-z0-9_-]+")


@dataclass(frozen=True, slots=True)
class Asked:
    url: str
    method: str
    kind: str  # What it is for, as the browser names it.
    headers: Mapping[str, str]
    body: bytes | None
    is_top: bool  # It is for the page itself.


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: dict[str, str]
    body: bytes = field(repr=False)


class Relay:
    """For one page. Only a `private` page may reach the networks that the user has allowed."""

    def __init__(self, fetcher: Fetcher, deadline: float, *, private: bool) -> None:
        self.refusal: Fault | None = None  # The site's, of the page itself.
        self.exhausted = False
        self._fetcher = fetcher
        self._deadline = deadline
        self._private = private
        self._requests = self._bytes = 0
        self._under_way: set[asyncio.Task[Answer | None]] = set()
        self._last_active = time.monotonic()
        self._closed = False

    @property
    def quiet_s(self) -> float:
        return 0 if self._under_way else time.monotonic() - self._last_active

    def close(self) -> None:
        self._closed = True
        for task in self._under_way:
            task.cancel()

    async def answer(self, asked: Asked) -> Answer | None:
        """None for a request that is not made, or that fails."""
        if self._closed or self.refusal:
            return None
        if asked.kind not in _WANTED or asked.method not in ("GET", "POST"):
            return None
        task = asyncio.create_task(self._exchange(asked))
        self._under_way.add(task)
        await asyncio.wait([task])
        self._under_way.discard(task)
        self._last_active = time.monotonic()
        return None if task.cancelled() else task.result()

    async def _exchange(self, asked: Asked) -> Answer | None:
        url, headers = asked.url, _passed_on(asked.headers)
        body = (asked.body or b"") if asked.method == "POST" else None
        for _ in range(1 + _MOST_REDIRECTS):
            if not (response := await self._send(url, headers, body)):
                return None
            if asked.is_top and response.fault and response.fault.kind is Kind.REFUSAL:
                self.refusal = response.fault
                return None
            received = _passed_on(response.headers)
            if not response.location:
                return Answer(response.status, received, bytes(response.body))
            # The browser would follow a redirect by itself, past us and so to nowhere.
            try:
                target = urls.parse(urljoin(url, response.location))
            except ValueError:
                return None
            if asked.kind == "document":
                page = f'<meta http-equiv="refresh" content="0;url={escape(target)}">'
                return Answer(200, received | {"content-type": "text/html"}, page.encode())
            if urlsplit(target)[:2] != urlsplit(url)[:2]:
                headers = {"accept": headers.get("accept", "*/*")}
            url, body = target, body if response.status in (307, 308) else None
        return None

    async def _send(self, url: str, headers: dict[str, str], body: bytes | None) -> Response | None:
        self._requests += 1
        if self._requests > _MOST_REQUESTS or self._bytes > _MOST_BYTES:
            self.exhausted = True
            return None
        if _CHECKS.search(url):
            return None
        response = Response(MAX_TEXT_BYTES, keep_error_body=True)
        try:
            request = Request(urls.parse(url), headers, body, public_only=not self._private)
            await self._fetcher.send(request, response, self._deadline)
        except (Unreadable, ValueError):
            return None
        self._bytes += len(response.body)
        self.exhausted = self.exhausted or response.capped
        return None if response.capped or response.broken_off or not response.status else response


def _passed_on(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in headers.items()
        if _HEADER_NAME.fullmatch(name) and not _OUR_HEADERS.fullmatch(name) and value.isascii()
    }
