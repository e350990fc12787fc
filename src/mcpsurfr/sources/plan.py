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
# From the start: how long allowances are waited for. Longer leaves less time for the answer.
_LONGEST_WAIT_S = 8.0
# For a source's turn, when the alternative is to send the query to an API or a scarce source.
_SHORT_WAIT_S = 0.35
# The silence that brings in another source, in typical answers: less spends more requests.
_PATIENCE = 2.0
_LEAST_PATIENCE_S = 0.75
# How many times that silence a tier is given before the next one is asked.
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
    pending = any(each.outcome is Outcome.PENDING for each in snapshot.attempts)
    # An off-topic list from the web is returned when there is nothing else; one site's is not.
    last_resort = any(
        each.outcome is Outcome.OFF_TOPIC and not each.backend.site for each in snapshot.attempts
    )
    return Wait(deadline) if pending and not last_resort else Stop()


def _within_tier(tier: Tier, snapshot: Snapshot, now: float) -> Step | None:
    """None when the tier has nothing to give."""
    attempts = [each for each in snapshot.attempts if each.backend in tier.backends]
    pending = [each for each in attempts if each.outcome is Outcome.PENDING]
    answers = [each for each in attempts if each.outcome not in (Outcome.PENDING, Outcome.FAILED)]
    if tier.named and answers:
        return Stop()

    # After the first two, which are asked together: twice as long for each source that is out, so
    # that a slow link draws no storm of requests.
    silent_at = _silent_at(pending, 2 ** (len(pending) - 1) if len(attempts) > 2 else 1)
    if now < silent_at:
        alone = len(pending) == 1 and not answers and not tier.named
        second = _second_opinion(tier, snapshot, pending[0].backend) if alone else None
        return second or Wait(silent_at)

    outcomes = [each.outcome for each in answers]
    if not _is_enough(outcomes, snapshot.doubted):
        longest_wait_s = snapshot.started + _LONGEST_WAIT_S - now
        if answers:
            longest_wait_s = min(longest_wait_s, _SHORT_WAIT_S)
        candidates = _worth_asking(tier, snapshot, answers)
        if step := _first_ready(candidates, snapshot, now, longest_wait_s):
            return step
    if _any_listed(answers) or (Outcome.EMPTY in outcomes and tier.empty_stands):
        return Stop()
    given_up_at = _silent_at(pending, _TIER_PATIENCE)
    return Wait(given_up_at) if now < given_up_at else None


def _any_listed(answers: Sequence[Attempt]) -> bool:
    return any(each.outcome in (Outcome.FULL, Outcome.SHORT) for each in answers)


def _silent_at(pending: Sequence[Attempt], times: float) -> float:
    def due(attempt: Attempt) -> float:
        patience = times * max(_LEAST_PATIENCE_S, _PATIENCE * attempt.typical_s)
        # However slow the link, there must be time left to ask another.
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
    unasked = _unasked(tier, snapshot)
    for backend in unasked:
        if backend.scarce:
            return _from_reserve(unasked, snapshot, first)
        if _is_running_low(snapshot.standings[backend]):
            return None
        if backend.index != first.index:
            return Ask(backend)
    return None


def _from_reserve(unasked: Sequence[Backend], snapshot: Snapshot, first: Backend) -> Ask | None:
    """While an API with a large allowance answers, the scarce APIs can spare half of theirs."""
    if first.scarce or not first.keyless_api or len(snapshot.attempts) > 1:
        return None
    for backend in unasked:
        if backend.keyless_api and not _is_running_low(snapshot.standings[backend]):
            return Ask(backend)
    return None


def _is_running_low(standing: Standing) -> bool:
    return standing.low or standing.wait_s > 0


def _worth_asking(tier: Tier, snapshot: Snapshot, answers: Sequence[Attempt]) -> list[Backend]:
    """Other indexes first. An off-topic list may be the engine's doing, and not its index's."""
    heard = {each.backend.index for each in answers}
    settled = {each.backend.index for each in answers if each.outcome is not Outcome.OFF_TOPIC}
    others = [each for each in _unasked(tier, snapshot) if each.index not in settled]
    if _any_listed(answers):
        others = [each for each in others if not each.scarce]
    return sorted(others, key=lambda each: each.index in heard)


def _first_ready(
    backends: Sequence[Backend], snapshot: Snapshot, now: float, longest_wait_s: float
) -> Ask | Wait | None:
    """An API or a scarce source is passed over while one before it is about to be ready."""
    soonest_s = math.inf
    for backend in backends:
        about_to_be_ready = soonest_s <= min(_SHORT_WAIT_S, longest_wait_s)
        if wait_s := snapshot.standings[backend].wait_s:
            soonest_s = min(soonest_s, wait_s)
        elif about_to_be_ready and (backend.keyless_api or backend.scarce):
            break
        else:
            return Ask(backend)
    return Wait(now + soonest_s) if soonest_s <= longest_wait_s else None
