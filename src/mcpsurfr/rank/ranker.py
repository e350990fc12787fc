"""Ranks pages as they arrive: workers count their words, and threads run the models."""

import asyncio
import os
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

from mcpsurfr.faults import Cause, Fault, ModelError, Unreadable
from mcpsurfr.page import Page
from mcpsurfr.rank import verdict
from mcpsurfr.rank.bridge import bridged
from mcpsurfr.rank.cascade import Batch, Cascade
from mcpsurfr.rank.document import Document, Index, index_page
from mcpsurfr.rank.evidence import Assessment, Evidence
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.models import Models
from mcpsurfr.rank.ranking import Ranking
from mcpsurfr.rank.scorers import Stage
from mcpsurfr.rank.terms import Terms
from mcpsurfr.results import Collected, Hit
from mcpsurfr.workers import Workers

# numpy lets go of the interpreter, so threads scale, until Python's share becomes the limit.
_THREADS = min(4, os.cpu_count() or 1)
# The least share of the usual candidates that is read, to tell whether more pages are worth a wait.
_FIRST_LOOK = 0.1
# The share of the pages from which more candidates may be read, while the last are awaited.
_MOSTLY_IN = 0.7
# How many times the usual candidates are read when words are a poor guide to them.
_WIDER = 2.0


class Cores:
    """What a process's rankers share."""

    def __init__(self, models: Models, workers: Workers) -> None:
        self.models = models
        self.workers = workers
        self.threads = ThreadPoolExecutor(_THREADS, "mcpsurfr-rank")
        self.rankers = 0


class Ranker:
    """A context manager. Leaving it drops the work that has not begun."""

    def __init__(
        self,
        cores: Cores,
        terms: Terms,
        languages: Languages,
        breadth: float = 1,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self._faults: dict[str, Fault] = {}  # By result: why a worker could not split its page.
        self._cores = cores
        self._terms = terms
        self._breadth = breadth
        self._on_change = on_change
        self._cascade = Cascade(terms)
        self._model_fault: Fault | None = None
        self._found = Collected()
        self._awaited: Collection[str] = ()  # The results whose pages are on their way.
        self._splitting: set[str] = set()
        self._widened = False
        self._documents: dict[str, Document | None] = {}  # None until its page is split.
        self._snippets: dict[Hit, Document] = {}
        self._searched: list[Document] = []
        self._preparing: set[asyncio.Future[Any]] = set()
        self._scoring: set[asyncio.Future[Any]] = set()
        self._error: BaseException | None = None
        # Pages in another language than the question are searched for more than its own words.
        self._terms_final = asyncio.Event()
        self._same_language = languages.question_in_english == languages.results_in_english
        if self._same_language:
            self._terms_final.set()
        self._begin(self._preparing, asyncio.ensure_future(self._load(languages)), lambda _: None)

    def __enter__(self) -> Self:
        self._cores.rankers += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._cores.rankers -= 1
        for future in self._preparing | self._scoring:
            future.cancel()

    def assess(self, found: Collected) -> Assessment:
        """Begins ranking whatever is new in `found`, and says how well it all answers so far."""
        if self._error:
            raise self._error
        self._found, self._awaited = found, found.under_way
        hits, pages = found.hits, found.pages
        for key in [key for key in pages if key not in self._documents]:
            self._documents[key] = None
            self._splitting.add(key)
            splitting = asyncio.ensure_future(self._split(key, pages[key], hits.get(key)))
            self._begin(self._preparing, splitting, partial(self._take_index, key, pages[key]))
        self._advance()
        busy = bool(self._preparing or self._scoring)
        if not any(self._documents.values()):
            return Assessment(Evidence.NONE, ranking=busy)
        evidence = Evidence.WEAK if self._verdict().weak else Evidence.SOME
        return Assessment(evidence, self._cascade.best_chance(snippets=False), busy)

    async def finish(self, deadline: float) -> Ranking:
        """Ranks what `assess` was last given."""
        self._awaited = ()
        self._advance()
        while (work := self._preparing | self._scoring) and time.monotonic() < deadline:
            await asyncio.wait(work, timeout=deadline - time.monotonic())
        if self._error:
            raise self._error
        warnings = []
        if self._model_fault:
            warnings.append(f"ranked by keywords only ({self._model_fault})")
        if self._scoring or (work and not self._cascade.best_chance(snippets=True)):
            self._cascade.without_models()
            warnings.append("ran out of time; ranked what was ready, by keywords only")
        for key, document in self._documents.items():
            if not document:
                self._faults.setdefault(key, Fault(Cause.TOO_SLOW))
        ranked, judged = self._cascade.ranked(self._breadth), self._verdict()
        weak, missing = bool(ranked) and judged.weak, judged.missing
        final = not (work or self._faults or (self._model_fault and self._model_fault.may_pass))
        return Ranking(self._terms, ranked, weak, missing, tuple(warnings), self._faults, final)

    async def _load(self, languages: Languages) -> None:
        stages: Sequence[Stage] = ()
        try:
            stages = await self._cores.models.stages(english=languages.english)
        except ModelError as error:
            self._model_fault = error.fault
        if not self._terms_final.is_set():
            snippets = [hit.snippet for hit in self._found.hits.values()]
            translator = stages[0].translator if stages else None
            self._terms = await asyncio.to_thread(bridged, self._terms, snippets, translator)
            self._terms_final.set()
        self._cascade, self._searched = Cascade(self._terms, stages), []

    async def _split(self, key: str, page: Page, hit: Hit | None) -> Index | None:
        snippet = hit.snippet if hit else ""
        await self._terms_final.wait()
        try:
            return await self._cores.workers.run(index_page, page, self._terms, snippet)
        except Unreadable as error:
            self._faults[key] = error.fault
            return None

    def _take_index(self, key: str, page: Page, index: Index | None) -> None:
        self._splitting.remove(key)
        self._documents[key] = Document(page, index) if index else None

    def _begin(
        self,
        work: set[asyncio.Future[Any]],
        future: asyncio.Future[Any],
        take: Callable[[Any], None],
    ) -> None:
        def ended(_: object) -> None:
            work.discard(future)
            if future.cancelled():
                return
            try:
                take(future.result())
                self._advance()
            except Exception as error:  # It belongs to the call, not to the event loop.
                self._error = error
            self._on_change()

        work.add(future)
        future.add_done_callback(ended)

    def _advance(self) -> None:
        if not self._terms_final.is_set():
            return
        if (documents := self._current_documents()) != self._searched:
            self._searched = documents
            self._cascade.search(documents)
        loop = asyncio.get_running_loop()
        while len(self._scoring) < _THREADS and (batch := self._next_batch()):
            future = loop.run_in_executor(self._cores.threads, batch.run)
            self._begin(self._scoring, future, partial(self._cascade.record, batch))

    def _next_batch(self) -> Batch | None:
        """It reads the share of the candidates that has arrived, so later pages displace few."""
        arrived = self._arrived()
        if arrived < 1 and self._cores.rankers > 1:
            arrived = 0  # Reading ahead would delay the other searches.
        breadth = self._breadth * max(arrived, _FIRST_LOOK)
        batch = self._cascade.next_batch(breadth)
        # Only once the last scores are in, since they may settle the question.
        if batch or arrived < _MOSTLY_IN or (self._scoring and not self._widened):
            return batch
        self._widened = not self._same_language or self._cascade.is_unsure
        return self._cascade.next_batch(_WIDER * breadth) if self._widened else None

    def _arrived(self) -> float:
        """The share of the pages that is ready. The first count most, as they hold most answers."""
        missing = {*self._awaited, *self._splitting}
        if not missing:
            return 1
        in_order = self._found.hits or self._found.pages
        keys = [key for key in in_order if key in missing or key in self._documents]
        weights = {key: 1 / place for place, key in enumerate(keys, 1)}
        ready = sum(weight for key, weight in weights.items() if key not in missing)
        return ready / sum(weights.values()) if keys else 0

    def _current_documents(self) -> list[Document]:
        """Each page, and each snippet unless its page says the same."""
        pages = {key: self._documents.get(key) for key in self._found.pages}
        documents = [document for document in pages.values() if document]
        for key, hit in self._found.hits.items():
            page, skipped = pages.get(key), self._found.skipped.get(key)
            said = (page and page.index.has_snippet) or (skipped and skipped.is_duplicate)
            if hit.snippet and not said:
                if hit not in self._snippets:
                    self._snippets[hit] = Document.of_snippet(hit, self._terms)
                documents.append(self._snippets[hit])
        return documents

    def _verdict(self) -> verdict.Verdict:
        return verdict.verdict_of(self._cascade, same_language=self._same_language)
