"""The job of `read_url`: part of one page, its outline, or the passages that answer a query."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from mcpsurfr import fragments, urls
from mcpsurfr.arguments import DEFAULT_TOKENS, Read
from mcpsurfr.faults import Cause, Fault, SearchError
from mcpsurfr.fragments import Selection
from mcpsurfr.jobs import follow
from mcpsurfr.jobs.services import Call, Services
from mcpsurfr.page import Page
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.ranker import Ranker
from mcpsurfr.rank.terms import Terms
from mcpsurfr.read.reader import cited_as
from mcpsurfr.read.scope import Scope
from mcpsurfr.replies import ReadResult
from mcpsurfr.reply import answer, gaps, notes, outline, part
from mcpsurfr.reply.answer import Budget
from mcpsurfr.reply.header import Ceiling, Header
from mcpsurfr.reply.part import Part
from mcpsurfr.results import Collected, Results

# Pages of one manual look alike, so that the answer is less often first. Each reply pays for more.
_FOLLOW_TOKENS = 1_500
_AFTER_A_WEAK_MATCH = "reword, or call read_url without a query"
_EMPTY = (
    Cause.NO_TEXT,
    Cause.NEEDS_SCRIPT,
    Cause.NO_BROWSER_EXTRA,
    Cause.NO_BROWSER,
    Cause.EMPTY_IN_BROWSER,
)
_UNKNOWN_ANCHOR = "no such anchor, so this is the whole page (outline=true lists its anchors)"


async def read(services: Services, asked: Read, call: Call) -> ReadResult:
    page = await _page(services, asked, call)
    selection = await asyncio.to_thread(fragments.select, page, asked.url)
    if selection.unknown:
        call = replace(call, notes=(_UNKNOWN_ANCHOR, *call.notes))
    if asked.query:
        return await _answer(services, asked, page, selection, call)

    tokens = asked.max_tokens or (outline.USUAL_TOKENS if asked.outline else None)
    ceiling = Ceiling(services.settings.max_chars, tokens)
    header = Header(page, asked.url, call.notes, ceiling)
    if asked.outline:
        shown = await asyncio.to_thread(
            outline.outline, page, asked.url, selection, header, asked.offset, ceiling
        )
    else:
        shown = await asyncio.to_thread(part.part, page, selection, header, asked.offset, ceiling)
    return _result(page, shown, Results(warnings=(*call.notes, *gaps.gaps_of(page))))


def _result(page: Page, shown: Part, results: Results) -> ReadResult:
    return ReadResult(
        text=shown.text,
        url=page.url,
        title=page.title,
        date=page.date,
        next_offset=shown.next_offset,
        next_page=page.next_page,
        sources=results.citations,
        warnings=results.warnings,
        weak=results.weak,
    )


async def _page(services: Services, asked: Read, call: Call) -> Page:
    await call.progress("Reading the page")
    scope = Scope(
        first_page=fragments.page_number(asked.url),
        whole=bool(asked.query),
        browser=True,
        deadline=call.deadline,
    )
    with services.reader.reading(asked.url, scope) as reading:
        page = await asyncio.shield(reading.outcome)
    if not isinstance(page, Fault):
        return cited_as(page, asked.url)
    if asked.query and asked.follow and page.cause in _EMPTY:
        # Its site's llms.txt may still lead somewhere.
        return Page(asked.url, "", (), gaps=(f"the first page was not read: {page}",))
    raise SearchError(f"Could not read {urls.readable(asked.url)}: {page}.")


async def _answer(
    services: Services, asked: Read, page: Page, selection: Selection, call: Call
) -> ReadResult:
    assert asked.query
    languages = Languages.of(asked.query, [block.text for block in page.blocks if block.main])
    terms = Terms.of(asked.query, english=languages.results_in_english)
    tokens = asked.max_tokens or (_FOLLOW_TOKENS if asked.follow else DEFAULT_TOKENS)
    budget = Budget(tokens, services.settings.max_chars, links=True)
    warnings = [*_coverage(page, asked.url, selection), *call.notes, *gaps.gaps_of(page)]
    searched = _narrowed(page, selection)
    with Ranker(services.cores, terms, languages, budget.breadth) as ranker:
        pages = [searched]
        if asked.follow:
            await call.progress("Following its links")
            followed = await follow.follow(services, page, terms, call.deadline)
            pages = [searched if each is page else each for each in followed.pages]
            warnings += followed.notes
        if not pages:
            raise SearchError(
                f"Could not search {urls.readable(asked.url)}: {'; '.join(warnings)}."
            )
        found = Collected(pages={each.url: each for each in pages})
        ranker.assess(found)
        ranking = await ranker.finish(call.deadline)
    if not ranking.passages:
        reason = next(iter(ranking.faults.values()), "too large to search in time")
        raise SearchError(f"Could not search the page: {reason}. Read it without a query.")
    results = notes.results_of(found, ranking, _AFTER_A_WEAK_MATCH, warnings)
    results = await asyncio.to_thread(answer.with_citations, results, ranking, budget)
    return _result(page, Part(answer.as_text(results, budget)), results)


def _narrowed(page: Page, selection: Selection) -> Page:
    """What is to be searched. Its gaps are told in full, and so not again in brief."""
    blocks = page.blocks
    if selection.anchor or len(selection.blocks) < sum(block.main for block in blocks):
        blocks = selection.headings + selection.blocks
    return replace(page, blocks=blocks, truncated=False, gaps=(), last_page=page.page_count)


def _coverage(page: Page, url: str, selection: Selection) -> Sequence[str]:
    if selection.anchor:
        return ["searched only this section; drop the #anchor for the whole page"]
    if page.next_page:
        return [f"searched only this page; the next is {urls.readable(page.next_page)}"]
    first = fragments.page_number(url)
    covered = f"searched pages {first}-{page.last_page} of {page.page_count}"
    if gaps.unread_pages(page):
        return [f"{covered}; go on with #page={page.last_page + 1}"]
    return [covered] if page.page_count and first > 1 else []
