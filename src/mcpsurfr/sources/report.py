"""What the sources did, in words for the reply. Warnings are terse: they spend its tokens."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mcpsurfr import backends
from mcpsurfr.backends import Backend
from mcpsurfr.faults import Cause, Fault, Kind
from mcpsurfr.settings import PREFIX, Settings
from mcpsurfr.sources.asker import Answer
from mcpsurfr.sources.choice import ignored_filters
from mcpsurfr.sources.ledger import Standing, earns_a_rest
from mcpsurfr.sources.plan import Outcome, Snapshot
from mcpsurfr.sources.query import LONGEST, Query


@dataclass(frozen=True, slots=True)
class Story:
    """A race as it stands."""

    query: Query
    backend: str  # As the caller named it.
    snapshot: Snapshot
    answers: Mapping[Backend, Answer]
    used: Sequence[Backend]  # Those whose results are in the listing.

    @property
    def named(self) -> Sequence[Backend]:
        first = self.snapshot.tiers[0]
        return first.backends if first.named else ()

    @property
    def faults(self) -> dict[Backend, Fault]:
        return {backend: each.fault for backend, each in self.answers.items() if each.fault}

    @property
    def fell_back(self) -> bool:
        """Whether `auto` stands in for the backend that was named."""
        answered = self.answers.keys() - self.faults.keys()
        return self.backend != "auto" and not any(each in answered for each in self.named)

    @property
    def trusted(self) -> list[Backend]:
        """Those whose answer can stand alone. One site's does only if it is all that was wanted."""
        everyone = list(self.snapshot.standings)
        return [each for each in everyone if not each.site or each in self.named] or everyone

    @property
    def lasting(self) -> bool:
        """Whether asking again soon would do no better."""
        attempts = self.snapshot.attempts
        listed = [a.backend for a in attempts if a.outcome in (Outcome.FULL, Outcome.SHORT)]
        if not any(each in self.trusted for each in listed):
            return False
        first = self.snapshot.tiers[0].backends
        return any(each in first for each in listed) or not any(map(self._may_be_back, first))

    def was_asked(self, backend: Backend) -> bool:
        return any(attempt.backend is backend for attempt in self.snapshot.attempts)

    def _may_be_back(self, backend: Backend) -> bool:
        if answer := self.answers.get(backend):
            return bool(answer.fault and answer.fault.may_pass)
        standing = self.snapshot.standings[backend]
        return self.was_asked(backend) or (standing.wait_s > 0 and not standing.resting)


def warnings(story: Story, settings: Settings) -> list[str]:
    notes, faults = [], story.faults
    if story.fell_back:
        notes.append(f"{_why_not_named(story, settings)}; used auto")
        faults = {backend: fault for backend, fault in faults.items() if backend not in story.named}
    states = [(_in_short(fault, backend), backend) for backend, fault in faults.items()]
    off_topic = [a.backend for a in story.snapshot.attempts if a.outcome is Outcome.OFF_TOPIC]
    notes += _grouped([*states, *(("off-topic results", backend) for backend in off_topic)])

    others = [backend for backend in story.used if backend not in story.named]
    for backend in story.used:
        if backend in story.named and (ignored := ignored_filters(backend, story.query)):
            notes.append(f"{backend.name} ignores {', '.join(ignored)}")
    if story.query.filters.news and any(not backend.news for backend in others):
        notes.append("no news results; used web search")
    if story.used and not any(backend in story.trusted for backend in story.used):
        notes.append(f"no web engine answered; searched only {story.used[0].site}")
    if not story.used and any(answer.outside_domains for answer in story.answers.values()):
        notes.append("the domain filter removed every result")
    if story.query.cut:
        notes.append(f"engines got the query's first {LONGEST} characters")
    return notes


def failure(story: Story) -> str:
    """Why there are no results, unless there are some or a source said that it has none."""
    answered = story.answers.keys() - story.faults.keys()
    if story.used or not answered.isdisjoint(story.trusted):
        return ""
    standings = {backend: story.snapshot.standings[backend] for backend in story.trusted}
    if not standings:
        return (
            "No search engine that may be asked can keep to these filters. "
            "Drop a filter, name a backend, or widen MCPSURFR_BACKENDS."
        )
    states = [(_state(backend, story), backend) for backend in standings]
    return (
        f"No search engine answered; {'; '.join(_grouped(states))}. "
        f"{_advice(story, standings)} `mcpsurfr doctor` shows each engine's state."
    )


def duration(seconds: float) -> str:
    """Rounded up, so that it is never too early to try again."""
    return f"{math.ceil(seconds)} s" if seconds < 120 else f"{math.ceil(seconds / 60)} min"


def _advice(story: Story, standings: Mapping[Backend, Standing]) -> str:
    faults = [fault for backend, fault in story.faults.items() if backend in standings]
    if all(standing.wait_s >= 1 for standing in standings.values()):
        soonest = min(standing.wait_s for standing in standings.values())
        return f"Try again in {duration(soonest)}."
    causes = Counter(fault.cause for fault in faults if not earns_a_rest(fault))
    return causes.most_common(1)[0][0].advice if causes else "Try again in a few seconds."


def _why_not_named(story: Story, settings: Settings) -> str:
    if story.named:
        backend = story.named[0]
        fault = story.faults.get(backend)
        state = _in_short(fault, backend) if fault else _state(backend, story)
        standing = story.snapshot.standings[backend]
        if not fault and standing.wait_s >= 1:
            state += f" for {duration(standing.wait_s)}"
        return f"{backend.name} {state}"
    if settings.backends:
        return f"{story.backend} is not in MCPSURFR_BACKENDS"
    needs = next(each.needs for each in backends.TABLE if each.chosen_as == story.backend)
    return f"{story.backend} needs {PREFIX}{needs.upper()}"


def _state(backend: Backend, story: Story) -> str:
    if fault := story.faults.get(backend):
        return "blocked" if fault.kind is Kind.REFUSAL and not backend.needs else str(fault)
    if story.was_asked(backend):
        return "slow"
    standing = story.snapshot.standings[backend]
    if standing.resting:
        return "resting"
    return "out of allowance" if standing.wait_s else "not asked in time"


def _in_short(fault: Fault, backend: Backend) -> str:
    """In full for a source that the user set up, and so can mend."""
    if backend.needs or fault.cause is Cause.TIMED_OUT:
        return str(fault)
    return "blocked" if fault.kind is Kind.REFUSAL else "failed"


def _grouped(pairs: Iterable[tuple[str, Backend]]) -> list[str]:
    names: dict[str, list[str]] = defaultdict(list)
    for label, backend in pairs:
        names[label].append(backend.name)
    return [f"{label}: {', '.join(sorted(names[label]))}" for label in sorted(names)]
