"""Which source to ask next, and whether an answer is still worth waiting for. It does no I/O."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from mcpsurfr.backends import Backend
from mcpsurfr.sources.choice import Tier
from mcpsurfr.sources.ledger import Standing

# Longer serves a slower link, and leaves the call less time for pages.
DEADLINE_S = 13.0
# For a source's allowance, when the alternative is a worse tier or an error.
_LONGEST_WAIT_S = 8.0
# For a source's turn, when the alternative is to send the query to an API or a scarce source.
_SHORT_WAIT_S = 0.35
# The silence that brings in another source, in typical answers: less spends more requests.
_PATIENCE = 2.0
_LEAST_PATIENCE_S = 0.75
# How many times that a silent tier is given before the next one is asked.
_TIER_PATIENCE = 2.5


class Outcome(Enum):
    PENDING = auto()
    FULL = auto()
    SHORT = auto()  # On the topic, but only a few results.
    OFF_TOPIC = auto()
    EMPTY = auto()  # By the source's own sign, or after the filters.
    FAILED = auto()


@dataclass(frozen=True, slots=True)
class Attempt:
    backend: Backend
    asked_at: float
    typical_s: float  # What this source usually takes.
    outcome: Outcome = Outcome.PENDING


@dataclass(frozen=True, slots=True)
class Snapshot:
    started: float
    tiers: Sequence[Tier]
    standings: Mapping[Backend, Standing]
    attempts: Sequence[Attempt] = ()  # In the order that they were made.
    doubted: bool = False  # The pages of the results so far do not answer.


@dataclass(frozen=True, slots=True)
class Ask:
    backend: Backend


@dataclass(frozen=True, slots=True)
class Wait:
    """More results are expected. Plan again when an answer comes, or at `until`."""

    until: float


@dataclass(frozen=True, slots=True)
class Stop:
    """No more are expected, though a slow source may still answer."""


Step = Ask | Wait | Stop


def plan(snapshot: Snapshot, now: float) -> Step:
    deadline = snapshot.started + DEADLINE_S
    if now >= deadline:
        return Stop()
    for tier in snapshot.tiers:
        step = _within_tier(tier, snapshot, now)
        if isinstance(step, Wait):
            return Wait(min(step.until, deadline))
        if step:
            return step
    outcomes = {attempt.outcome for attempt in snapshot.attempts}
    last_hope = Outcome.PENDING in outcomes and Outcome.OFF_TOPIC not in outcomes
    return Wait(deadline) if last_hope else Stop()


def _within_tier(tier: Tier, snapshot: Snapshot, now: float) -> Step | None:
    """None when the tier has nothing to give."""
    attempts = [each for each in snapshot.attempts if each.backend in tier.backends]
    pending = [each for each in attempts if each.outcome is Outcome.PENDING]
    answers = [each for each in attempts if each.outcome not in (Outcome.PENDING, Outcome.FAILED)]
    outcomes = [each.outcome for each in answers]
    listed = Outcome.FULL in outcomes or Outcome.SHORT in outcomes
    # Twice as long for each source that is out, so that a slow link draws no storm of requests.
    silent_at = _silent_at(pending, 2 ** (len(pending) - 1) if len(attempts) > 2 else 1)

    if tier.named and answers:
        return Stop()
    if now < silent_at:
        if len(attempts) - _count_failed(attempts) == 1 and not tier.named:
            return _second_opinion(tier, snapshot, pending[0].backend) or Wait(silent_at)
        return Wait(silent_at)
    if not _is_enough(outcomes, snapshot.doubted):
        heard = {each.backend.index for each in answers}
        others = [each for each in _unasked(tier, snapshot) if each.index not in heard]
        if listed:
            others = [each for each in others if not each.scarce]
        longest_wait_s = _SHORT_WAIT_S if answers else snapshot.started + _LONGEST_WAIT_S - now
        if step := _first_ready(others, snapshot, now, max(longest_wait_s, _SHORT_WAIT_S)):
            return step
    if listed or (Outcome.EMPTY in outcomes and tier.empty_stands):
        return Stop()
    given_up_at = _silent_at(pending, _TIER_PATIENCE)
    return Wait(given_up_at) if now < given_up_at else None


def _count_failed(attempts: Sequence[Attempt]) -> int:
    return sum(each.outcome is Outcome.FAILED for each in attempts)


def _silent_at(pending: Sequence[Attempt], times: float) -> float:
    def due(attempt: Attempt) -> float:
        patience = times * max(_LEAST_PATIENCE_S, _PATIENCE * attempt.typical_s)
        return attempt.asked_at + min(patience, DEADLINE_S / 3)

    return max(map(due, pending), default=-math.inf)


def _is_enough(outcomes: Sequence[Outcome], doubted: bool) -> bool:
    """One good list, two opinions, or three tries."""
    if Outcome.FULL in outcomes and not doubted:
        return True
    return len(outcomes) - outcomes.count(Outcome.OFF_TOPIC) >= 2 or len(outcomes) >= 3


def _unasked(tier: Tier, snapshot: Snapshot) -> list[Backend]:
    asked = {attempt.backend for attempt in snapshot.attempts}
    return [b for b in tier.backends if b not in asked and not snapshot.standings[b].resting]


def _second_opinion(tier: Tier, snapshot: Snapshot, first: Backend) -> Ask | None:
    """Another index beside the first, but only while nobody ahead of it is running low."""
    for backend in _unasked(tier, snapshot):
        standing = snapshot.standings[backend]
        if standing.low or standing.wait_s or backend.scarce:
            return None
        if backend.index != first.index:
            return Ask(backend)
    return None


def _first_ready(
    backends: Sequence[Backend], snapshot: Snapshot, now: float, longest_wait_s: float
) -> Ask | Wait | None:
    soonest_s = math.inf
    for backend in backends:
        wait_s = snapshot.standings[backend].wait_s
        if not wait_s:
            if soonest_s <= _SHORT_WAIT_S and (backend.keyless_api or backend.scarce):
                break
            return Ask(backend)
        soonest_s = min(soonest_s, wait_s)
    return Wait(now + soonest_s) if soonest_s <= longest_wait_s else None
