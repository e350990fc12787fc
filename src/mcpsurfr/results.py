"""What a search is asked, and what it finds."""

from dataclasses import dataclass
from typing import Literal

from mcpsurfr.faults import Fault

Recency = Literal["day", "week", "month", "year"]


@dataclass(frozen=True, slots=True)
class Filters:
    recency: Recency | None = None
    region: str | None = None  # As `regions.parse` returns it.
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    news: bool = False


@dataclass(frozen=True, slots=True)
class Hit:
    """One result, as an engine lists it."""

    url: str
    title: str
    snippet: str
    date: str = ""  # YYYY-MM-DD


@dataclass(frozen=True, slots=True)
class Skipped:
    url: str
    fault: Fault
    snippet: str = ""


@dataclass(frozen=True, slots=True)
class Quote:
    """A page's own words from under one heading, as Markdown, with `…` where they are cut."""

    text: str
    heading: str = ""
    page: int = 0
    snippet: bool = False  # As an engine quoted them; we did not see them on the page.


@dataclass(frozen=True, slots=True)
class Citation:
    url: str
    title: str
    date: str
    quotes: tuple[Quote, ...]
