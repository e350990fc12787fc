"""A document's links as absolute addresses.

turbohtml has functions for this, and none may be used: in 1.16 they write past a buffer on some
international domain names.
"""

from collections.abc import Iterable

from ada_url import join_url

from mcpsurfr.page import Link
from mcpsurfr.text import one_line

# Longer addresses carry data or tracking, and cost more tokens than a link is worth.
MAX_URL = 1_000
# More covers a larger table of contents, and is kept in memory with each page.
MAX_LINKS = 1_000
MAX_LINK_TEXT = 200
# What resolving may add to a page, in characters, before its links are left as plain text. A long
# base, or one link around many blocks, repeats an address that the page spells out once.
ADDRESS_BUDGET = 5_000_000


def absolute(base: str, reference: str) -> str:
    """As a browser resolves it, or nothing."""
    try:
        return join_url(base, reference)
    except ValueError:
        return ""


def web_address(base: str, reference: str) -> str:
    """The absolute http or https address, or nothing."""
    url = absolute(base, one_line(reference))
    return url if url.startswith(("http://", "https://")) else ""


class Resolver:
    """Resolves the references of one document, each only once."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._here = absolute(base, "#")
        self._known: dict[str, str] = {}
        self._budget = ADDRESS_BUDGET

    def can_afford(self, chars: int) -> bool:
        """Takes that much from the budget."""
        self._budget -= max(chars, 0)
        return self._budget >= 0

    def resolve(self, reference: str) -> str:
        """A web or mail address; `#fragment` for a place in the document itself; or nothing."""
        if reference.startswith("#"):
            return reference
        if self._budget < 0:
            return ""
        if (url := self._known.get(reference)) is None:
            url = absolute(self._base, reference) if len(reference) <= MAX_URL else ""
            if len(url) > MAX_URL or not url.startswith(("http://", "https://", "mailto:")):
                url = ""
            elif self._here and url.startswith(self._here):
                url = url[len(self._here) - 1 :]
            self._known[reference] = url
        return url if self.can_afford(len(url) - len(reference)) else ""

    def links(self, found: Iterable[tuple[str, str]]) -> tuple[Link, ...]:
        """From references and their texts: each other page once, with the first text it has."""
        texts: dict[str, str] = {}
        for reference, text in found:
            url = self.resolve(reference)
            if url.startswith("http") and not texts.get(url):
                texts[url] = one_line(text.lstrip()[:MAX_LINK_TEXT])
                if len(texts) == MAX_LINKS:
                    break
        return tuple(Link(url, text) for url, text in texts.items())
