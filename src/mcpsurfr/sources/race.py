"""One search: which engine to ask next, and what has come so far."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial

from mcpsurfr.faults import SearchError
from mcpsurfr.results import Hit
from mcpsurfr.sources import catalog, report
from mcpsurfr.sources.answer import Answer
from mcpsurfr.sources.catalog import Engine
from mcpsurfr.sources.merge import merge
from mcpsurfr.sources.query import LONGEST, Query
from mcpsurfr.sources.traffic import Traffic

# Longer serves a slower link, and leaves the call less time for pages.
DEADLINE_S = 12.0
# Engines asked side by side: each shortens the wait, and brings a rate limit nearer.
_WIDTH = 3
_WIDTH_UNDER_LOAD = 2
# Reserves come in while fewer indexes than this are in play: more costs requests, for no speed.
_OPINIONS = 2
# A list this long needs no further engine. Yahoo's seven alone do only under load.
_FULL = 8
_FULL_UNDER_LOAD = 5
# The silence that brings in one more engine, in typical answers: less spends more requests.
_PATIENCE = 2.0
_LEAST_PATIENCE_S = 0.75
# How many times that to wait before giving up a named engine, or news, for something else.
_FALLBACK_PATIENCE = 2.5
# How like the query an encyclopedia's title must be: lower lets in unrelated near spellings.
_LIKENESS = 0.85


class Race:
    """Goes down its fields (the named engine, news, the web, encyclopedias) until one answers."""

    def __init__(
        self, query: Query, backend: str, traffic: Traffic, on_answer: Callable[[], None]
    ) -> None:
        self.hits: list[Hit] = []
        self.done = False
        self.has_company = False  # It has run beside another race, so its requests are spaced.
        self._query = query
        self._traffic = traffic
        self._on_answer = on_answer
        self._named = catalog.named(backend, query)
        self._web = self._fit(catalog.WEB)
        self._fields = [self._web, self._fit(catalog.ENCYCLOPEDIAS)]
        if query.filters.news:
            self._fields.insert(0, self._fit(catalog.NEWS))
        if self._named:
            self._fields.insert(0, [self._named])
        self._answers: dict[Engine, Answer | None] = {}  # None while it is out.
        self._lists: dict[Engine, list[Hit]] = {}
        self._started = self._last_asked = time.monotonic()
        self._silences = 0
        self._woke_one = False
        self.fell_back = False
        self._change = asyncio.Event()

    @property
    def indexes(self) -> int:
        """How many different web indexes have given hits."""
        return len({engine.index for engine in self._lists if engine.kind != "encyclopedia"})

    async def changed(self) -> None:
        """Returns when hits have come since the last call, or the race is over."""
        if not self.done:
            await self._change.wait()
            if not self.done:
                self._change.clear()

    def close(self) -> None:
        """Asks no further engine. Answers still on their way go on to update rests and pace."""
        self.done = True
        self._change.set()

    def warnings(self) -> list[str]:
        answers, named, notes = self._arrived(), self._named, []
        if named and self.fell_back:
            answer = answers.pop(named, None)
            state = "slow" if named in self._answers else "resting"
            if answer and answer.outcome != "answered":
                state = answer.outcome
            notes.append(f"{named.name} {state}; used auto")
        elif named and named.kind == "encyclopedia" and named in answers and not self.hits:
            notes.append(f"{named.name} matches titles only")
        notes += report.faults(answers)
        if named and named in self._lists and (ignored := named.ignores(self._query)):
            notes.append(f"{named.name} ignores {', '.join(ignored)}")
        others = [engine for engine in self._lists if engine is not named]
        if any("news" in engine.ignores(self._query) for engine in others):
            notes.append("no news results; used web search")
        if not self.hits and any(a.hits for e, a in answers.items() if e.kind != "encyclopedia"):
            notes.append("the domain filter removed every result")
        if self._query.cut:
            notes.append(f"engines got the query's first {LONGEST} characters")
        return notes

    def error(self) -> SearchError | None:
        """Why there are no hits, unless there are some or an engine honestly found none."""
        answers = self._arrived()
        # That no title matches says nothing of the web, unless titles were asked for.
        if self.hits or any(
            answer.proper and (engine.kind != "encyclopedia" or engine is self._named)
            for engine, answer in answers.items()
        ):
            return None
        silent = [engine for engine in self._answers if engine not in answers]
        resting = {engine: left for engine in self._web if (left := self._rests(engine))}
        return report.failure(answers, silent, resting)

    @property
    def engines_in_play(self) -> int:
        """How many engines have answered or still may."""
        return sum(map(self._alive, self._answers))

    def step(self, crowded: bool) -> bool:
        """Asks one engine, if it wants one that has room. Ends the race when that is due."""
        if self.done:
            return False
        if time.monotonic() - self._started > DEADLINE_S:
            self._answers = {e: a or Answer("timed out") for e, a in self._answers.items()}
            self.close()
            return False
        wanted = self._wanted(crowded)
        for engine in wanted:
            if self._traffic.has_room(engine, spaced=self.has_company):
                self._ask(engine)
                return True
        if not wanted and all(self._answers.values()):
            self.close()
        return False

    def _wanted(self, crowded: bool) -> list[Engine]:
        """The engines of which one should be asked now, best first."""
        if len(self.hits) >= (_FULL_UNDER_LOAD if crowded else _FULL):
            return []
        field = self._fields[0]
        ready = list(filter(self._may_ask, field))
        enabled = [engine for engine in ready if not engine.disabled]
        alive = list(filter(self._alive, field))
        answered = [engine for engine in alive if self._answers[engine]]
        if ready and len(answered) < _OPINIONS and self._silent():
            return ready
        if ready and len(alive) < (_WIDTH_UNDER_LOAD if crowded else _WIDTH):
            if enabled:
                # Under load, reserves take the share of an enabled engine that rests.
                short = crowded and any(self._rests(e) for e in field if not e.disabled)
                return ready if short else enabled
            if len({engine.index for engine in alive}) < _OPINIONS:
                return ready
        if self.indexes:
            return []
        titled = field is self._web and self._query.like_a_title and not crowded
        if titled and (first_encyclopedia := list(filter(self._may_ask, self._fields[1][:1]))):
            return first_encyclopedia

        # News that nobody lists may still be on the web; any other empty answer stands.
        if ready or (answered and field[0].kind != "news"):
            return []
        if alive != answered and not self._silent(_FALLBACK_PATIENCE):
            return []
        return self._fall_back(crowded)

    def _fall_back(self, crowded: bool) -> list[Engine]:
        """For a field that is spent: the web engine that has rested longest, or the next field."""
        resting = [engine for engine in self._fields[0] if engine not in self._answers]
        if resting and self._fields[0] is self._web and not self._woke_one:
            return [min(resting, key=lambda e: (e.disabled, -self._traffic.rests.rested(e.name)))]
        if len(self._fields) == 1:
            return []
        del self._fields[0]
        self.fell_back = True
        self._last_asked, self._silences = time.monotonic(), 0
        return self._wanted(crowded)

    def _silent(self, times: float = 1) -> bool:
        # Doubling each time, so that a link that has turned slow draws no storm of requests.
        patience = max(_LEAST_PATIENCE_S, _PATIENCE * self._traffic.typical_s)
        patience *= max(times, 2**self._silences)
        return time.monotonic() - self._last_asked > min(patience, DEADLINE_S / 2)

    def _may_ask(self, engine: Engine) -> bool:
        return engine not in self._answers and not self._rests(engine)

    def _alive(self, engine: Engine) -> bool:
        """Asked, and has answered properly or still may."""
        answer = self._answers.get(engine)
        return answer.proper if answer else engine in self._answers

    def _rests(self, engine: Engine) -> float:
        return self._traffic.rests.remaining(engine.name)

    def _fit(self, engines: Sequence[Engine]) -> list[Engine]:
        """Those that hold the filters, the ones that ddgs has disabled last."""
        query = self._query
        fit = [engine for engine in engines if set(engine.ignores(query)) <= {"news"}]
        if query.filters.news:
            fit = [engine for engine in fit if engine.kind != "encyclopedia"]
        fit = [e for e in fit if e.kind != "encyclopedia" or query.admits(_home(e, query))]
        return sorted(fit, key=lambda engine: engine.disabled)

    def _ask(self, engine: Engine) -> None:
        self._silences += self._silent()
        self._last_asked = time.monotonic()
        self._woke_one |= self._rests(engine) > 0
        self._answers[engine] = None
        self._traffic.send(engine, self._query, partial(self._take, engine))

    def _take(self, engine: Engine, answer: Answer) -> None:
        if not self.done:
            self._answers[engine] = answer
            hits = [hit for hit in answer.hits if self._query.admits(hit.url)]
            if engine.kind == "encyclopedia" and engine is not self._named:
                hits = [hit for hit in hits if _same_subject(hit.title, self._query.text)]
            if hits:
                self._lists[engine] = hits
                self.hits = merge(self._lists)
                self._change.set()
        self._on_answer()

    def _arrived(self) -> dict[Engine, Answer]:
        return {engine: answer for engine, answer in self._answers.items() if answer}


def _home(encyclopedia: Engine, query: Query) -> str:
    return encyclopedia.driver.search_url.replace("{lang}", query.language).partition("?")[0]


def _same_subject(title: str, query: str) -> bool:
    subject, asked = title.partition(" (")[0].casefold(), query.casefold()
    mentioned = re.search(rf"(?<![a-z]){re.escape(subject)}(?![a-z])", asked)
    return bool(mentioned) or SequenceMatcher(None, subject, asked).ratio() >= _LIKENESS
