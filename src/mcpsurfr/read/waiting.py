"""Which results to read next, and when to stop waiting for the rest. It does no I/O.

Times are multiples of a typical download, so that a slow link waits longer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from mcpsurfr.rank.evidence import Evidence

# A page is waited for by the chance that it has the answer and those read so far do not. Longer
# finds more answers, and every search with a stuck page pays for it.
_SLIGHT_CHANCE = 0.045
_LEAST_PATIENCE = 0.9  # For a slight chance.
_PER_DOUBLING = 1.2  # Added each time that the chance doubles.
_MOST_PATIENCE = 3.8
_UNJUDGED = 2.5  # While no model has judged a passage.
_IRREPLACEABLE = 10.0  # For a page that nothing else can replace.
_WITH_NOTHING = 30.0  # While no page has been read.

# The odds of that chance, for a first result with no word of the question.
_ODDS = 0.042
_BEST_MATCH = 12.0  # What the best match of words multiplies them by.
_PLACE_POWER = -1.3  # They fall with the result's place,
_PASSAGE_POWER = -0.5  # and with the odds of the best passage so far.

# When the next best page is started beside a slow one, and results that do not answer are doubted.
_OVERDUE = 2.5
# A page that is started later than this after the first has that much less time. One with a slight
# chance gets no time beyond the first pages'.
_LATE_START = 0.7
# What a PDF takes to download, in typical downloads, and a PDF or a heavy page to parse. More reads
# more of them, and holds up searches that had their answer.
_PDF_DOWNLOADS = 2.5
_SLOW_PARSE_S = 1.2
# How many times the pages wanted may be read, as later sources bring better results.
_MOST_READ = 2
# Fewer results than this are worth the wait for a source that has been asked.
_FEW_RESULTS = 5


class State(Enum):
    UNREAD = auto()
    DOWNLOADING = auto()
    PARSING = auto()
    READ = auto()
    LOST = auto()  # Unreadable, or a duplicate.


@dataclass(frozen=True, slots=True)
class Result:
    key: str
    state: State = State.UNREAD
    since: float = 0  # When it began downloading, or parsing.
    match: float = 1  # Of its title and snippet to the question, where the best result's is 1.
    is_pdf: bool = False
    asked_for: bool = False  # It is the version that the question names.


@dataclass(frozen=True, slots=True)
class Snapshot:
    results: Sequence[Result]  # Most promising first.
    width: int  # How many of them to read.
    listed_at: float
    typical_s: float
    evidence: Evidence
    returned: int | None = None  # How many pages the job returns whole, if it does.
    expecting: bool = False  # A source that was asked may still list more.
    unheard: bool = False  # A backend that the caller named has listed nothing yet.
    ranking: bool = False  # The evidence is still being weighed.
    chance: float | None = None  # That the best passage so far answers.


@dataclass(frozen=True, slots=True)
class Decision:
    start: tuple[str, ...] = ()  # Results to begin reading.
    # Decide again then, or when something happens. None ends the wait.
    until: float | None = None
    doubt: bool = False  # These results seem not to answer, so another source is worth asking.


def decide(snapshot: Snapshot, now: float) -> Decision:
    results = snapshot.results
    under_way = [r for r in results if r.state in (State.DOWNLOADING, State.PARSING)]
    overdue_at = {r.key: _due(r, r.since, _OVERDUE, snapshot) for r in under_way}
    wanted_until = max((_wanted_until(r, snapshot) for r in under_way), default=-math.inf)

    hopeful = [
        r for r in results if r.state is not State.LOST and now < overdue_at.get(r.key, math.inf)
    ]
    start = [r for r in hopeful[: snapshot.width] if r.state is State.UNREAD]
    del start[max(0, _MOST_READ * snapshot.width - len(under_way) - _count_read(results)) :]
    # A page that nobody would wait for is not worth its request.
    start = [r for r in start if now < max(wanted_until, _wanted_until(r, snapshot, now))]

    unsure = snapshot.evidence in (Evidence.NONE, Evidence.WEAK)
    few = len(results) < max(_FEW_RESULTS, snapshot.returned or 0)
    listening = snapshot.unheard or (snapshot.expecting and (unsure or few))
    # Once a model has found a passage that may answer, more ranking would only shorten the wait.
    weighing = snapshot.ranking and (unsure or snapshot.chance is None)
    if not (start or now < wanted_until or listening or weighing):
        return Decision(doubt=unsure)
    # Asking another source then lets its answer come while the slowest pages are still awaited.
    doubt_at = snapshot.listed_at + _OVERDUE * snapshot.typical_s if unsure else math.inf
    later = [time for time in (wanted_until, doubt_at, *overdue_at.values()) if time > now]
    keys = tuple(result.key for result in start)
    return Decision(keys, min(later, default=math.inf), doubt=now >= doubt_at and not weighing)


def _count_read(results: Sequence[Result]) -> int:
    return sum(result.state is State.READ for result in results)


def _wanted_until(result: Result, snapshot: Snapshot, started: float | None = None) -> float:
    since = result.since if started is None else started
    rank = snapshot.results.index(result)
    patience = _patience(result, rank, snapshot)
    if snapshot.returned is not None:
        if _count_read(snapshot.results[:rank]) >= snapshot.returned:
            return -math.inf
        irreplaceable = _count_read(snapshot.results) < snapshot.returned
    else:
        irreplaceable = rank == 0 and snapshot.evidence is Evidence.WEAK
        if snapshot.evidence is Evidence.SOME and rank > 0 and result.state is not State.PARSING:
            late = _LATE_START if patience > _LEAST_PATIENCE else 0
            since = min(since, snapshot.listed_at + late * snapshot.typical_s)
    if irreplaceable or result.asked_for:
        patience = max(patience, _IRREPLACEABLE)
    return _due(result, since, patience, snapshot)


def _patience(result: Result, rank: int, snapshot: Snapshot) -> float:
    if snapshot.evidence is Evidence.NONE:
        return _WITH_NOTHING
    if snapshot.evidence is Evidence.WEAK:
        return _MOST_PATIENCE
    if snapshot.chance is None:
        return _UNJUDGED if rank else _MOST_PATIENCE
    odds = _ODDS * _BEST_MATCH**result.match * (1 + rank) ** _PLACE_POWER
    odds *= (snapshot.chance / (1 - snapshot.chance)) ** _PASSAGE_POWER
    doublings = math.log2(max(1, odds / (1 + odds) / _SLIGHT_CHANCE))
    return min(_LEAST_PATIENCE + _PER_DOUBLING * doublings, _MOST_PATIENCE)


def _due(result: Result, since: float, typicals: float, snapshot: Snapshot) -> float:
    if result.state is State.PARSING:
        return since + typicals * _SLOW_PARSE_S
    return since + typicals * snapshot.typical_s * (_PDF_DOWNLOADS if result.is_pdf else 1)
