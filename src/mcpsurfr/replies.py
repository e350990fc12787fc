"""What `Client` returns: a tool's reply as `text`, and its JSON as fields."""

from dataclasses import dataclass

from mcpsurfr.results import Citation


@dataclass(frozen=True, slots=True, kw_only=True)
class SkippedPage:
    url: str
    reason: str
    snippet: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchResult:
    text: str
    query: str
    sources: tuple[Citation, ...]  # Best first.
    skipped: tuple[SkippedPage, ...]
    warnings: tuple[str, ...]
    weak: bool  # No passage clearly answers.
    via: tuple[str, ...] = ()  # The keyless APIs whose results were used.


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadResult:
    text: str
    url: str  # After redirects.
    title: str
    date: str
    next_offset: int | None  # The `offset` of the next part, if `text` is not the last.
    next_page: str  # The URL at which an article goes on.
    sources: tuple[Citation, ...]  # With a query, what answers it.
    warnings: tuple[str, ...]
    weak: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ResearchPage:
    text: str
    title: str
    found_by: tuple[str, ...]  # Of the result's `search_terms`.
    url: str = ""
    date: str = ""
    truncated: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ResearchResult:
    text: str
    search_terms: tuple[str, ...]
    backends: tuple[str, ...]
    search_summary: dict[str, dict[str, int]]  # How many results, by term and backend.
    content: tuple[ResearchPage, ...]
    skipped: tuple[SkippedPage, ...]
    warnings: tuple[str, ...]
    via: tuple[str, ...] = ()
