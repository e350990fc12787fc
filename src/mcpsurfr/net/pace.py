"""How long the network has been taking, so that deadlines can follow it."""

import statistics
from collections import deque

# More samples steady the figure; fewer follow a change of network sooner.
_SAMPLES = 31


class Pace:
    def __init__(self) -> None:
        self._seconds: deque[float] = deque(maxlen=_SAMPLES)

    def record(self, seconds: float) -> None:
        self._seconds.append(seconds)

    def typical(self, guess: float) -> float:
        """The median of the recent times, or `guess` while there are none."""
        return statistics.median(self._seconds) if self._seconds else guess
