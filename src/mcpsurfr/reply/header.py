"""The lines that open a reply of `read_url`, and the size that the whole reply may have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mcpsurfr import urls
from mcpsurfr.page import Page
from mcpsurfr.reply.data import TITLE_BYTES
from mcpsurfr.reply.gaps import gaps_of
from mcpsurfr.reply.tokens import count_tokens
from mcpsurfr.text import CUT, clipped

# The most of a reply that each may take. More says more, and leaves a small reply less text.
_TITLE_SHARE, _URL_SHARE, _WARNINGS_SHARE = 0.15, 0.125, 0.3


@dataclass(frozen=True, slots=True)
class Ceiling:
    bytes: int
    tokens: int | None = None

    def holds(self, text: str, share: float = 1) -> bool:
        if len(text.encode()) > share * self.bytes:
            return False
        return self.tokens is None or count_tokens(text) <= share * self.tokens

    def clipped(self, text: str, share: float) -> str:
        text = clipped(text, int(share * self.bytes))
        while len(text) > 1 and not self.holds(text, share):
            text = text[: int(0.9 * len(text)) - 1] + CUT
        return text


class Header:
    def __init__(self, page: Page, url: str, notes: Sequence[str], ceiling: Ceiling) -> None:
        self.title = ceiling.clipped(clipped(page.title, TITLE_BYTES), _TITLE_SHARE)
        # The caller knows the address that it asked for.
        address = urls.readable(page.url) if page.url != url or not self.title else ""
        self._fields = {
            "url": ceiling.clipped(address, _URL_SHARE),
            "date": page.date,
            "next_page": ceiling.clipped(urls.readable(page.next_page), _URL_SHARE),
        }
        self._warnings = ceiling.clipped("; ".join([*notes, *gaps_of(page)]), _WARNINGS_SHARE)

    def written(self, fields: Mapping[str, str]) -> str:
        """With the blank line that ends it. Empty fields are left out."""
        lines = [f"# {self.title}"] if self.title else []
        named = {**self._fields, **fields, "warnings": self._warnings}
        lines += [f"{name}: {value}" for name, value in named.items() if value]
        return "\n".join(lines) + "\n\n"
