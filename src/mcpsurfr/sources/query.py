"""A question and its filters, in the terms that engines take."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from mcpsurfr import regions, urls
from mcpsurfr.results import Filters
from mcpsurfr.settings import Settings
from mcpsurfr.sources import dates
from mcpsurfr.text import one_line

# DuckDuckGo refuses 500 characters, operators included, and the others read no further.
LONGEST = 400
_LONGEST_WITH_OPERATORS = 490
# Bing's index, which several engines list, follows `site:` no deeper.
_SITE_PATH_SEGMENTS = 2
# Each of these matches a quoted phrase first, so that nothing inside one is changed.
_DASHES = re.compile(r'("[^"]*")|(?<![^\s(])-+(?=[^\s-])')
_BANG = re.compile(r'"[^"]*"|(?<!\S)(!+\w[^\s"]*)')
_SITE = re.compile(r'"[^"]*"|(?<![^\s(])(-?)site:([^\s()]+)', re.IGNORECASE)
# It has a dot, or is short like `gov` and `de`: `mvn site:deploy` names no site.
_LIKE_A_DOMAIN = re.compile(r".*\.\w|[a-z]{2,3}\b", re.IGNORECASE)
_TAKEN = "\0"  # Stands where an operator was.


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
    def literal_text(self) -> str:
        """For a source that reads `-mtime` as "without mtime", or `!important` as a redirect."""
        text = _DASHES.sub(lambda found: found[1] or "", self.text)
        return _BANG.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)

    @property
    def earliest_day(self) -> str | None:
        """The recency filter as YYYY-MM-DD."""
        recency = self.filters.recency
        return dates.earliest(recency, datetime.now(UTC)).isoformat() if recency else None

    @property
    def include_hosts(self) -> list[str]:
        """For an API, which takes no path, address or bare suffix. `admits` holds those."""
        hosts = self._included(segments=0)
        return hosts if all(map(urls.is_site_name, hosts)) else []

    @property
    def exclude_hosts(self) -> list[str]:
        """The same, for `exclude_domains`."""
        return list(filter(urls.is_site_name, self._wholly_excluded))

    def with_operators(self, *, paths: bool = False, longest: int = _LONGEST_WITH_OPERATORS) -> str:
        """The text with as much of the domain filters as fits. `admits` holds them in any case."""
        included = self._included(segments=_SITE_PATH_SEGMENTS if paths else 0)
        sites = " OR ".join(f"site:{site}" for site in included)
        operators = [f"({sites})" if len(included) > 1 else sites]
        operators += [f"-site:{host}" for host in self._wholly_excluded]
        text = self.literal_text[:longest]
        for operator in filter(None, operators):
            if len(text) + len(operator) < longest:
                text += f" {operator}"
        return text

    def admits(self, url: str) -> bool:
        return urls.admitted(url, self.filters)

    @property
    def _wholly_excluded(self) -> list[str]:
        """Without those that have a path, since the rest of their site is wanted."""
        return [site for site in self.filters.exclude_domains if "/" not in site]

    def _included(self, *, segments: int) -> list[str]:
        cut = ["/".join(site.split("/")[: 1 + segments]) for site in self.filters.include_domains]
        return list(dict.fromkeys(cut))


def typed_filters(question: str, filters: Filters) -> tuple[str, Filters]:
    """Moves each `site:` and `-site:` from the question to the filters, which hold for any source.

    A typed site narrows `include_domains`, and is dropped if it lies outside them.
    """
    included: list[str] = []
    excluded: list[str] = []

    def take(found: re.Match[str]) -> str:
        if not found[2] or not _LIKE_A_DOMAIN.match(found[2]):
            return found[0]
        try:
            site = urls.domain(found[2].rstrip(",;.?!"))
        except ValueError:
            return found[0]
        (excluded if found[1] else included).append(site)
        return _TAKEN

    marked = _SITE.sub(take, question.replace(_TAKEN, ""))
    if not included and not excluded:
        return question, filters
    text = _without_taken(marked) or " ".join(included) or question
    return text, replace(
        filters,
        include_domains=_narrowed(filters.include_domains, included),
        exclude_domains=tuple(dict.fromkeys([*filters.exclude_domains, *excluded])),
    )


def _without_taken(marked: str) -> str:
    """Also drops the `OR` between two operators, and the brackets around them."""
    text = " ".join(marked.split())
    text = re.sub(f"{_TAKEN} (?:OR |AND |\\| )?(?={_TAKEN})", "", text)
    text = re.sub(rf"\( ?{_TAKEN} ?\)|{_TAKEN}", "", text)
    return " ".join(text.split())


def _narrowed(given: tuple[str, ...], typed: list[str]) -> tuple[str, ...]:
    """What lies in both, or `given` if nothing does."""
    if not given:
        return tuple(dict.fromkeys(typed))
    both = [site for site in typed if urls.within(site, given)]
    both += [site for site in given if urls.within(site, typed)]
    return tuple(dict.fromkeys(both)) or given
