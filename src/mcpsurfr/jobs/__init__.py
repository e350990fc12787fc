"""The three jobs: passages for a question, pages for a query, and one URL."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from mcpsurfr import urls
from mcpsurfr.arguments import MAX_RESULTS
from mcpsurfr.cache import Cache, size_of
from mcpsurfr.faults import Cause as Cause
from mcpsurfr.faults import Fault, ModelError, SearchError
from mcpsurfr.faults import Unreadable as Unreadable
from mcpsurfr.jobs.listing import Listings
from mcpsurfr.jobs.pages import Harvest, best_pages
from mcpsurfr.jobs.passages import Findings, gather
from mcpsurfr.jobs.scoring import Scoring
from mcpsurfr.jobs.shortlist import Shortlist
from mcpsurfr.page import Page
from mcpsurfr.rank.cascade import Cascade
from mcpsurfr.rank.models import Judges, Models
from mcpsurfr.rank.prospects import Prospects
from mcpsurfr.rank.terms import Terms, is_english
from mcpsurfr.read.reader import Reader
from mcpsurfr.results import Filters
from mcpsurfr.settings import Settings
from mcpsurfr.sources import Engines

Progress = Callable[[str], Awaitable[None]]

# Findings keep their pages alive, and are charged for them: this holds about eight searches.
_CACHE_MB = 5


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    backends: tuple[str, ...]
    filters: Filters
    keywords: tuple[str, ...] = ()
    among: int = MAX_RESULTS  # How many of each backend's results to consider.


@dataclass(frozen=True, slots=True)
class _Ranking:
    terms: Terms
    judges: Judges | None
    warnings: tuple[str, ...]


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.models = Models(settings)
        self._listings = Listings(Engines(settings))
        self._reader = Reader(settings)
        self._findings: Cache[Findings] = Cache(_CACHE_MB)

    async def passages(
        self, request: Request, breadth: float, deadline: float, progress: Progress
    ) -> Findings:
        """`breadth` is how many times the usual candidates to rank."""
        cached = self._findings.get((request, breadth))
        # What was ranked without a model is ranked again once that has come.
        if cached and (cached.by_meaning or not self.models.ready(english=cached.terms.english)):
            return cached
        self.models.start(english=is_english(request.query))
        async with self._shortlist(request, progress) as (shortlist, ranking):
            with Scoring(Cascade(ranking.terms, ranking.judges, breadth=breadth)) as scoring:
                await gather(shortlist, scoring, deadline)
            found = _findings(scoring, ranking, shortlist.pages.values())
            listing, skipped = shortlist.listing, shortlist.skipped(shortlist.hits)
            warnings = (*listing.warnings(), *found.warnings)
            found = replace(found, skipped=skipped, warnings=warnings, listed=shortlist.listed())
        # Asking again may do better than an encyclopedia alone, or a miss with pages still out.
        stopgap = (listing.warnings() and not listing.from_the_web) or (
            found.weak and shortlist.pending
        )
        if found.pages and not stopgap:
            self._findings.put((request, breadth), found, size_of(found.pages))
        return found

    async def pages(
        self, request: Request, count: int, deadline: float, progress: Progress
    ) -> Harvest:
        async with self._shortlist(request, progress, careful=False) as (shortlist, ranking):
            harvest = await best_pages(shortlist, request.query, count, deadline)
        return replace(harvest, warnings=[*harvest.warnings, *ranking.warnings])

    async def page(self, url: str) -> Page:
        with self._reader.reading(url) as reading:
            page = await asyncio.shield(reading.outcome)
        if isinstance(page, Fault):
            raise SearchError(f"Could not read {urls.readable(url)}: {page}.")
        return page

    async def passages_of(self, page: Page, query: str, deadline: float) -> Findings:
        sample = [block.text for block in page.blocks if block.main]
        ranking = await self._ranking(query, (), is_english(query, sample))
        with Scoring(Cascade(ranking.terms, ranking.judges)) as scoring:
            scoring.add_page(page.url, page)
            await scoring.finish(deadline)
        if not (found := _findings(scoring, ranking, [page])).passages:
            raise SearchError("The page is too large to search in time. Read it without a query.")
        return found

    @asynccontextmanager
    async def _shortlist(
        self, request: Request, progress: Progress, *, careful: bool = True
    ) -> AsyncIterator[tuple[Shortlist, _Ranking]]:
        with self._listings.open(request.query, request.backends, request.filters) as listing:
            await progress("Asking the engines")
            await listing.answered()
            said = [f"{hit.title} {hit.snippet}" for hit in listing.hits(request.among).values()]
            english = is_english(request.query, said)
            # Only English has a model quick enough for snippets, so no other is loaded for them.
            ranking = await self._ranking(
                request.query, request.keywords, english, careful or english
            )
            prospects = Prospects(ranking.terms, ranking.judges.quick if ranking.judges else None)
            await progress("Reading and ranking pages")
            with Shortlist(listing, self._reader, prospects, among=request.among) as shortlist:
                yield shortlist, ranking

    async def _ranking(
        self, query: str, keywords: tuple[str, ...], english: bool, by_meaning: bool = True
    ) -> _Ranking:
        terms = Terms(query, keywords, english=english)
        try:
            return _Ranking(
                terms, await self.models.judges(english=english) if by_meaning else None, ()
            )
        except ModelError as error:
            return _Ranking(terms, None, (f"ranked by keywords only ({error})",))


def _findings(scoring: Scoring, ranking: _Ranking, pages: Collection[Page]) -> Findings:
    cascade, warnings = scoring.cascade, list(ranking.warnings)
    if scoring.work:
        cascade.without_models()
        warnings.append("ran out of time; ranked what was ready, by keywords only")
    if cut := [urls.host(page.url) for page in pages if page.truncated]:
        warnings.append(f"truncated, so searched only in part: {', '.join(dict.fromkeys(cut))}")
    ranked = cascade.ranked()
    best_first = [entry.passage.page for entry in ranked if not entry.passage.snippet]
    return Findings(
        ranking.terms,
        ranked,
        weak=bool(ranked) and cascade.weak,
        pages=list({page.url: page for page in [*best_first, *pages]}.values()),
        warnings=warnings,
        by_meaning=bool(ranking.judges and not scoring.work),
    )
