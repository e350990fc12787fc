"""A response that is to be a page: its type is told as it arrives, and sets its limit."""

import re
from typing import Protocol

from mcpsurfr.extract.kinds import HEAD_BYTES, Kind, kind_of
from mcpsurfr.faults import Cause, Fault, Unreadable
from mcpsurfr.net.messages import Response, number
from mcpsurfr.page import Download

# Both count bytes after decompression.
MAX_TEXT_BYTES = 10 * 2**20
MAX_PDF_BYTES = 50 * 2**20
# Of a broken-off page, less content than this says less than the reason it broke off.
_USEFUL_BYTES = 256


class PageResponse(Response):
    def __init__(self, *, keep_error_body: bool = False) -> None:
        super().__init__(MAX_TEXT_BYTES, keep_error_body=keep_error_body)
        self._kind: Kind | None = None
        self._rejection: Fault | None = None

    def take_body(self, chunk: bytes) -> bool:
        super().take_body(chunk)
        if len(self.body) >= HEAD_BYTES:
            self._sniff()
        promised = number(self.headers, "content-length")
        if self._kind == "pdf" and (self.capped or promised > MAX_PDF_BYTES):
            words = f"PDF larger than {MAX_PDF_BYTES >> 20} MB"
            self._rejection = Fault(Cause.FILE_TOO_LARGE, words)
        return not (self._rejection or self.capped)

    def download(self, url: str, *, clutter: str = "") -> Download:
        if fault := self._unusable():
            raise Unreadable(fault.cause, fault.detail)
        assert self._kind
        truncated = self.capped or bool(self.broken_off)
        if truncated:
            # Half a character at the end could make a whole UTF-8 page look like another charset.
            end = self.body.rfind(b"\n" if self._kind == "text" else b">", -_USEFUL_BYTES)
            if end > 0:
                del self.body[end + 1 :]
        return Download(
            url, self._kind, bytes(self.body), self.charset, truncated=truncated, clutter=clutter
        )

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
        if self._kind == "pdf":
            self.max_bytes = MAX_PDF_BYTES

    def _has_useful_part(self) -> bool:
        if self._kind == "pdf":  # Its index is at its end.
            return False
        start = 0
        if self._kind == "html" and re.search(rb"<head[\s>]", self.body[:HEAD_BYTES], re.I):
            head_end = re.search(rb"</head|<body", self.body, re.I)
            start = head_end.end() if head_end else len(self.body)
        return len(self.body) - start >= _USEFUL_BYTES


class Ask(Protocol):
    """A request to a site's API. It never raises: a response that did not come has no status."""

    async def __call__(self, url: str, accept: str = "") -> PageResponse: ...
