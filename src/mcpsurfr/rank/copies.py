"""Whether two pages are one."""

import re
from dataclasses import dataclass
from typing import Self

from mcpsurfr import urls
from mcpsurfr.page import Page

# Shared text that makes a copy. Lower would merge two versions of a manual, and lose what differs.
_COPY = 0.95
# The same for pages with one canonical link, which sites also give to every page of a long thread.
_CANONICAL_COPY = 0.3
_PAGED = re.compile(r"(?:page|start|offset|[?&/]p)[-=/_]?\d", re.IGNORECASE)
# Characters of a snippet looked for at a time.
_PROBE = 12


@dataclass(frozen=True, slots=True)
class Fingerprint:
    address: str
    canonical: str
    title: str
    sizes: dict[int, int]  # Of the main blocks, by their text's hash.
    size: int

    @classmethod
    def of(cls, page: Page) -> Self:
        sizes = {hash(b.text): len(b.text) for b in page.blocks if b.main and b.level != 1}
        canonical = urls.identity(page.canonical or page.url)
        return cls(urls.identity(page.url), canonical, page.title, sizes, sum(sizes.values()))

    def matches(self, other: Self) -> bool:
        if self.address == other.address:
            return True
        linked = self.canonical == other.address or other.canonical == self.address
        if linked and self.title == other.title and not _PAGED.search(self.address + other.address):
            return True
        shared = sum(self.sizes[key] for key in self.sizes.keys() & other.sizes.keys())
        least = _CANONICAL_COPY if self.canonical == other.canonical else _COPY
        return shared >= least * max(1, self.size, other.size)


def says(page: Page, snippet: str) -> bool:
    """Whether most of a snippet is on the page. Engines cut and join what they quote."""
    text = _unmarked("".join(block.text for block in page.blocks))
    snippet = _unmarked(snippet)
    probes = [snippet[start : start + _PROBE] for start in range(0, len(snippet), _PROBE // 2)]
    return 2 * sum(probe in text for probe in probes) >= len(probes)


def _unmarked(text: str) -> str:
    return "".join(text.split()).replace("`", "").replace("|", "")
