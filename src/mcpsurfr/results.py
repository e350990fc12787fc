"""What a search is asked, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mcpsurfr.faults import Cause, Fault
from mcpsurfr.page import Page

Recency = Literal["day", "week", "month", "year"]


@dataclass(frozen=True, slots=True)
class Filters:
    recency: Recency | None = None
    region: str | None = None  # As `regions.parse` returns it.
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    news: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    filters: Filters = Filters()
    backends: tuple[str, ...] = ("auto",)  # Each is asked.
    keywords: tuple[str, ...] = ()
    among: int | None = None  # How many of each backend's results to consider; None for all.


@dataclass(frozen=True, slots=True)
class Hit:
    """One result, as an engine lists it."""

    url: str
    title: str
    snippet: str
    date: str = ""  # YYYY-MM-DD


@dataclass(frozen=True, slots=True)
class Listing:
    """What the sources have listed for a question so far."""

    hits: tuple[Hit, ...] = ()  # Best first.
    expecting: bool = False  # More may come soon.
    warnings: tuple[str, ...] = ()
    apis: tuple[str, ...] = ()  # The keyless APIs whose results are among the hits.
    counts: Mapping[str, int] = field(default_factory=dict)  # Of results, by backend.
    lasting: bool = False  # Asking again soon would do no better, so it may be cached.
    error: str = ""  # For the user, when no source would say whether there are results.


@dataclass(frozen=True, slots=True)
class Skipped:
    url: str
    fault: Fault
    snippet: str = ""

    @property
    def is_duplicate(self) -> bool:
        return self.fault.cause is Cause.DUPLICATE


@dataclass(frozen=True, slots=True)
class Collected:
    """What has come of a question's results, each known by its URL's identity, best first."""

    listing: Listing = Listing()
    hits: Mapping[str, Hit] = field(default_factory=dict)
    pages: Mapping[str, Page] = field(default_factory=dict)  # Without duplicates.
    skipped: Mapping[str, Skipped] = field(default_factory=dict)
    under_way: frozenset[str] = frozenset()  # Those of the skipped that are still on their way.
    fetched_at: float = 0  # Of the oldest part, by `time.time`.
    lasting: bool = False  # Asking again soon would do no better, so it may be cached.


@dataclass(frozen=True, slots=True)
class Quote:
    """A page's own words from under one heading, as Markdown, with `…` where they are cut."""

    text: str
    heading: str = ""  # With the headings above it that are needed to tell what it is about.
    page: int = 0
    snippet: bool = False  # As an engine quoted them; we did not see them on the page.
    note: str = ""  # Ours: how much of a list or table is missing, and how to read it.


@dataclass(frozen=True, slots=True)
class Citation:
    url: str
    title: str
    date: str
    quotes: tuple[Quote, ...]  # In page order.


@dataclass(frozen=True, slots=True)
class Results:
    """What a job found for one question."""

    citations: tuple[Citation, ...] = ()  # Best first, if passages were asked for.
    pages: tuple[Page, ...] = ()  # Best first.
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    listing: Listing = Listing()
    weak: bool = False


@dataclass(frozen=True, slots=True)
class Research:
    merged: Results
    by_term: Mapping[str, Results]
    found_by: Mapping[str, Sequence[str]]  # The terms, by the URL of a merged page or citation.
