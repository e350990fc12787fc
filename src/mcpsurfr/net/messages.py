"""A request, and a response that is taken in as it arrives and only as far as it is of use."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz

from mcpsurfr.faults import Cause, Fault

_REDIRECTS = (301, 302, 303, 307, 308)
# Headers of which every line counts, and what joins them.
_REPEATED = {"link": ", ", "set-cookie": "\n"}
_BLOCKS = (401, 402, 403, 406, 418, 451, 999)


@dataclass(frozen=True, slots=True, repr=False)  # Headers may hold a key.
class Request:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None  # Makes it a POST.
    user_agent: str = ""  # Without one, the request is sent as a browser would send it.
    # False for an address that the user or our own code chose, which may be a private one.
    guarded: bool = True
    public_only: bool = False  # Not even the private networks that the user has allowed.


def status_fault(status: int, headers: Mapping[str, str]) -> Fault | None:
    """What is wrong with a reply, by its status and its headers, whose names are in lower case."""
    # Cloudflare and AWS mark their challenge pages, whatever the status.
    marks = (headers.get("cf-mitigated"), headers.get("x-amzn-waf-action"))
    if status == 429 or (status == 503 and "retry-after" in headers):
        return Fault(Cause.RATE_LIMITED, status)
    if status in _BLOCKS or "challenge" in marks or "captcha" in marks:
        return Fault(Cause.BLOCKED, status)
    if status // 100 == 2:
        return None
    if status == 407:
        return Fault(Cause.PROXY_PASSWORD)
    if status in (404, 410):
        return Fault(Cause.NOT_FOUND, status)
    return Fault(Cause.SERVER_ERROR if status >= 500 else Cause.NO_PAGE, status)


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks us to wait, or 0."""
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(0, mktime_tz(date) - time.time()) if date else number(headers, "retry-after")
    except (ValueError, OverflowError):
        return 0


def number(headers: Mapping[str, str], name: str) -> int:
    value = headers.get(name, "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,18}", value) else 0


class Response:
    """`take_header` and `take_body` return False once the rest is not wanted."""

    def __init__(self, max_bytes: int, *, keep_error_body: bool = False) -> None:
        self.status = 0  # Until the headers are complete.
        self.headers: dict[str, str] = {}
        self.body = bytearray()
        self.max_bytes = max_bytes  # After decompression.
        self.capped = False  # The body was longer than that.
        self.broken_off: Fault | None = None  # Why the transfer ended early, unless we ended it.
        self._keep_error_body = keep_error_body
        self._announced = 0

    def take_header(self, line: bytes) -> bool:
        if self.status:  # A trailer.
            return True
        if opening := re.match(rb"HTTP/[\d.]+ +(\d{3})", line):
            self._announced, self.headers = int(opening[1]), {}
        elif line.strip():
            name, _, value = line.decode(errors="surrogateescape").partition(":")
            name, value = name.lower(), value.strip(" \t\r\n")
            if name in _REPEATED and name in self.headers:
                value = self.headers[name] + _REPEATED[name] + value
            self.headers[name] = value
        elif self._announced >= 200:
            self.status = self._announced
            return self.ok or (self._keep_error_body and not self.location)
        return True

    def take_body(self, chunk: bytes) -> bool:
        self.body += chunk
        if len(self.body) > self.max_bytes:
            del self.body[self.max_bytes :]
            self.capped = True
        return not self.capped

    @property
    def fault(self) -> Fault | None:
        """Why the body is not what was asked for. One that is may still be `broken_off`."""
        if not self.status:
            return self.broken_off or Fault(Cause.NOT_HTTP)
        return status_fault(self.status, self.headers)

    @property
    def ok(self) -> bool:
        return self.fault is None

    def failed_with(self, cause: Cause) -> bool:
        return self.fault is not None and self.fault.cause is cause

    @property
    def location(self) -> str:
        return self.headers.get("location", "") if self.status in _REDIRECTS else ""

    @property
    def media_type(self) -> str:
        return re.split(r"[;,\s]", self.headers.get("content-type", "").lower())[0]

    @property
    def charset(self) -> str | None:
        content_type = self.headers.get("content-type", "").lower()
        named = re.search(r"""charset\s*=\s*["']?([a-z0-9_.:-]{1,40})""", content_type)
        return named[1] if named else None
