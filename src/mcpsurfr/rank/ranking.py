"""The outcome of ranking: passages, best first, and how well they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mcpsurfr.faults import Fault
from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.terms import Terms


@dataclass(frozen=True, slots=True)
class Ranking:
    terms: Terms
    passages: Sequence[Ranked]
    weak: bool = False
    missing: tuple[str, ...] = ()  # What the question names, and no page has.
    warnings: tuple[str, ...] = ()
    faults: Mapping[str, Fault] = field(default_factory=dict)  # Of pages that could not be split.
    final: bool = True  # False if it was made without a model that may yet come, or in a hurry.
