"""What came of asking one engine."""

from dataclasses import dataclass
from typing import Literal

from mcpsurfr.results import Hit

Outcome = Literal["answered", "empty", "blocked", "timed out", "failed"]


@dataclass(frozen=True, slots=True)
class Answer:
    outcome: Outcome
    hits: tuple[Hit, ...] = ()
    seconds: float = 0
    detail: str = ""  # Our own words: a library's message may hold the query or a password.
    reached: bool = True  # False when the fault lies between us and the engine.
    retry_after: float = 0

    @property
    def proper(self) -> bool:
        return self.outcome in ("answered", "empty")
