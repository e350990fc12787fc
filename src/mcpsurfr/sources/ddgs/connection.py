"""Stands in for ddgs's HTTP client, which hides the status and reads a body of any size."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import primp

from mcpsurfr import threads
from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.settings import Settings

# Longer serves a slower link, and keeps a thread longer on an engine that hangs.
TIMEOUT_S = 10.0
# Ten times the largest real page.
_LARGEST_BYTES = 4_000_000
# ddgs draws these at random, and phones get other markup.
_BROWSER = "chrome"
_SYSTEM = "windows"
# primp tells these apart only in its messages.
_CAUSES = {
    "certificate|unknownissuer": Cause.UNTRUSTED,
    "proxy authentication": Cause.PROXY_PASSWORD,
    "proxy|tunnel|socks": Cause.PROXY_FAILED,
    "dns": Cause.HOST_NOT_FOUND,
}


@dataclass(frozen=True, slots=True)
class EngineReply:
    """ddgs reads the first three fields, by these names."""

    status_code: int = 0
    content: bytes = b""
    text: str = ""
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


class NotOk(Exception):
    """Stops ddgs, which would carry on after a status other than 200."""


class Connection:
    """Stays open between searches, which it serves one at a time."""

    def __init__(self, settings: Settings) -> None:
        try:
            # Unlike the blocking client's, its requests can be cancelled.
            self.client = primp.AsyncClient(
                impersonate=_BROWSER, impersonate_os=_SYSTEM, ca_cert_file=settings.ca_file
            )
        except primp.PrimpError:
            raise SourceError(Cause.BAD_PROXY_OR_CA_FILE) from None
        self.latest = EngineReply()
        self._settings = settings
        self._proxy: str | None = ""  # Equal to no choice, so that the first request makes one.
        self._headers: dict[str, str] = {}
        self._deadline = 0.0

    def start_search(self, headers: Mapping[str, str]) -> None:
        """The requests that follow carry `headers`, and share one time limit."""
        self.latest = EngineReply()
        self._headers = dict(headers)
        self._deadline = time.monotonic() + TIMEOUT_S

    def request(self, method: Any, url: str, **fields: Any) -> EngineReply:
        try:
            self.latest = threads.block_on(self._send(method, url, fields))
        except primp.PrimpError as error:
            raise SourceError(_cause(error)) from None
        if self.latest.status_code != 200:
            raise NotOk
        return self.latest

    async def _send(self, method: Any, url: str, fields: dict[str, Any]) -> EngineReply:
        if (proxy := self._settings.proxy_for(url)) != self._proxy:
            # Only assigning None stops primp from taking a proxy from the environment.
            self.client.proxy = self._proxy = proxy
        timeout = max(0.01, self._deadline - time.monotonic())
        body = bytearray()
        async with await self.client.request(
            method, url, headers=self._headers, timeout=timeout, stream=True, **fields
        ) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _LARGEST_BYTES:
                    raise SourceError(Cause.REPLY_TOO_LARGE)
                if time.monotonic() > self._deadline:
                    raise SourceError(Cause.TIMED_OUT)
            status, address, encoding = response.status_code, response.url, response.encoding
            headers = {name.lower(): value for name, value in response.headers.items()}
        return EngineReply(status, bytes(body), body.decode(encoding, "replace"), address, headers)


def _cause(error: primp.PrimpError) -> Cause:
    if isinstance(error, primp.TimeoutError):
        return Cause.TIMED_OUT
    if isinstance(error, primp.BuilderError):
        return Cause.BAD_PROXY_OR_CA_FILE
    if isinstance(error, primp.RedirectError | primp.DecodeError | primp.BodyError):
        return Cause.UNKNOWN_REPLY
    # The message quotes the URL, and so the query, whose words say nothing of the cause.
    message = re.sub(r"://\S+", "", f"{type(error).__name__} {error.args[:1]}").lower()
    causes = (cause for words, cause in _CAUSES.items() if re.search(words, message))
    return next(causes, Cause.NO_CONNECTION)
