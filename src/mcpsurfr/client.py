"""Arguments in, a reply out: the one entry for Python, the server and the command line."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

import msgspec

from mcpsurfr.arguments import DEFAULT_TOKENS, Arguments, PageSearch, Read, Research, Search, Topic
from mcpsurfr.faults import SearchError
from mcpsurfr.jobs import pages, read, research, search
from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.rank import blas
from mcpsurfr.replies import ReadResult, ResearchResult, SearchResult
from mcpsurfr.reply import answer, data
from mcpsurfr.reply.answer import Budget
from mcpsurfr.results import Filters, Question, Recency
from mcpsurfr.settings import Settings
from mcpsurfr.sources.query import typed_filters
from mcpsurfr.threads import GuestLoop

# A call stops gathering at the first, which leaves time to write what it has before the second.
_GATHER_S = 21.0
_CALL_S = 24.0
# The pages that stand in for a weak match.
_WHOLE_PAGES = 5
# Pages a term that are read however small the budget, since terms often find the same ones.
_LEAST_PAGES = 3

Progress = Callable[[str], Awaitable[None]]
# A list, or its items in one string.
Words = Sequence[str] | str | None
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    data: dict[str, Any] = field(default_factory=dict)
    is_json: bool = False  # `text` is `data`, written out.
    weak: bool = False
    # The same search as whole pages, without searching again.
    whole_pages: Callable[[], Awaitable["Reply"]] | None = None


class Client:
    """Searches and reads the web. Its calls may run at once, and share caches and models.

    In a program that is not mcpsurfr's own, use it with `async with`, and call `search`, `read`
    and `research`. They take the tools' arguments, with `None` for a default, and raise
    `SearchError` where a tool would return an error.

    The server and the command line own their process, and call `run` and `close` on its loop.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        """Without `settings`, reads the environment's. Raises `SettingError`."""
        settings = settings or Settings.from_environment()
        self.services = Services(settings)
        self._settings = settings
        self._running = 0
        self._loop: GuestLoop | None = None
        self._guest_calls: set[asyncio.Task[object]] = set()

    async def __aenter__(self) -> Self:
        if self._loop:
            raise RuntimeError("A Client can be entered only once.")
        self._loop = GuestLoop()
        return self

    async def __aexit__(self, *_: object) -> None:
        assert self._loop
        await self._loop.close(self._leave)

    async def search(
        self,
        query: str,
        *,
        keywords: Words = None,
        backend: str | None = None,
        max_tokens: int | None = None,
        recency: Recency | None = None,
        region: str | None = None,
        include_domains: Words = None,
        exclude_domains: Words = None,
        news: bool | None = None,
    ) -> SearchResult:
        """The passages that answer a question: the tool `search`."""
        sent = {
            "query": query,
            "keywords": keywords,
            "backend": backend,
            "max_tokens": max_tokens,
            "recency": recency,
            "region": region,
            "include_domains": include_domains,
            "exclude_domains": exclude_domains,
            "news": news,
        }
        return await self._as_guest(Search.parse(sent), SearchResult)

    async def read(
        self,
        url: str,
        *,
        query: str | None = None,
        follow: bool | None = None,
        outline: bool | None = None,
        max_tokens: int | None = None,
        offset: int | None = None,
    ) -> ReadResult:
        """A page or a file as Markdown: the tool `read_url`."""
        sent = {
            "url": url,
            "query": query,
            "follow": follow,
            "outline": outline,
            "max_tokens": max_tokens,
            "offset": offset,
        }
        return await self._as_guest(Read.parse(sent), ReadResult)

    async def research(
        self,
        search_terms: Sequence[str] | str,
        *,
        backends: Words = None,
        num_results_per_term: int | None = None,
        top_k_per_term: int | None = None,
        include_urls: bool | None = None,
        passages: bool | None = None,
        recency: Recency | None = None,
        region: str | None = None,
        include_domains: Words = None,
        exclude_domains: Words = None,
        news: bool | None = None,
    ) -> ResearchResult:
        """The best pages or passages for several terms: the tool `deep_research`."""
        sent = {
            "search_terms": search_terms,
            "backends": backends,
            "num_results_per_term": num_results_per_term,
            "top_k_per_term": top_k_per_term,
            "include_urls": include_urls,
            "passages": passages,
            "recency": recency,
            "region": region,
            "include_domains": include_domains,
            "exclude_domains": exclude_domains,
            "news": news,
        }
        return await self._as_guest(Research.parse(sent), ResearchResult)

    def warm_up(self) -> None:
        self.services.warm_up()

    async def close(self, grace_s: float = 0) -> None:
        await self.services.close(grace_s)

    async def run(self, arguments: Arguments, progress: Progress) -> Reply:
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

    async def run_patiently(self, arguments: Arguments, progress: Progress) -> Reply:
        """As `run`, for a caller that can wait for a model's download."""
        models = self.services.cores.models
        reply = await self.run(arguments, progress)
        if models.downloading:
            await progress("Downloading the ranking models, once")
        if await models.downloads():
            return await self.run(arguments, progress)  # The pages are still in memory.
        return reply

    async def _as_guest(self, arguments: Arguments, kind: type[Result]) -> Result:
        if not self._loop or self._loop.closing.is_set():
            raise RuntimeError("Call this inside `async with mcpsurfr.Client() as client:`.")
        reply = await self._loop.run(self._run_quietly(arguments))
        fields = reply.data | {"text": reply.text, "weak": reply.weak}
        return msgspec.convert(fields, kind)

    async def _run_quietly(self, arguments: Arguments) -> Reply:
        async def unheard(_: str) -> None:
            pass

        call = asyncio.current_task()
        assert call
        self._guest_calls.add(call)
        call.add_done_callback(self._guest_calls.discard)
        with blas.one_thread():
            return await self.run_patiently(arguments, unheard)

    async def _leave(self) -> None:
        """Calls that are still under way are cancelled."""
        for call in self._guest_calls:
            call.cancel()
        await asyncio.gather(*self._guest_calls, return_exceptions=True)
        await self.close()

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
        result = await read.read(self.services, asked, call)
        return Reply(result.text, asdict(result), weak=result.weak)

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
