"""What the races share: each engine's rest, spacing and sessions, and the network's pace."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from cachetools import TTLCache

from mcpsurfr.net.pace import Pace
from mcpsurfr.net.rests import Rests
from mcpsurfr.settings import Settings
from mcpsurfr.sources.answer import Answer
from mcpsurfr.sources.catalog import Engine
from mcpsurfr.sources.ddgs.drivers import Token
from mcpsurfr.sources.ddgs.session import Session
from mcpsurfr.sources.query import Query

# One refusal is often chance, and costs a few searches; a row of them is a ban.
_RESTS_S = (2, 4, 10, 30, 120, 600)
# Between requests to one engine: wider is gentler, and keeps simultaneous searches waiting.
SPACING_S = 0.2
# Before any answer: lower brings in reserves sooner, and needlessly on a slow link.
_GUESS_S = 1.0
# Enough for every engine to hang under a full load, for a few megabytes of stacks.
_MOST_THREADS = 64
# Longer saves more handshakes, and lets an engine link more searches.
_SESSION_S = 1800
_SESSIONS_EACH = 4
_SESSION_KINDS = 64


class Traffic:
    """Used from the event loop alone; only `Session.search` runs elsewhere."""

    def __init__(self, settings: Settings) -> None:
        self.rests = Rests(_RESTS_S)
        self._settings = settings
        self._pace = Pace()
        self._sent: dict[Engine, float] = {}
        self._tokens: dict[Engine, Token] = defaultdict(Token)
        self._threads: list[threading.Thread] = []
        # By region too, since some engines keep it in a cookie.
        self._idle: TTLCache[tuple[Engine, str], list[Session]] = TTLCache(
            _SESSION_KINDS, _SESSION_S
        )

    @property
    def typical_s(self) -> float:
        return self._pace.typical(_GUESS_S)

    def has_room(self, engine: Engine, *, spaced: bool) -> bool:
        if spaced and time.monotonic() < self._sent.get(engine, -SPACING_S) + SPACING_S:
            return False
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        return len(self._threads) < _MOST_THREADS

    def send(self, engine: Engine, query: Query, deliver: Callable[[Answer], None]) -> None:
        loop = asyncio.get_running_loop()
        idle = self._idle.setdefault((engine, query.region), [])
        session = idle.pop() if idle else Session(engine, self._settings, self._tokens[engine])

        def arrived(answer: Answer) -> None:
            if len(idle) < _SESSIONS_EACH:
                idle.append(session)
            self._learn(engine, answer)
            deliver(answer)

        def search() -> None:
            answer = session.search(query)
            with suppress(RuntimeError):  # The loop has closed: nobody is waiting.
                loop.call_soon_threadsafe(arrived, answer)

        # A daemon, since the call cannot be cancelled and an executor would join it at exit.
        thread = threading.Thread(target=search, name=f"engine {engine.name}", daemon=True)
        thread.start()
        self._threads.append(thread)
        self._sent[engine] = time.monotonic()

    def _learn(self, engine: Engine, answer: Answer) -> None:
        if not answer.proper:
            if answer.reached:
                self.rests.refused(engine.name, at_least=answer.retry_after)
            return
        # An answer to a request sent before the engine's last refusal does not lift its rest.
        if self.rests.rested(engine.name) >= answer.seconds:
            self.rests.answered(engine.name)
        if engine.kind != "encyclopedia":
            self._pace.record(answer.seconds)
