"""A whole search: discover results, read their pages, rank the passages, and pack the best."""

import asyncio

from mcpsurfr.cache import size_of
from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.rank.ranker import Ranker
from mcpsurfr.rank.ranking import Ranking
from mcpsurfr.rank.results import terms_for
from mcpsurfr.read.collector import Collector
from mcpsurfr.reply import answer, notes
from mcpsurfr.reply.answer import Budget
from mcpsurfr.results import Collected, Question, Results

# Results read for one question. More finds more answers, and costs requests and CPU.
_PAGES = 10


async def search(services: Services, question: Question, budget: Budget, call: Call) -> Results:
    found, ranking = await gather(services, question, budget.breadth, call)
    next_step = notes.after_a_weak_match(question, found.listing, services.settings.tools)
    results = notes.results_of(found, ranking, next_step, call.notes)
    return await asyncio.to_thread(answer.with_citations, results, ranking, budget)


async def gather(
    services: Services, question: Question, breadth: float, call: Call
) -> tuple[Collected, Ranking]:
    """`breadth` is how many times the usual candidates to rank."""
    if cached := services.searches.get((question, breadth)):
        return cached.value

    with Collector(services.sources, services.reader, question) as collector:
        await call.progress("Asking the engines")
        listing = await collector.first_results()
        terms, languages = terms_for(question, listing.hits)

        # Each page is ranked as it arrives, and the ranking says how long to wait for the rest.
        await call.progress("Reading and ranking pages")
        with Ranker(services.cores, terms, languages, breadth, collector.wake) as ranker:
            found = await collector.read(terms, ranker.assess, _PAGES, call.deadline)
            ranking = await ranker.finish(call.deadline)

    if found.lasting and ranking.final:
        size = size_of(found.pages.values())
        services.searches.put((question, breadth), (found, ranking), size, found.fetched_at)
    return found, ranking
