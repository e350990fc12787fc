"""Keeps the cores busy with a cascade's work, off the event loop."""

import asyncio
import os
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

from mcpsurfr.page import Page
from mcpsurfr.rank.bm25 import Counts
from mcpsurfr.rank.cascade import Cascade
from mcpsurfr.rank.copies import says
from mcpsurfr.rank.passages import Passage, snippet_of, split
from mcpsurfr.results import Hit

# numpy lets go of the interpreter, so threads scale, until Python's share becomes the limit.
_THREADS = min(4, os.cpu_count() or 1)
_MODEL_THREADS = ThreadPoolExecutor(_THREADS, "mcpsurfr-rank")
_OPEN: set["Scoring"] = set()  # Those that share them.


class Scoring(ExitStack):
    """Leaving it drops the work that has not begun."""

    def __init__(self, cascade: Cascade) -> None:
        super().__init__()
        self.cascade = cascade
        self.snippets: dict[str, Passage] = {}
        self._adding: dict[asyncio.Future[Any], Callable[[Any], None]] = {}
        self._judging: dict[asyncio.Future[Any], Callable[[Any], None]] = {}
        _OPEN.add(self)
        self.callback(_OPEN.discard, self)
        self.callback(lambda: [future.cancel() for future in self.work])

    @property
    def work(self) -> list[asyncio.Future[Any]]:
        """Empty after `dispatch` once everything that was added is ranked."""
        return [*self._adding, *self._judging]

    def add_snippets(self, hits: Mapping[str, Hit]) -> None:
        new = {
            k: snippet_of(hit) for k, hit in hits.items() if hit.snippet and k not in self.snippets
        }
        if passages := list(new.values()):
            self.cascade.add(passages, self.cascade.count(passages))
            self.snippets |= new

    def add_page(self, key: str, page: Page) -> None:
        """Its snippet is dropped, unless that says what the page, as we got it, does not."""
        snippet = self.snippets.get(key)

        def prepare() -> tuple[list[Passage], Counts, bool]:
            passages = split(page)
            return (
                passages,
                self.cascade.count(passages),
                bool(snippet and says(page, snippet.text)),
            )

        def take(prepared: tuple[list[Passage], Counts, bool]) -> None:
            passages, counts, repeats_snippet = prepared
            self.cascade.add(passages, counts)
            if snippet and repeats_snippet:
                self.cascade.drop(snippet)

        self._adding[asyncio.ensure_future(asyncio.to_thread(prepare))] = take

    async def finish(self, deadline: float) -> None:
        while self.work and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait(self.work, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            self.collect()
            self.dispatch(more_to_come=False)

    def collect(self) -> None:
        for work in (self._adding, self._judging):
            for future in [future for future in work if future.done()]:
                work.pop(future)(future.result())

    def dispatch(self, *, more_to_come: bool) -> None:
        """Alone, a search scores ahead while it waits. In company that would delay the others."""
        sparing = (more_to_come or bool(self._adding)) and len(_OPEN) > 1
        loop = asyncio.get_running_loop()
        while len(self._judging) < _THREADS and (batch := self.cascade.next_batch(sparing=sparing)):
            future = loop.run_in_executor(_MODEL_THREADS, batch.run)
            self._judging[future] = partial(self.cascade.record, batch)
