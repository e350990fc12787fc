"""Rate limits that remember. Those of the scraped engines, Parallel and Tavily are assumed."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Wall:
    """Lets `burst` requests through, then one every `every_s`. Each one over starts a new ban."""

    burst: float
    every_s: float = 1
    ban_s: float = 0
    _used: float = 0
    _seen: float = 0
    _banned_until: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def admits(self) -> bool:
        with self._lock:
            now = time.monotonic()
            self._used = max(0, self._used - (now - self._seen) / self.every_s)
            self._seen = now
            if now < self._banned_until or self._used + 1 > self.burst:
                self._banned_until = now + self.ban_s
                return False
            self._used += 1
            return True


def walls(shut: Iterable[str] = ()) -> dict[str, Wall]:
    """By host. Those that are `shut` refuse every request."""
    usual = {
        "html.duckduckgo.com": Wall(8, 6, 120),
        "search.yahoo.com": Wall(15, 4, 120),
        "search.brave.com": Wall(4, 6, 60),
        "www.startpage.com": Wall(0),
        "www.mojeek.com": Wall(0),
        "www.google.com": Wall(0),
        "api.keenable.ai": Wall(1000, 3.6),
        "api.you.com": Wall(100, 864),
        "mcp.exa.ai": Wall(50, 1728),
        "search.parallel.ai": Wall(30, 120),
        "api.tavily.com": Wall(30, 120),
    }
    return usual | {host: Wall(0) for host in shut}
