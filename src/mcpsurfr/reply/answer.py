"""The reply of `search`. Every line of a page's text starts with `>`, and none of ours does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault
from mcpsurfr.rank import versions
from mcpsurfr.rank.ranking import Ranking
from mcpsurfr.reply.draft import Draft, Excerpt, citations_of
from mcpsurfr.reply.packing import pack
from mcpsurfr.reply.tokens import count_tokens
from mcpsurfr.results import Citation, Results, Skipped
from mcpsurfr.text import CUT, clipped

# In UTF-8 bytes. Longer says more of what a page is, in room that a passage could have had.
_TITLE_BYTES = 80
_SKIPPED_URL_BYTES = 48
# The most of the budget that skipped pages may take before they are only counted, and warnings.
_SKIPPED_SHARE = 0.1
_WARNINGS_SHARE = 0.5
# A budget larger than the first ranks more candidates, up to the second times the usual number.
_USUAL_TOKENS, _MOST_BREADTH = 800, 6


@dataclass(frozen=True, slots=True)
class Budget:
    tokens: int
    bytes: int
    sources: int | None = None
    links: bool = False  # Whether quoted links keep their addresses.

    @property
    def breadth(self) -> float:
        """How many times the usual candidates it takes to fill it."""
        return min(max(1, self.tokens / _USUAL_TOKENS), _MOST_BREADTH)


def with_citations(results: Results, ranking: Ranking, budget: Budget) -> Results:
    chosen = excerpts(results, ranking, budget)
    if others := _other_versions(results, chosen):
        results = replace(results, skipped=(*others, *results.skipped))
        chosen = excerpts(results, ranking, budget)
        cited = {excerpt.document.page.url for excerpt in chosen}
        skipped = [each for each in results.skipped if each not in others or each.url not in cited]
        results = replace(results, skipped=tuple(skipped))
    return replace(results, citations=citations_of(chosen, links=budget.links))


def _other_versions(results: Results, chosen: Sequence[Excerpt]) -> list[Skipped]:
    """The versions of a quoted page that are not quoted themselves."""
    cited = {excerpt.document.page.url for excerpt in chosen}
    families = {versions.family(excerpt.document.page) for excerpt in chosen}
    return [
        Skipped(page.url, Fault(Cause.OTHER_VERSION))
        for page in results.pages
        if page.url not in cited and versions.family(page) in families
    ]


def excerpts(results: Results, ranking: Ranking, budget: Budget) -> list[Excerpt]:
    """The passages that fit beside what `results` has to say."""
    notes = "\n".join(_notes(results, budget))
    tokens_left = budget.tokens - count_tokens(notes)
    bytes_left = budget.bytes - len(notes.encode())
    tokens = cache(lambda line: count_tokens(line + "\n"))

    def cost(citation: Citation) -> float:
        """With the blank line that follows it."""
        lines = _source(10, citation)
        size = sum(len(line.encode()) + 1 for line in lines) + 1
        return max((sum(map(tokens, lines)) + 1) / tokens_left, size / bytes_left)

    draft = Draft(cost, budget.sources, links=budget.links)
    pack(ranking.passages, ranking.terms, draft)
    return draft.excerpts


def as_text(results: Results, budget: Budget) -> str:
    lines: list[str] = []
    for number, citation in enumerate(results.citations, 1):
        lines += [*_source(number, citation), ""]
    if not results.citations:
        lines.append(_why_empty(results))
    return "\n".join([*lines, *_notes(results, budget)]).rstrip()


def quoted(citation: Citation) -> list[str]:
    lines: list[str] = []
    page = 0
    for quote in citation.quotes:
        if quote.snippet:
            lines.append("(search snippet)")
        elif quote.page != page:
            lines.append(f"(page {(page := quote.page)})")
        # At the top, a heading that the title has says nothing new.
        if quote.heading and (
            lines or not _shown_title(citation).startswith(quote.heading.replace("`", ""))
        ):
            lines.append(f"> ## {quote.heading}")
        lines += [f"> {line}".rstrip() for line in quote.text.split("\n")]
        if quote.note:
            lines.append(f"({quote.note})")
    return lines


def _source(number: int, citation: Citation) -> list[str]:
    date = f" ({citation.date})" if citation.date else ""
    title = f"[{number}] {_shown_title(citation)}{date}"
    return [title, urls.readable(citation.url), *quoted(citation)]


def _shown_title(citation: Citation) -> str:
    return clipped(citation.title, _TITLE_BYTES)


def _why_empty(results: Results) -> str:
    if results.pages:
        return "No passage fits max_tokens."
    return "No page could be read." if results.listing.hits else "No results."


def _notes(results: Results, budget: Budget) -> list[str]:
    notes = []
    if results.skipped:
        notes.append(_skipped(results.skipped, _SKIPPED_SHARE * budget.tokens))
    if results.warnings:
        line = f"warnings: {'; '.join(results.warnings)}"
        while count_tokens(line) > _WARNINGS_SHARE * budget.tokens:
            line = clipped(line, len(line.encode()) - 10)
        notes.append(line)
    if results.listing.apis:
        notes.append(f"via: {', '.join(results.listing.apis)}")
    return notes


def _skipped(pages: Sequence[Skipped], most_tokens: float) -> str:
    """The most promising by name, as far as there is room, and the rest by number."""
    for named in range(len(pages), -1, -1):
        by_reason: dict[str, list[str]] = {str(page.fault): [] for page in pages}
        for page in pages[:named]:
            short = len(page.url) <= _SKIPPED_URL_BYTES
            by_reason[str(page.fault)].append(page.url if short else f"{urls.host(page.url)}/{CUT}")
        for reason, names in by_reason.items():
            if more := sum(str(page.fault) == reason for page in pages[named:]):
                names.append(f"{more} more" if names else _pages(more))
        groups = [f"{', '.join(names)} - {reason}" for reason, names in by_reason.items()]
        line = f"skipped: {'; '.join(groups)}"
        if count_tokens(line) <= most_tokens or (not named and len(groups) == 1):
            return line
    return f"skipped: {_pages(len(pages))}"


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count} pages"
