"""Several terms side by side, and their pages as one list."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from mcpsurfr import urls
from mcpsurfr.faults import SearchError
from mcpsurfr.jobs.listing import in_turns
from mcpsurfr.jobs.pages import Harvest
from mcpsurfr.page import Page
from mcpsurfr.rank.copies import Fingerprint

# Of a term, where a warning names it.
_NAMED_CHARS = 40


async def side_by_side(
    terms: Sequence[str], harvest: Callable[[str], Awaitable[Harvest]]
) -> dict[str, Harvest]:
    """A term that no engine answers is a warning, unless they all are."""
    errors: list[SearchError] = []

    async def attempt(term: str) -> Harvest:
        try:
            return await harvest(term)
        except SearchError as error:
            errors.append(error)
            return Harvest([], [], ["no engine answered"])

    async with asyncio.TaskGroup() as group:
        tasks = {term: group.create_task(attempt(term)) for term in terms}
    if len(errors) == len(terms):
        raise errors[0]
    return {term: task.result() for term, task in tasks.items()}


def merged(harvests: Mapping[str, Harvest], *, excerpts: bool) -> Harvest:
    """Every term's best page, then every second best. One that several found serves them all."""
    pages: list[tuple[Page, str]] = []
    prints: list[Fingerprint] = []
    for page, term in in_turns(harvest.pages for harvest in harvests.values()):
        fingerprint = Fingerprint.of(page)
        same = next((n for n, other in enumerate(prints) if other.matches(fingerprint)), None)
        if same is None:
            pages.append((page, term))
            prints.append(fingerprint)
            continue
        known, terms = pages[same]
        if excerpts:
            known = replace(known, blocks=tuple(dict.fromkeys(known.blocks + page.blocks)))
        pages[same] = known, f"{terms} {term}"

    read = {fingerprint.address for fingerprint in prints}
    skipped = {urls.identity(s.url): s for harvest in harvests.values() for s in harvest.skipped}
    warnings = []
    for note in dict.fromkeys(chain(*(harvest.warnings for harvest in harvests.values()))):
        named = [term[:_NAMED_CHARS] for term, h in harvests.items() if note in h.warnings]
        warnings.append(note if len(named) == len(harvests) else f"{note} ({' | '.join(named)})")
    return Harvest(pages, [page for key, page in skipped.items() if key not in read], warnings)
