"""How well what has been read answers a question, and what the unread results promise."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Evidence(Enum):
    NONE = auto()  # No page has been read.
    WEAK = auto()
    FAIR = auto()
    GOOD = auto()  # Another page is seldom better.


class Promise(Enum):
    """A result's snippet against the best passage so far."""

    POOR = auto()
    USUAL = auto()
    HIGH = auto()


@dataclass(frozen=True, slots=True)
class Assessment:
    evidence: Evidence
    promises: Mapping[str, Promise] = field(default_factory=dict)  # By result, where it is known.
    ranking: bool = False  # It may change without any new page.
