"""Who refused us, and how long to leave them alone."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cachetools import LRUCache

_REMEMBERED = 2048
# A longer Retry-After than this is taken for a mistake.
_LONGEST_S = 24 * 3600


@dataclass(frozen=True, slots=True)
class _Rest:
    refusals: int
    since: float
    until: float


class Rests:
    """The nth refusal in a row earns the nth rest of `schedule`, in seconds; the last repeats."""

    def __init__(
        self, schedule: Sequence[float], *, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._schedule = schedule
        self._clock = clock
        self._rests: LRUCache[str, _Rest] = LRUCache(_REMEMBERED)

    def refused(self, name: str, *, at_least: float = 0) -> None:
        now = self._clock()
        rest = self._rests.get(name, _Rest(0, now, now))
        # Requests that were under way together are one refusal, not a row of them.
        refusals = rest.refusals if now < rest.until else rest.refusals + 1
        seconds = self._schedule[min(refusals, len(self._schedule)) - 1]
        until = now + max(seconds, min(at_least, _LONGEST_S))
        self._rests[name] = _Rest(refusals, now, max(until, rest.until))

    def answered(self, name: str) -> None:
        self._rests.pop(name, None)

    def remaining(self, name: str) -> float:
        """Seconds of rest left; 0 for one that may be asked."""
        rest = self._rests.get(name)
        return max(0.0, rest.until - self._clock()) if rest else 0.0

    def rested(self, name: str) -> float:
        """Seconds since the last refusal."""
        rest = self._rests.get(name)
        return self._clock() - rest.since if rest else float("inf")
