"""A response that is to be a page: its type is told as it arrives, and sets its limit."""

import re
from typing import Protocol

from mcpsurfr.extract.formats import FORMATS, MAX_TEXT_BYTES, kind_of
from mcpsurfr.extract.links import web_address
from mcpsurfr.extract.sniff import HEAD_BYTES
from mcpsurfr.faults import Cause, Fault, Unreadable
from mcpsurfr.net.messages import Response, number
from mcpsurfr.page import Download

# Of a broken-off page, less content than this says less than the reason it broke off.
_USEFUL_BYTES = 256
_LINK = re.compile(r"<([^<>]*+)>([^<]*+)")
_HALF_A_CHARACTER = re.compile(
    rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z"
)


class PageResponse(Response):
    def __init__(self, *, keep_error_body: bool = False) -> None:
        super().__init__(MAX_TEXT_BYTES, keep_error_body=keep_error_body)
        self._kind = ""
        self._rejection: Fault | None = None

    def take_body(self, chunk: bytes) -> bool:
        super().take_body(chunk)
        if len(self.body) >= HEAD_BYTES:
            self._sniff()
        if self._kind and not (file_format := FORMATS[self._kind]).content_start:
            promised = number(self.headers, "content-length")
            if self.capped or promised > file_format.max_bytes:
                words = f"{file_format.name} larger than {file_format.max_bytes >> 20} MB"
                self._rejection = Fault(Cause.FILE_TOO_LARGE, words)
        return not (self._rejection or self.capped)

    def download(self, url: str, *, clutter: str = "") -> Download:
        if fault := self._unusable():
            raise Unreadable(fault.cause, fault.detail)
        truncated = self.capped or bool(self.broken_off)
        if truncated:
            self._end_cleanly()
        return Download(
            url,
            self._kind,
            bytes(self.body),
            self.charset,
            truncated=truncated,
            broken_off=bool(self.broken_off),
            clutter=clutter,
            is_markdown=self.media_type in ("text/markdown", "text/x-markdown"),
            markdown_url=self._markdown_url(url),
            gaps=(self._gap(),) if truncated else (),
        )

    def _markdown_url(self, url: str) -> str:
        for target, parameters in _LINK.findall(self.headers.get("link", "")):
            if "alternate" in parameters.lower() and "markdown" in parameters.lower():
                return web_address(url, target)
        return ""

    def _gap(self) -> str:
        if self.broken_off:
            return f"truncated: the download broke off after {len(self.body):,} bytes"
        return f"truncated: what follows its first {self.max_bytes >> 20} MB is missing"

    def _end_cleanly(self) -> None:
        """Half a character at the end could make a whole UTF-8 page look like another charset."""
        end = self.body.rfind(FORMATS[self._kind].ends_with, -_USEFUL_BYTES)
        if end > 0:
            del self.body[end + 1 :]
        elif half := _HALF_A_CHARACTER.search(bytes(self.body[-3:])):
            del self.body[-len(half[0]) :]

    def _unusable(self) -> Fault | None:
        if self.fault:
            return self.fault
        if not self.body or self.body.isspace():
            return self.broken_off or Fault(Cause.EMPTY_PAGE)
        self._sniff()
        if self._rejection:
            return self._rejection
        return self.broken_off if self.broken_off and not self._has_useful_part() else None

    def _sniff(self) -> None:
        if self._kind or self._rejection:
            return
        try:
            self._kind = kind_of(self.media_type, self.charset, bytes(self.body[:HEAD_BYTES]))
        except Unreadable as error:
            self._rejection = error.fault
        else:
            self.max_bytes = FORMATS[self._kind].max_bytes

    def _has_useful_part(self) -> bool:
        content_start = FORMATS[self._kind].content_start
        if content_start is None:
            return False
        return len(self.body) - content_start(bytes(self.body)) >= _USEFUL_BYTES


class Ask(Protocol):
    """A request to a site's API. It never raises: a response that did not come has no status."""

    async def __call__(self, url: str, accept: str = "") -> PageResponse: ...
