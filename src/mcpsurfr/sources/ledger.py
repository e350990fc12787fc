"""Each source's allowance and rest, in one small file that all of the user's processes share.

The file holds names, counts and times. It is only ever a hint: when it is missing, damaged, locked
or read-only, this process goes by what it has seen itself.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from filelock import FileLock
from platformdirs import user_state_path
from pyrate_limiter import GCRA, Rate

from mcpsurfr.backends import Backend
from mcpsurfr.faults import Cause, Fault, Kind

_HOUR_S, _DAY_S = 3600, 24 * 3600
# The first rest after each kind of fault; it doubles with each repeat. Shorter brings a source
# back sooner, and risks renewing a ban.
_CHALLENGE_REST_S, _REFUSAL_REST_S, _FAILURE_REST_S = _HOUR_S, 180, 30
# A source that only fails has not asked us to stay away, so it is tried at least this often.
_LONGEST_FAILURE_REST_S = 900
# Each refusal halves a source's pace, up to this many times, and one is forgotten every hour.
_MOST_HALVINGS = 3
# The lock is held for a millisecond. A process that is stopped with it must not hold up others.
_LOCK_WAIT_S = 0.1
_LIMITER = GCRA()


@dataclass(frozen=True, slots=True)
class Standing:
    wait_s: float = 0  # Until it may be asked.
    resting: bool = False  # The wait is a rest, and not for its allowance.
    low: bool = False  # More than half of an allowance is spent.
    left: int = 0  # Requests left of its largest allowance.


@dataclass(frozen=True, slots=True)
class _Record:
    """Times are Unix times, which mean the same in every process and go on during sleep."""

    updated: float = 0
    spent: tuple[float, ...] = ()  # The limiter's state: a time in microseconds for each allowance.
    rest_until: float = 0
    refusals: int = 0
    failures: int = 0  # In a row.
    fault_at: float = 0

    def recent_refusals(self, now: float) -> int:
        return max(0, self.refusals - int(max(0, now - self.rest_until) // _HOUR_S))

    def is_plausible(self, now: float) -> bool:
        """A clock that was set back would otherwise keep a source away for as long."""
        times = (self.rest_until, self.fault_at, *(time / 1e6 for time in self.spent))
        return (
            self.updated <= now + 60
            and all(time <= now + 2**_MOST_HALVINGS * _DAY_S for time in times)
            and self.rest_until <= self.updated + _DAY_S
            and all(0 <= count < 1_000 for count in (self.refusals, self.failures))
        )


def default_path() -> Path:
    return user_state_path("mcpsurfr", appauthor=False) / "sources.json"


def earns_a_rest(fault: Fault) -> bool:
    """A wrong key or setting does not: the source must be back soon after the user mends it."""
    mendable = fault.cause in (Cause.KEY_REFUSED, Cause.SEARXNG_JSON_OFF)
    return fault.kind is Kind.REFUSAL and not mendable


class Ledger:
    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        self.path = path
        self.shared = True  # False once a change could not be written.
        self._clock = clock
        self._records: dict[str, _Record] = {}

    def standings(self, backends: Iterable[Backend]) -> dict[Backend, Standing]:
        self._load()
        now = self._clock()
        return {each: _standing(each, self._record(each), now) for each in backends}

    def spend(self, backend: Backend) -> bool:
        """Takes one request from its allowance, unless it rests or has none left."""
        granted = False

        def change(record: _Record, now: float) -> _Record:
            nonlocal granted
            granted = not _standing(backend, record, now).wait_s
            return _spent(backend, record, now, 1) if granted else record

        self._update(backend, change)
        return granted

    def refund(self, backend: Backend) -> None:
        """For a request that never reached it."""
        self._update(backend, lambda record, now: _spent(backend, record, now, -1))

    def answered(self, backend: Backend) -> None:
        if self._record(backend).failures:
            self._update(backend, lambda record, _: replace(record, failures=0))

    def failed(self, backend: Backend, fault: Fault, *, took_s: float, retry_after: float) -> None:
        self._update(backend, lambda record, now: _rested(record, fault, now, took_s, retry_after))

    def _record(self, backend: Backend) -> _Record:
        return self._records.get(backend.name, _Record())

    def _load(self) -> None:
        stored: dict[str, _Record] = {}
        with suppress(OSError, ValueError, RecursionError):
            stored = msgspec.json.decode(self.path.read_bytes(), type=dict[str, _Record])
        now = self._clock()
        known = [*self._records.items(), *stored.items()]
        known.sort(key=lambda entry: entry[1].updated)
        self._records = {name: record for name, record in known if record.is_plausible(now)}

    def _update(self, backend: Backend, change: Callable[[_Record, float], _Record]) -> None:
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # A timeout is an OSError too.
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = FileLock(self.path.with_suffix(".lock"))
                held.enter_context(lock.acquire(_LOCK_WAIT_S, poll_interval=0.002))
            self._load()
            record, now = self._record(backend), self._clock()
            # Strictly later, so that it wins over the stored one even on a coarse clock.
            updated = max(now, record.updated + 1e-6)
            self._records[backend.name] = replace(change(record, now), updated=updated)
            try:
                draft = self.path.with_suffix(".new")
                draft.write_bytes(msgspec.json.encode(self._records))
                draft.replace(self.path)
                self.shared = True
            except OSError:
                self.shared = False


def _limits(backend: Backend, record: _Record, now: float) -> tuple[list[Rate], tuple[float, ...]]:
    slower = 2 ** min(record.recent_refusals(now), _MOST_HALVINGS)
    rates = [
        Rate(1, round(1000 * each.every_s * slower), burst=max(1, each.burst // slower))
        for each in backend.allowances
    ]
    # Another release may have stored another number of allowances.
    return rates, record.spent if len(record.spent) == len(rates) else _LIMITER.initial(rates)


def _spent(backend: Backend, record: _Record, now: float, requests: int) -> _Record:
    spent, _ = _LIMITER.step(*_limits(backend, record, now), int(1000 * now), requests)
    return replace(record, spent=spent)


def _standing(backend: Backend, record: _Record, now: float) -> Standing:
    rates, spent = _limits(backend, record, now)
    wait_s, low, left = 0.0, False, {}
    for rate, state in zip(rates, spent, strict=True):
        _, decision = _LIMITER.step([rate], (state,), int(1000 * now), 1)
        wait_s = max(wait_s, (decision.retry_after_ms or 0) / 1000)
        used = _LIMITER.consumed([rate], (state,), int(1000 * now))
        low = low or 2 * used > rate.burst
        left[rate.burst] = max(0, rate.burst - used)
    rest_s = record.rest_until - now
    return Standing(max(wait_s, rest_s), rest_s > 0, low, left[max(left)])


def _rested(
    record: _Record, fault: Fault, now: float, took_s: float, retry_after: float
) -> _Record:
    # Requests that were under way together are one fault, not a row of them.
    repeats = int(now - took_s >= record.fault_at)
    refusals, failures = record.recent_refusals(now), record.failures
    if earns_a_rest(fault):
        refusals = max(1, refusals + repeats)
        first_s = _CHALLENGE_REST_S if fault.cause is Cause.BOT_CHECK else _REFUSAL_REST_S
        rest_s = first_s * 2 ** (refusals - 1)
    else:
        failures = min(failures + repeats, 100)
        # One failure may be the query's doing, and would then rest every source in turn.
        rest_s = 0 if failures < 2 else _FAILURE_REST_S * 2 ** (failures - 2)
        rest_s = min(rest_s, _LONGEST_FAILURE_REST_S)
    # A longer Retry-After than a day is more likely a mistake than a wish.
    until = now + min(max(rest_s, retry_after), _DAY_S)
    return replace(
        record,
        rest_until=max(until, record.rest_until),
        refusals=refusals,
        failures=failures,
        fault_at=now,
    )
