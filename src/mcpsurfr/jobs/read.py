"""The job of `read_url`: one page, or the passages of it that answer a query."""

import asyncio

from mcpsurfr import urls
from mcpsurfr.faults import Fault, SearchError
from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.page import Page
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.ranker import Ranker
from mcpsurfr.rank.terms import Terms
from mcpsurfr.read.reader import cited_as
from mcpsurfr.reply import answer, notes
from mcpsurfr.reply.answer import Budget
from mcpsurfr.results import Collected, Results

_AFTER_A_WEAK_MATCH = "reword, or call read_url without a query"


async def read(services: Services, url: str, call: Call) -> Page:
    await call.progress("Reading the page")
    with services.reader.reading(url) as reading:
        page = await asyncio.shield(reading.outcome)
    if isinstance(page, Fault):
        raise SearchError(f"Could not read {urls.readable(url)}: {page}.")
    return cited_as(page, url)


async def search_page(
    services: Services, page: Page, query: str, budget: Budget, call: Call
) -> Results:
    languages = Languages.of(query, [block.text for block in page.blocks if block.main])
    terms = Terms.of(query, english=languages.results_in_english)
    found = Collected(pages={page.url: page})
    with Ranker(services.cores, terms, languages, budget.breadth) as ranker:
        ranker.assess(found)
        ranking = await ranker.finish(call.deadline)
    if not ranking.passages:
        reason = next(iter(ranking.faults.values()), "too large to search in time")
        raise SearchError(f"Could not search the page: {reason}. Read it without a query.")
    results = notes.results_of(found, ranking, _AFTER_A_WEAK_MATCH, call.notes)
    return await asyncio.to_thread(answer.with_citations, results, ranking, budget)
