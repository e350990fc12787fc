"""A question and its filters, in the terms that engines take."""

import re
from dataclasses import dataclass
from typing import Self

from mcpsurfr import regions, urls
from mcpsurfr.results import Filters
from mcpsurfr.settings import Settings
from mcpsurfr.text import one_line

# DuckDuckGo refuses 500 characters, operators included, and the others read no further.
LONGEST = 400
_LONGEST_WITH_OPERATORS = 490
# More takes in longer titles, and more queries that are none.
_TITLE_WORDS = 3
_TITLE_CHARACTERS = 40
_DENSE_TITLE_CHARACTERS = 10
_NO_TITLE = re.compile(r'[?？؟:"=/_]|^(how|why|what|when|where|who|which)\b', re.IGNORECASE)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    filters: Filters
    region: str
    region_chosen: bool  # By the user. One guessed from the script may lean, but never exclude.
    safesearch: str
    cut: bool

    @classmethod
    def of(cls, question: str, filters: Filters, settings: Settings) -> Self:
        text = one_line(question)
        chosen = filters.region or settings.region
        return cls(
            text=text[:LONGEST],
            filters=filters,
            region=chosen or regions.for_text(text) or regions.ANYWHERE,
            region_chosen=chosen not in (None, regions.ANYWHERE),
            safesearch=settings.safesearch,
            cut=len(text) > LONGEST,
        )

    @property
    def country(self) -> str:
        return "" if self.region == regions.ANYWHERE else self.region.partition("-")[0]

    @property
    def language(self) -> str:
        return self.region.partition("-")[2] if self.country else "en"

    @property
    def with_operators(self) -> str:
        """The text with as much of the domain filters as fits. `admits` holds them in any case."""
        sites = " OR ".join(f"site:{domain}" for domain in self.filters.include_domains)
        operators = [f"({sites})" if " " in sites else sites]
        operators += [f"-site:{domain}" for domain in self.filters.exclude_domains]
        text = self.text
        for operator in filter(None, operators):
            if len(text) + len(operator) < _LONGEST_WITH_OPERATORS:
                text += f" {operator}"
        return text

    @property
    def like_a_title(self) -> bool:
        longest = _DENSE_TITLE_CHARACTERS if _UNSPACED.search(self.text) else _TITLE_CHARACTERS
        short = len(self.text.split()) <= _TITLE_WORDS and len(self.text) <= longest
        return short and not _NO_TITLE.search(self.text)

    def admits(self, url: str) -> bool:
        return urls.admitted(url, self.filters)
