"""Asks several search engines at once, through ddgs, and merges what they list."""

import asyncio
from dataclasses import dataclass

from mcpsurfr.results import Filters
from mcpsurfr.settings import Settings
from mcpsurfr.sources.answer import Answer, Outcome
from mcpsurfr.sources.catalog import ENCYCLOPEDIAS, WEB, Engine
from mcpsurfr.sources.query import Query
from mcpsurfr.sources.race import DEADLINE_S, Race
from mcpsurfr.sources.traffic import Traffic

__all__ = ["Engines", "Outcome", "Probe", "Race"]

# How often open races look at the clock: shorter keeps closer to their times, for more CPU.
_TICK_S = 0.025


@dataclass(frozen=True, slots=True)
class Probe:
    name: str
    outcome: Outcome
    results: int
    seconds: float
    disabled: bool  # By ddgs, which makes it a reserve.
    detail: str  # The cause of a refusal or a failure, in a few words.


class Engines:
    """One per process: it shares the engines out among the races that are open."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._traffic = Traffic(settings)
        self._races: list[Race] = []
        self._timer: asyncio.TimerHandle | None = None

    def start(self, query: str, *, backend: str = "auto", filters: Filters) -> Race:
        race = Race(Query.of(query, filters, self._settings), backend, self._traffic, self._turn)
        self._races = [*(other for other in self._races if not other.done), race]
        for member in self._races:
            member.has_company |= len(self._races) > 1
        # Not at once, so that races started together see each other before any takes an engine.
        asyncio.get_running_loop().call_soon(self._turn)
        return race

    def _turn(self) -> None:
        """Lets the races ask, one engine at a time, whichever has asked the fewest first."""
        crowded = sum(not race.done and not race.indexes for race in self._races) > 1
        while any(
            race.step(crowded) for race in sorted(self._races, key=lambda r: r.engines_in_play)
        ):
            pass
        self._races = [race for race in self._races if not race.done]
        if self._timer:
            self._timer.cancel()
        if self._races:
            self._timer = asyncio.get_running_loop().call_later(_TICK_S, self._turn)

    async def probe(self, query: str) -> list[Probe]:
        """What each engine of `auto` does with one request, resting or not."""
        asked = Query.of(query, Filters(), self._settings)

        async def ask(engine: Engine) -> Probe:
            answers: asyncio.Queue[Answer] = asyncio.Queue()
            self._traffic.send(engine, asked, answers.put_nowait)
            try:
                answer = await asyncio.wait_for(answers.get(), DEADLINE_S)
            except TimeoutError:
                answer = Answer("timed out", seconds=DEADLINE_S)
            return Probe(
                engine.name,
                answer.outcome,
                len(answer.hits),
                answer.seconds,
                engine.disabled,
                answer.detail,
            )

        return await asyncio.gather(*map(ask, WEB + ENCYCLOPEDIAS))
