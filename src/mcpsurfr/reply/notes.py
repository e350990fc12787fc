"""What a reply says of itself: what was left out, and when the answer is probably not there."""

from collections.abc import Container, Sequence

from mcpsurfr.rank.ranking import Ranking
from mcpsurfr.reply import gaps
from mcpsurfr.results import Collected, Filters, Listing, Question, Results, Skipped

_NAMED_MISSING = 3


def results_of(
    found: Collected, ranking: Ranking, next_step: str, notes: Sequence[str] = ()
) -> Results:
    """All of a reply but its passages. `next_step` is the advice for a weak match."""
    warnings = [*found.listing.warnings, *ranking.warnings]
    if ranking.weak:
        # First, since a small budget cuts the line short.
        warnings.insert(0, _weak_match(ranking.missing, next_step))
    warnings += gaps.briefly(found.pages.values())

    unsplit = [Skipped(found.pages[key].url, fault) for key, fault in ranking.faults.items()]
    best_first = [each.document.page for each in ranking.passages if not each.document.is_snippet]
    pages = {page.url: page for page in [*best_first, *found.pages.values()]}
    return Results(
        pages=tuple(pages.values()),
        skipped=(*found.skipped.values(), *unsplit),
        warnings=(*warnings, *notes),
        listing=found.listing,
        weak=ranking.weak,
    )


def after_a_weak_match(question: Question, listing: Listing, tools: Container[str]) -> str:
    """Offers whole pages by a call that the cached results will answer."""
    advice = "reword, or call read_url on a source" if "read_url" in tools else "reword"
    plain = question.filters == Filters() and question.backends == ("auto",)
    if listing.lasting and plain and "rag_search_ddgs" in tools:
        call = "rag_search_ddgs with this query"
    elif listing.lasting and "deep_research" in tools:
        call = "deep_research with this query, backend and filters"
    else:
        return advice
    return f"{advice}; for whole pages without a new search, call {call}"


def _weak_match(missing: Sequence[str], next_step: str) -> str:
    names = ", ".join(missing[:_NAMED_MISSING])
    return f"weak match (not found: {names}): {next_step}" if names else f"weak match: {next_step}"
