"""How well what has been read answers a question."""

from dataclasses import dataclass
from enum import Enum, auto


class Evidence(Enum):
    NONE = auto()  # No page has been read.
    WEAK = auto()
    SOME = auto()


@dataclass(frozen=True, slots=True)
class Assessment:
    evidence: Evidence
    chance: float | None = None  # That the best passage answers, once a model has read one.
    ranking: bool = False  # It may change without any new page.
