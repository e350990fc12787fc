"""The job of the research tools: several terms side by side, and what they find as one list."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault, SearchError
from mcpsurfr.jobs.pages import best_pages
from mcpsurfr.jobs.search import gather
from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.page import Page
from mcpsurfr.rank.terms import Terms
from mcpsurfr.read.duplicates import repeats
from mcpsurfr.reply import answer, notes
from mcpsurfr.reply.answer import Budget
from mcpsurfr.reply.draft import Excerpt, citations_of
from mcpsurfr.results import Listing, Question, Research, Results, Skipped
from mcpsurfr.sources.discovery import in_turns

# With more terms than this the cores are the wait, so each ranks fewer, and finds about 1% less.
_FEW_TERMS, _SHARED_BREADTH = 2, 0.6
# Of a term, where a warning names it.
_NAMED_CHARS = 40


async def research_pages(
    services: Services, questions: Mapping[str, Question], count: int, call: Call
) -> Research:
    """Every term's best page, then every second best. One that several found serves them all."""
    by_term = await _side_by_side(questions, lambda q: best_pages(services, q, count, call))
    pages: list[Page] = []
    found_by: dict[str, list[str]] = {}
    duplicates = []
    everything = Terms.of(" ".join(questions), english=False)
    lists = ([(page, term) for page in results.pages] for term, results in by_term.items())
    for page, term in in_turns(lists):
        known = next((other for other in pages if repeats(page, other, everything)), None)
        if known is None:
            pages.append(page)
        elif urls.identity(known.url) != urls.identity(page.url):
            duplicates.append(Skipped(page.url, Fault(Cause.DUPLICATE)))
        found_by.setdefault((known or page).url, []).append(term)
    merged = _merged(by_term, [page.url for page in pages], duplicates)
    return Research(replace(merged, pages=tuple(pages)), by_term, found_by)


async def research_passages(
    services: Services, questions: Mapping[str, Question], budget: Budget, call: Call
) -> Research:
    """`budget` is for each term. A page that several found is quoted once, in its own order."""
    breadth = 1 if len(questions) <= _FEW_TERMS else _SHARED_BREADTH
    excerpts: dict[Question, list[Excerpt]] = {}

    async def passages(question: Question) -> Results:
        found, ranking = await gather(services, question, breadth, call)
        results = notes.results_of(found, ranking, "reword, or call read_url on a source")
        # A skipped page's snippet is listed with it, and needs no place among the sources.
        unread = {each.url for each in results.skipped}
        kept = [each for each in ranking.passages if each.document.page.url not in unread]
        choose = partial(answer.excerpts, results, replace(ranking, passages=kept), budget)
        excerpts[question] = await asyncio.to_thread(choose)
        if not found.hits:
            return replace(results, warnings=(*results.warnings, "no results"))
        return results

    by_term = await _side_by_side(questions, passages)
    lists = {term: excerpts.get(question, []) for term, question in questions.items()}
    citations = citations_of(list(in_turns(lists.values())))
    found_by = {
        citation.url: [term for term, own in lists.items() if _cites(own, citation.url)]
        for citation in citations
    }
    merged = _merged(by_term, [citation.url for citation in citations], [])
    return Research(replace(merged, citations=citations), by_term, found_by)


def _cites(excerpts: Sequence[Excerpt], url: str) -> bool:
    return any(urls.identity(each.document.page.url) == urls.identity(url) for each in excerpts)


async def _side_by_side(
    questions: Mapping[str, Question], job: Callable[[Question], Awaitable[Results]]
) -> dict[str, Results]:
    """A term that no engine answers is a warning, unless they all are."""
    errors: list[SearchError] = []

    async def attempt(question: Question) -> Results:
        try:
            return await job(question)
        except SearchError as error:
            errors.append(error)
            return Results(warnings=(str(error),))

    async with asyncio.TaskGroup() as group:
        tasks = {term: group.create_task(attempt(each)) for term, each in questions.items()}
    if len(errors) == len(questions):
        raise errors[0]
    return {term: task.result() for term, task in tasks.items()}


def _merged(
    by_term: Mapping[str, Results], returned: Sequence[str], duplicates: Sequence[Skipped]
) -> Results:
    """What the terms skipped and warned of, each once."""
    all_results = by_term.values()
    every_skipped = [*(each for results in all_results for each in results.skipped), *duplicates]
    skipped = {urls.identity(each.url): each for each in every_skipped}
    for url in returned:
        skipped.pop(urls.identity(url), None)
    warnings = []
    for note in dict.fromkeys(note for results in all_results for note in results.warnings):
        named = [term[:_NAMED_CHARS] for term, each in by_term.items() if note in each.warnings]
        warnings.append(note if len(named) == len(by_term) else f"{note} ({' | '.join(named)})")
    apis = dict.fromkeys(name for results in all_results for name in results.listing.apis)
    return Results(
        skipped=tuple(skipped.values()), warnings=tuple(warnings), listing=Listing(apis=tuple(apis))
    )
