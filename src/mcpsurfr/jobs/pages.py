"""The job of the page tools: the best few results, read whole."""

from functools import partial

from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.rank.results import assess_results, terms_for
from mcpsurfr.read.collector import Collector
from mcpsurfr.results import Question, Results

# Pages read beyond those wanted, so that a failure seldom costs a second wait.
_SPARE = 1
# What an engine lists at once. We never ask for its second page, which rate limits count too.
_RESULTS_PAGE = 10


async def best_pages(services: Services, question: Question, count: int, call: Call) -> Results:
    with Collector(services.sources, services.reader, question) as collector:
        await call.progress("Asking the engines")
        listing = await collector.first_results()
        terms, _ = terms_for(question, listing.hits)
        await call.progress("Reading pages")
        assess = partial(assess_results, terms)
        found = await collector.read(terms, assess, count + _SPARE, call.deadline, returned=count)

    ranked, read = list(found.hits), list(found.pages)[:count]
    # A spare that was never needed was not skipped, but a duplicate is always worth knowing of.
    wanted = ranked[: ranked.index(read[-1])] if len(read) == count else ranked
    skipped = [each for key, each in found.skipped.items() if key in wanted or each.is_duplicate]
    warnings = list(found.listing.warnings)
    if not ranked:
        warnings.append("no results")
    elif len(ranked) < count and count > _RESULTS_PAGE:
        warnings.append(f"the engines listed only {len(ranked)} of the {count} results asked for")
    return Results(
        pages=tuple(found.pages[key] for key in read),
        skipped=tuple(skipped),
        warnings=tuple(warnings),
        listing=found.listing,
    )
