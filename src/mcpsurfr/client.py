"""Arguments in, a reply out: what the server and the command line both call."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from mcpsurfr.arguments import DEFAULT_TOKENS, Arguments, PageSearch, Read, Search, Topic
from mcpsurfr.faults import SearchError
from mcpsurfr.jobs import Pipeline, Progress, Request
from mcpsurfr.jobs.pages import Harvest
from mcpsurfr.jobs.passages import Findings
from mcpsurfr.jobs.research import merged, side_by_side
from mcpsurfr.reply import pages, part, passages, research
from mcpsurfr.settings import Settings

# A call stops gathering at the first, which leaves time to write what it has before the second.
_GATHER_S = 21.0
_CALL_S = 24.0
# The pages that stand in for a weak match.
_WHOLE_PAGES = 5
# A larger budget ranks more candidates, up to this many times the usual number.
_MOST_BREADTH = 6
# With more terms than this the cores are the wait, so each ranks fewer, and finds about 1% less.
_FEW_TERMS, _SHARED_BREADTH = 2, 0.6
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


class Calls:
    def __init__(self, settings: Settings) -> None:
        self.pipeline = Pipeline(settings)
        self._settings = settings
        self._running = 0

    def warm_up(self) -> None:
        self.pipeline.models.start(english=True)

    async def run(self, arguments: Arguments, progress: Progress) -> Reply:
        """Raises `SearchError` if there is nothing to return."""
        if self._running >= self._settings.max_calls:
            raise SearchError(f"Busy with {self._running} calls. Try again in a few seconds.")
        self._running += 1
        deadline = time.monotonic() + _GATHER_S
        try:
            async with asyncio.timeout(_CALL_S):
                match arguments:
                    case Search():
                        return await self._search(arguments, deadline, progress)
                    case PageSearch():
                        return await self._page_search(arguments, deadline, progress)
                    case Topic():
                        return await self._research(arguments, deadline, progress)
                    case _:
                        assert isinstance(arguments, Read)
                        return await self._read(arguments, deadline, progress)
        except TimeoutError:
            raise SearchError(f"Timed out after {_CALL_S:.0f} s. Try again.") from None
        finally:
            self._running -= 1

    async def _search(self, asked: Search, deadline: float, progress: Progress) -> Reply:
        request = Request(asked.query, (asked.backend,), asked.filters, keywords=asked.keywords)
        breadth = min(max(1, asked.max_tokens / DEFAULT_TOKENS), _MOST_BREADTH)
        found = await self.pipeline.passages(request, breadth, deadline, progress)
        found = replace(found, warnings=(*found.warnings, *asked.notes))
        answer = await self._answer(found, asked.max_tokens)
        best = [(page, asked.query) for page in found.pages[:_WHOLE_PAGES]]
        whole_pages = partial(self._pages, Harvest(best, found.skipped, found.warnings))
        data = {"query": asked.query, **answer.as_json()}
        return Reply(answer.text, data, weak=found.weak, whole_pages=whole_pages if best else None)

    async def _page_search(self, asked: PageSearch, deadline: float, progress: Progress) -> Reply:
        request = Request(asked.query, (asked.backend,), asked.filters, among=asked.num_results)
        harvest = await self.pipeline.pages(request, asked.top_k, deadline, progress)
        return await self._pages(harvest, asked.notes, include_urls=asked.include_urls)

    async def _research(self, asked: Topic, deadline: float, progress: Progress) -> Reply:
        max_bytes = self._settings.max_chars
        room = max(_LEAST_PAGES, max_bytes // pages.LEAST_PAGE_BYTES // len(asked.search_terms))
        count = min(asked.top_k_per_term, room)
        notes = [f"a reply has room for {count} pages a term"] * (count < asked.top_k_per_term)

        async def harvest(term: str) -> Harvest:
            request = Request(term, asked.backends, asked.filters, among=asked.num_results_per_term)
            if not asked.passages:
                return await self.pipeline.pages(request, count, deadline, progress)
            breadth = 1 if len(asked.search_terms) <= _FEW_TERMS else _SHARED_BREADTH
            found = await self.pipeline.passages(request, breadth, deadline, progress)
            # A skipped page's snippet is listed with it, and needs no place among the sources.
            unread = {page.url for page in found.skipped}
            kept = [entry for entry in found.passages if entry.passage.page.url not in unread]
            answer = await self._answer(
                replace(found, passages=kept), DEFAULT_TOKENS, max_sources=count
            )
            excerpts = [(research.as_page(source), term) for source in answer.sources]
            warnings = [*answer.warnings, *["no results"] * (not any(found.listed.values()))]
            return Harvest(excerpts, found.skipped, warnings, found.listed)

        harvests = await side_by_side(asked.search_terms, harvest)
        whole = await asyncio.to_thread(merged, harvests, excerpts=asked.passages)
        summary = research.summary(harvests, asked.backends, max_bytes=max_bytes)
        return await self._pages(
            whole, [*notes, *asked.notes], summary, include_urls=asked.include_urls
        )

    async def _read(self, asked: Read, deadline: float, progress: Progress) -> Reply:
        await progress("Reading the page")
        page = await self.pipeline.page(asked.url)
        if not asked.query:
            write = partial(part.part, max_bytes=self._settings.max_chars)
            return Reply(await asyncio.to_thread(write, page, asked.url, asked.offset, asked.notes))
        found = await self.pipeline.passages_of(page, asked.query, deadline)
        notes = (*found.warnings, *asked.notes)
        answer = await self._answer(replace(found, warnings=notes), DEFAULT_TOKENS)
        return Reply(answer.text)

    async def _answer(self, found: Findings, max_tokens: int, **limits: int) -> passages.Digest:
        return await asyncio.to_thread(
            passages.answer,
            found,
            max_tokens=max_tokens,
            max_bytes=self._settings.max_chars,
            **limits,
        )

    async def _pages(
        self,
        harvest: Harvest,
        notes: Sequence[str] = (),
        summary: Mapping[str, Any] | None = None,
        *,
        include_urls: bool = True,
    ) -> Reply:
        data = await asyncio.to_thread(
            pages.page_reply,
            harvest.pages,
            harvest.skipped,
            [*harvest.warnings, *notes],
            summary=summary,
            include_urls=include_urls,
            max_bytes=self._settings.max_chars,
        )
        return Reply(pages.as_text(data), data, is_json=True)
