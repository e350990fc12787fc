"""Arguments in, a reply out: the one entry that the server and the command line call."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from mcpsurfr.arguments import DEFAULT_TOKENS, Arguments, PageSearch, Read, Search, Topic
from mcpsurfr.faults import SearchError
from mcpsurfr.jobs import pages, read, research, search
from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.reply import answer, data
from mcpsurfr.reply.answer import Budget
from mcpsurfr.results import Filters, Question
from mcpsurfr.settings import Settings
from mcpsurfr.sources.query import typed_filters

# A call stops gathering at the first, which leaves time to write what it has before the second.
_GATHER_S = 21.0
_CALL_S = 24.0
# The pages that stand in for a weak match.
_WHOLE_PAGES = 5
# Pages a term that are read however small the budget, since terms often find the same ones.
_LEAST_PAGES = 3


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    data: dict[str, Any] = field(default_factory=dict)
    is_json: bool = False  # `text` is `data`, written out.
    weak: bool = False
    # The same search as whole pages, without searching again.
    whole_pages: Callable[[], Awaitable["Reply"]] | None = None


class Client:
    def __init__(self, settings: Settings) -> None:
        self.services = Services(settings)
        self._settings = settings
        self._running = 0

    def warm_up(self) -> None:
        self.services.warm_up()

    async def close(self, grace_s: float = 0) -> None:
        await self.services.close(grace_s)

    async def run(self, arguments: Arguments, progress: Callable[[str], Awaitable[None]]) -> Reply:
        """Raises `SearchError` if there is nothing to return."""
        if self._running >= self._settings.max_calls:
            raise SearchError(f"Busy with {self._running} calls. Try again in a few seconds.")
        self._running += 1
        call = Call(time.monotonic() + _GATHER_S, progress, arguments.notes)
        try:
            with self.services.in_use():
                async with asyncio.timeout(_CALL_S):
                    return await self._answer(arguments, call)
        except TimeoutError:
            raise SearchError(f"Timed out after {_CALL_S:.0f} s. Try again.") from None
        finally:
            self._running -= 1

    async def _answer(self, arguments: Arguments, call: Call) -> Reply:
        match arguments:
            case Search():
                return await self._search(arguments, call)
            case PageSearch():
                return await self._page_search(arguments, call)
            case Topic():
                return await self._research(arguments, call)
            case _:
                assert isinstance(arguments, Read)
                return await self._read(arguments, call)

    async def _search(self, asked: Search, call: Call) -> Reply:
        question = _question(asked.query, asked.filters, (asked.backend,))
        question = replace(question, keywords=asked.keywords)
        self.services.cores.models.prepare(question.text)
        budget = Budget(asked.max_tokens, self._settings.max_chars)
        results = await search.search(self.services, question, budget, call)
        warnings = (*results.listing.warnings, *call.notes)
        best = replace(results, pages=results.pages[:_WHOLE_PAGES], warnings=warnings)
        whole_pages = partial(self._json, data.of_pages, best, question.text, include_urls=True)
        return Reply(
            answer.as_text(results, budget),
            data.of_search(asked.query, results),
            weak=results.weak,
            whole_pages=whole_pages if best.pages else None,
        )

    async def _page_search(self, asked: PageSearch, call: Call) -> Reply:
        question = _question(asked.query, asked.filters, (asked.backend,), asked.num_results)
        results = await pages.best_pages(self.services, question, asked.top_k, call)
        results = replace(results, warnings=(*results.warnings, *call.notes))
        return await self._json(
            data.of_pages, results, question.text, include_urls=asked.include_urls
        )

    async def _research(self, asked: Topic, call: Call) -> Reply:
        max_bytes, notes = self._settings.max_chars, call.notes
        room = max(_LEAST_PAGES, max_bytes // data.LEAST_PAGE_BYTES // len(asked.search_terms))
        count = min(asked.top_k_per_term, room)
        if count < asked.top_k_per_term:
            notes = (f"a reply has room for {count} pages a term", *notes)
        questions = {
            term: _question(term, asked.filters, asked.backends, asked.num_results_per_term)
            for term in asked.search_terms
        }
        if asked.passages:
            self.services.cores.models.prepare(asked.search_terms[0])
            budget = Budget(DEFAULT_TOKENS, max_bytes, sources=count)
            found = await research.research_passages(self.services, questions, budget, call)
        else:
            found = await research.research_pages(self.services, questions, count, call)
        merged = replace(found.merged, warnings=(*found.merged.warnings, *notes))
        found = replace(found, merged=merged)
        return await self._json(
            data.of_research, found, asked.backends, include_urls=asked.include_urls
        )

    async def _read(self, asked: Read, call: Call) -> Reply:
        if asked.query:
            self.services.cores.models.prepare(asked.query)
        return Reply(await read.read(self.services, asked, call))

    async def _json(
        self, write: Callable[..., dict[str, Any]], *parts: object, include_urls: bool
    ) -> Reply:
        written = await asyncio.to_thread(
            write, *parts, include_urls=include_urls, max_bytes=self._settings.max_chars
        )
        return Reply(json.dumps(written, ensure_ascii=False), written, is_json=True)


def _question(
    query: str, filters: Filters, backends: tuple[str, ...], among: int | None = None
) -> Question:
    return Question(*typed_filters(query, filters), backends, among=among)
