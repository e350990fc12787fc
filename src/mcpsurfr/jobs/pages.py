"""The job of the page tools: the best few results, read whole."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mcpsurfr.jobs.shortlist import Shortlist
from mcpsurfr.page import Page
from mcpsurfr.results import Skipped

# Pages read beyond those wanted, so that a failure seldom costs a second wait.
_SPARE = 1
# In typical downloads: how long to wait for more engines while the list is short, and for a slow
# page that no other can replace.
_MORE_ENGINES = 2.0
_IRREPLACEABLE = 12.0
# What an engine lists at once. We never ask for its second page, which rate limits count too.
_RESULTS_PAGE = 10


@dataclass(frozen=True, slots=True)
class Harvest:
    pages: Sequence[tuple[Page, str]]  # Best first, each with the query that found it.
    skipped: Sequence[Skipped]
    warnings: Sequence[str]
    listed: Mapping[str, int] = field(default_factory=dict)  # Results, by backend.


async def best_pages(shortlist: Shortlist, query: str, count: int, deadline: float) -> Harvest:
    listing = shortlist.listing
    while True:
        await shortlist.advance(count + _SPARE)
        best = shortlist.best(count)
        waited = (time.monotonic() - listing.answered_at) / shortlist.typical_s
        waiting = (
            listing.unheard
            or not (listing.from_the_web or shortlist.heard_all)
            or any(key in shortlist.pending for key in best)
            or (len(best) < count and not shortlist.heard_all and waited < _MORE_ENGINES)
            or (
                len(best) < count
                and any(not shortlist.late(k, _IRREPLACEABLE) for k in shortlist.pending)
            )
        )
        if not waiting or time.monotonic() > deadline:
            break
        await shortlist.wait()

    read = [key for key in shortlist.hits if key in shortlist.pages][:count]
    # A spare that was never needed was not skipped.
    ranked = list(shortlist.hits)
    wanted = ranked[: ranked.index(read[-1])] if len(read) == count else ranked
    shortfall = []
    if not ranked or (len(ranked) < count and count > _RESULTS_PAGE):
        few = f"the engines listed only {len(ranked)} of the {count} results asked for"
        shortfall = [few if ranked else "no results"]
    return Harvest(
        [(shortlist.pages[key], query) for key in read],
        shortlist.skipped(wanted),
        [*listing.warnings(), *shortfall],
        shortlist.listed(),
    )
