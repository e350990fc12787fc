"""One question's results and their pages, as they arrive: carries out what `waiting` decides."""

import asyncio
import re
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Self

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault, SearchError
from mcpsurfr.page import Page
from mcpsurfr.rank import versions
from mcpsurfr.rank.evidence import Assessment
from mcpsurfr.rank.results import matches, ordered
from mcpsurfr.rank.terms import Terms
from mcpsurfr.read import waiting
from mcpsurfr.read.duplicates import Duplicates
from mcpsurfr.read.reader import Reader, Reading, cited_as
from mcpsurfr.read.waiting import State
from mcpsurfr.results import Collected, Hit, Listing, Question, Skipped
from mcpsurfr.sources.discovery import Discovery, Sources

# No page is expected sooner than this, however fast the last ones were.
LEAST_TYPICAL_S = 0.3
# An engine's answer against a page's download, for a link that has just turned slow.
_PAGE_PER_ENGINE = 0.7
_PDF = re.compile(r"[./]pdf(?:$|[/?#])", re.IGNORECASE)


class Collector:
    """A context manager. Leaving it stops what is still being read."""

    def __init__(self, sources: Sources, reader: Reader, question: Question) -> None:
        self._reader = reader
        self._question = question
        self._changed = asyncio.Event()
        self._discovery = Discovery(sources, question, self.wake)
        self._listed_at = time.monotonic()
        self._listed: tuple[Hit, ...] = ()
        self._hits: dict[str, Hit] = {}
        self._matches: dict[str, float] = {}
        self._asked_for: set[str] = set()
        self._readings: dict[str, Reading] = {}
        self._outcomes: dict[str, Page | Fault] = {}
        self._duplicates = Duplicates()
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._discovery.close(keep=error is None)
        self._open.close()

    def wake(self) -> None:
        self._changed.set()

    async def first_results(self) -> Listing:
        """Waits until there are some, or can be none. Raises if no source would say which."""
        while (listing := self._discovery.listing).expecting and not listing.hits:
            await self._changed.wait()
            self._changed.clear()
        self._listed_at = time.monotonic()
        if listing.error:
            raise SearchError(listing.error)
        return listing

    async def read(
        self,
        terms: Terms,
        assess: Callable[[Collected], Assessment],
        width: int,
        deadline: float,
        *,
        returned: int | None = None,
    ) -> Collected:
        """Reads the best `width` results until no more are worth waiting for.

        `assess` is shown what has come after every event, and says how well that answers.
        """
        doubted = False
        # The first pages are asked for before anything else is done.
        self._order(self._discovery.listing, terms)
        self._start(tuple(self._hits)[:width])
        while True:
            self._changed.clear()
            collected = self._collected(terms)
            assessment = assess(collected)
            now = time.monotonic()
            decision = waiting.decide(self._snapshot(collected, assessment, width, returned), now)
            if now >= deadline:
                return collected
            if decision.doubt and not doubted:
                doubted = True
                self._discovery.doubt()
            elif decision.until is None:
                return collected
            elif decision.start:
                self._start(decision.start)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(decision.until, deadline) - now):
                        await self._changed.wait()

    def _start(self, keys: tuple[str, ...]) -> None:
        for key in keys:
            reading = self._open.enter_context(self._reader.reading(self._hits[key].url))
            reading.outcome.add_done_callback(lambda _: self.wake())
            self._readings[key] = reading

    def _collected(self, terms: Terms) -> Collected:
        listing = self._discovery.listing
        if listing.hits != self._listed:
            self._order(listing, terms)
        for key, reading in self._readings.items():
            if key not in self._outcomes and reading.outcome.done():
                self._outcomes[key] = self._checked(reading.outcome.result(), self._hits[key])

        pages: dict[str, Page] = {}
        skipped: dict[str, Skipped] = {}
        for key in filter(self._readings.__contains__, self._hits):
            outcome, hit = self._outcomes.get(key, Fault(Cause.TOO_SLOW)), self._hits[key]
            if isinstance(outcome, Page) and self._duplicates.repeats(key, outcome, pages, terms):
                outcome = Fault(Cause.DUPLICATE)
            if isinstance(outcome, Page):
                pages[key] = outcome
            else:
                skipped[key] = Skipped(hit.url, outcome, hit.snippet)
        readings = self._readings.values()
        fetched_at = min([self._discovery.fetched_at, *(each.fetched_at for each in readings)])
        lasting = listing.lasting and all(each.lasting for each in readings)
        under_way = frozenset(self._readings.keys() - self._outcomes.keys())
        return Collected(listing, self._hits, pages, skipped, under_way, fetched_at, lasting)

    def _order(self, listing: Listing, terms: Terms) -> None:
        self._listed = listing.hits
        hits = {urls.identity(hit.url): hit for hit in ordered(listing.hits, terms)}
        # One that a later list has pushed out of the first few is still being read.
        begun = {key: self._hits[key] for key in self._readings if key not in hits}
        self._hits = hits | begun
        self._matches = dict(zip(hits, matches(list(hits.values()), terms).tolist(), strict=True))
        asked_for = versions.asked_for(terms.question, list(hits.values()))
        self._asked_for = {key for key, hit in hits.items() if hit in asked_for}

    def _checked(self, outcome: Page | Fault, hit: Hit) -> Page | Fault:
        if isinstance(outcome, Fault):
            return outcome
        if not urls.admitted(outcome.url, self._question.filters):
            return Fault(Cause.OUTSIDE_FILTER)
        page = cited_as(outcome, hit.url)
        return replace(page, title=page.title or hit.title, date=page.date or hit.date)

    def _snapshot(
        self, collected: Collected, assessment: Assessment, width: int, returned: int | None
    ) -> waiting.Snapshot:
        results = []
        for key, hit in self._hits.items():
            state, since = self._state(key, collected)
            match = self._matches.get(key, 0)
            is_pdf = bool(_PDF.search(hit.url))
            results.append(waiting.Result(key, state, since, match, is_pdf, key in self._asked_for))
        return waiting.Snapshot(
            results,
            width,
            self._listed_at,
            self._typical_s(),
            assessment.evidence,
            returned,
            expecting=collected.listing.expecting,
            unheard=self._discovery.unheard,
            ranking=assessment.ranking,
            chance=assessment.chance,
        )

    def _state(self, key: str, collected: Collected) -> tuple[State, float]:
        reading = self._readings.get(key)
        if not reading:
            return State.UNREAD, 0
        if key in self._outcomes:
            return State.READ if key in collected.pages else State.LOST, 0
        if reading.download_s is None:
            return State.DOWNLOADING, reading.started
        return State.PARSING, reading.started + reading.download_s

    def _typical_s(self) -> float:
        """How long a page should take, by recent calls and by this one."""
        by_engine = _PAGE_PER_ENGINE * self._discovery.answer_s
        downloads = [r.download_s for r in self._readings.values() if r.download_s is not None]
        by_this_call = statistics.median(downloads) if len(downloads) > 2 else by_engine
        return max(LEAST_TYPICAL_S, by_this_call, self._reader.pace.typical(by_engine))
