"""One query's way through the sources: carries out the plan, and keeps what they list."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mcpsurfr import urls
from mcpsurfr.backends import Backend
from mcpsurfr.rank.results import is_on_topic
from mcpsurfr.results import Hit, Listing
from mcpsurfr.settings import Settings
from mcpsurfr.sources import choice, report
from mcpsurfr.sources.asker import Answer, Asker
from mcpsurfr.sources.ledger import Standing
from mcpsurfr.sources.merge import merge
from mcpsurfr.sources.plan import Ask, Attempt, Outcome, Snapshot, Wait, plan
from mcpsurfr.sources.query import Query

# Fewer results than this are worth another source's request.
_FULL_LIST = 5
# Other searches and processes change the ledger without telling us.
_LONGEST_SLEEP_S = 0.25


class Race:
    """`listing` is what has come so far. `on_change` is called whenever that is replaced.

    The races of one query share `requests`, so that no source gets it twice when `auto` stands in.
    """

    def __init__(
        self,
        query: Query,
        backend: str,
        settings: Settings,
        asker: Asker,
        requests: dict[Backend, asyncio.Task[Answer]],
        on_change: Callable[[], None],
    ) -> None:
        self.listing = Listing(expecting=True)
        self._query = query
        self._backend = backend
        self._settings = settings
        self._asker = asker
        self._requests = requests
        self._on_change = on_change
        self._tiers = choice.tiers(backend, query, settings)
        self._started = time.monotonic()
        self._attempts: dict[Backend, Attempt] = {}
        self._answers: dict[Backend, Answer] = {}
        self._doubted = self._closed = False
        self._timer = asyncio.get_running_loop().call_soon(self._advance)

    @property
    def answer_times(self) -> list[float]:
        return [answer.seconds for answer in self._answers.values() if not answer.fault]

    def doubt(self) -> None:
        """The results so far do not answer, so another opinion is worth a request."""
        if not self._doubted:
            self._doubted = True
            self._advance()

    def close(self) -> None:
        self._closed = True
        self._timer.cancel()

    def _advance(self) -> None:
        self._timer.cancel()
        while True:
            snapshot, now = self._snapshot(), time.monotonic()
            step = plan(snapshot, now)
            if not isinstance(step, Ask):
                break
            self._ask(step.backend)
        if isinstance(step, Wait):
            sleep_s = min(step.until - now, _LONGEST_SLEEP_S)
            self._timer = asyncio.get_running_loop().call_later(sleep_s, self._advance)
        listing = self._listing(snapshot, expecting=isinstance(step, Wait))
        if listing != self.listing:
            self.listing = listing
            self._on_change()

    def _snapshot(self) -> Snapshot:
        standings = self._asker.ledger.standings(b for tier in self._tiers for b in tier.backends)
        for backend in (standings.keys() & self._requests.keys()) - self._attempts.keys():
            standings[backend] = Standing()  # Its answer is to be had for nothing.
        attempts = tuple(self._attempts.values())
        return Snapshot(self._started, self._tiers, standings, attempts, self._doubted)

    def _ask(self, backend: Backend) -> None:
        """Another process may just have taken the last of its allowance; the next plan sees it."""
        if task := self._requests.get(backend) or self._asker.ask(backend, self._query):
            self._requests[backend] = task
            typical_s = self._asker.typical_s(backend)
            self._attempts[backend] = Attempt(backend, time.monotonic(), typical_s)
            task.add_done_callback(partial(self._take, backend))

    def _take(self, backend: Backend, task: asyncio.Task[Answer]) -> None:
        if self._closed or task.cancelled():
            return
        self._answers[backend] = task.result()
        # A new list may vouch for an earlier one.
        for each in self._answers:
            self._attempts[each] = replace(self._attempts[each], outcome=self._outcome(each))
        self._advance()

    def _outcome(self, backend: Backend) -> Outcome:
        answer = self._answers[backend]
        if answer.fault:
            return Outcome.FAILED
        if not answer.hits:
            return Outcome.EMPTY
        named = self._tiers[0].named and backend in self._tiers[0].backends
        if not (named or self._is_on_topic(backend, answer.hits)):
            return Outcome.OFF_TOPIC
        return Outcome.FULL if len(answer.hits) >= _FULL_LIST else Outcome.SHORT

    def _is_on_topic(self, backend: Backend, hits: Sequence[Hit]) -> bool:
        """Results in another language share few words with the query, but indexes agree on them."""
        if is_on_topic(self._query.text, hits):
            return True
        elsewhere = {
            urls.identity(hit.url)
            for other, answer in self._answers.items()
            if other.index != backend.index
            for hit in answer.hits
        }
        return any(urls.identity(hit.url) in elsewhere for hit in hits)

    def _listing(self, snapshot: Snapshot, *, expecting: bool) -> Listing:
        outcomes = {backend: self._attempts[backend].outcome for backend in self._answers}
        used = [b for b, outcome in outcomes.items() if outcome in (Outcome.FULL, Outcome.SHORT)]
        if not used and not expecting:
            used = [b for b, o in outcomes.items() if o is Outcome.OFF_TOPIC and not b.site]
        story = report.Story(self._query, self._backend, snapshot, self._answers, used)
        hits = merge({backend: self._answers[backend].hits for backend in used})
        return Listing(
            hits=tuple(hits),
            expecting=expecting,
            warnings=tuple(report.warnings(story, self._settings)),
            apis=tuple(backend.name for backend in used if backend.keyless_api),
            counts={"auto" if story.fell_back else self._backend: len(hits)},
            lasting=story.lasting,
            error="" if expecting else report.failure(story),
        )
