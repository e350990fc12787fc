"""The job of `search`: rank pages as they arrive, and know when to stop waiting for the rest."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mcpsurfr.jobs.scoring import Scoring
from mcpsurfr.jobs.shortlist import Shortlist
from mcpsurfr.page import Page
from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.terms import Terms
from mcpsurfr.results import Skipped

# Results read for one question. More finds more answers, and costs requests and CPU.
_PAGES = 10
# Fewer results than this are worth another engine's wait.
_SHORT_LIST = 8
# From this score of the careful model, another page is seldom better.
_GOOD = 3.0
# In typical downloads: how long a page is waited for, by the evidence so far, if it is unlikely
# and if it is likely. Longer finds more answers, and every search with a stuck page pays for it.
_PATIENCE = {
    "good": (1.6, 2.7),
    "fair": (2.3, 3.8),
    "weak": (3.2, 3.8),
    "none": (30.0, 30.0),
}
# The same for the likeliest page while the evidence is weak, and for a page whose snippet scores
# `_OUTCLASSED` points below a passage that we have.
_LAST_HOPE, _LONG_SHOT = 10.0, 0.9
_OUTCLASSED = 6.0
# A page that is started later than this has that much less time.
_LATE_START = 0.7


@dataclass(frozen=True, slots=True)
class Findings:
    terms: Terms
    passages: Sequence[Ranked]
    weak: bool
    pages: Sequence[Page]  # Best first.
    skipped: Sequence[Skipped] = ()
    warnings: Sequence[str] = ()
    listed: Mapping[str, int] = field(default_factory=dict)  # Results, by backend.
    by_meaning: bool = True


async def gather(shortlist: Shortlist, scoring: Scoring, deadline: float) -> None:
    """Returns when all that came is ranked, and nothing more is worth waiting for."""
    added: set[str] = set()
    waiting = True
    while (waiting or scoring.work) and time.monotonic() < deadline:
        await shortlist.wait(scoring.work)
        await shortlist.advance(_PAGES if waiting else 0)
        scoring.add_snippets(shortlist.hits)
        for key in [key for key in shortlist.pages if key not in added]:
            scoring.add_page(key, shortlist.pages[key])
            added.add(key)
        for key in shortlist.copies & scoring.snippets.keys():
            scoring.cascade.drop(scoring.snippets[key])
        scoring.collect()
        waiting = _worth_waiting(shortlist, scoring)
        scoring.dispatch(more_to_come=waiting)


def _worth_waiting(shortlist: Shortlist, scoring: Scoring) -> bool:
    cascade, listing, now = scoring.cascade, shortlist.listing, time.monotonic()
    best, typical = cascade.best, shortlist.typical_s
    evidence = "weak" if cascade.weak else "good" if best >= _GOOD else "fair"
    unlikely, likely = _PATIENCE[evidence if shortlist.pages else "none"]
    waited = (now - listing.answered_at) / typical
    few = len(shortlist.hits) < _SHORT_LIST and not shortlist.heard_all
    if listing.unheard or (few and waited < (unlikely if listing.from_the_web else math.inf)):
        return True

    for rank, key in enumerate(shortlist.hits):
        if key not in shortlist.pending:
            continue
        snippet = scoring.snippets.get(key)
        promise = cascade.promise(snippet) if snippet else math.nan
        if rank == 0:
            patience = max(likely, _LAST_HOPE) if evidence == "weak" else likely
        elif promise < best - _OUTCLASSED and evidence != "weak":
            patience = _LONG_SHOT
        else:
            patience = likely if promise > best else unlikely
        if not shortlist.late(
            key, patience, started_by=listing.answered_at + _LATE_START * typical
        ):
            return True
    return False
