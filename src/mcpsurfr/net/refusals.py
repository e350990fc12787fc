"""Keeps us from asking again for a page or a site that has refused us."""

import math
import time
from collections.abc import Callable

from cachetools import TTLCache

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.net.rests import Rests
from mcpsurfr.net.slots import PER_HOST, host_and_port

# Longer rests are more polite, and lose a site for longer after a passing refusal.
_HOST_RESTS_S = (60, 300, 1800)
_PAGE_RESTS_S = (300,)
# One refused page says little about a large site; this many in a row say enough.
_REFUSALS_IN_A_ROW = 3


class Refusals:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._hosts = Rests(_HOST_RESTS_S, clock=clock)
        self._pages = Rests(_PAGE_RESTS_S, clock=clock)
        # By host, its latest pages and whether each was refused, or None while that is unknown.
        # They are in the order of asking: refusals come back first, and would otherwise form rows.
        # A success is kept rather than ending the row, since it may yet prove to be a bot wall.
        self._latest: TTLCache[str, dict[str, bool | None]] = TTLCache(
            1024, 2 * _HOST_RESTS_S[-1], clock
        )

    def check(self, url: str) -> None:
        site, page = host_and_port(url), urls.identity(url)
        seconds = max(self._hosts.remaining(site), self._pages.remaining(page))
        if seconds:
            minutes = math.ceil(seconds / 60)
            raise Unreadable(Cause.BLOCKED_EARLIER, minutes)

    def asking(self, url: str) -> None:
        """For a request that is about to go out. Raises as `check` does."""
        self.check(url)
        self._note(url, refused=None)

    def throttled(self, url: str, seconds: float) -> None:
        self._hosts.refused(host_and_port(url), at_least=seconds)

    def blocked(self, url: str) -> None:
        self._pages.refused(urls.identity(url))
        latest = self._note(url, refused=True)
        if len(latest) == _REFUSALS_IN_A_ROW and all(latest):
            self._hosts.refused(host_and_port(url))

    def answered(self, url: str) -> None:
        latest = [each for each in self._note(url, refused=False) if each is not None]
        # A reply that was already on its way does not end a rest.
        if len(latest) > 1 and not any(latest) and not self._hosts.remaining(host_and_port(url)):
            self._hosts.answered(host_and_port(url))

    def _note(self, url: str, *, refused: bool | None) -> list[bool | None]:
        site, page = host_and_port(url), urls.identity(url)
        pages = self._latest.get(site, {})
        if refused is None:
            pages.pop(page, None)
        pages[page] = refused
        self._latest[site] = dict(list(pages.items())[-4 * PER_HOST :])
        return list(pages.values())[-_REFUSALS_IN_A_ROW:]
