"""A suite's engines and pages, with or without weather: seeded delays and refusals."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from benchmarks.suite import Case, Suite, fold
from benchmarks.walls import Wall
from standin.apis import APIS, json_reply, wikipedia
from standin.proxy import Reply, Request
from standin.serp import ENGINES, Results
from standin.web import BOT_WALL, framed, query_of, side_door

# The weather is assumed, not recorded. By host: its index, share of queries refused, and how.
_HABITS = {
    "html.duckduckgo.com": ("bing", 0.20, 202),
    "search.yahoo.com": ("bing", 0.05, 500),
    "www.startpage.com": ("google", 0.15, 429),
    "search.brave.com": ("brave", 0.30, 429),
    "www.mojeek.com": ("mojeek", 0.50, 403),
    "www.google.com": ("google", 1.00, 429),
}
# Those that usually answer, and so set the least possible wait.
_OPEN = ("html.duckduckgo.com", "search.yahoo.com", "search.brave.com")
_PROOF_OF_WORK = '<html><script id="anubis_challenge" type="application/json">{}</script></html>'
_ENGINE_S, _API_S, _HOP_S = 0.5, 0.9, 0.2
PAGE_S = 0.35


def is_search(request: Request) -> bool:
    asks_a_source = request.host in ENGINES | APIS or "srsearch" in request.fields
    return asks_a_source and bool(query_of(request))


class ReplayedWeb:
    """With `walls`, those decide which queries are refused, and the weather only the delays."""

    def __init__(
        self,
        suite: Suite,
        *,
        weather: bool,
        seed: int = 0,
        slow: float = 1,
        walls: Mapping[str, Wall] | None = None,
    ) -> None:
        self.refusals: Counter[str] = Counter()  # At the walls, by host.
        self._suite = suite
        self._weather = weather
        self._seed = seed
        self._slow = slow
        self._walls = walls or {}
        self._hop = _HOP_S * slow * weather
        self._words = [set(fold(case.question).split()) for case in suite.cases]

    def __call__(self, request: Request) -> Reply:
        host = request.host
        if request.url in self._suite.pages:
            return self._page(request.url)
        if not is_search(request):
            return replace(side_door(request), delay=self._hop)
        if host in self._walls and not self._walls[host].admits():
            self.refusals[host] += 1
            return self._refusal(host)
        case = self._case(query_of(request))
        if host in ENGINES:
            return self._engine(host, case)
        reply = APIS.get(host, wikipedia)(case.results, request)
        dice = random.Random(f"{self._seed} {host} {case.id}")
        delay = _API_S * dice.lognormvariate(0, 0.4)
        return replace(reply, delay=delay * self._slow * self._weather)

    def floor(self, case: Case) -> float | None:
        """Seconds until an answering page could arrive, knowing which engine and page to ask."""
        engines = [r.delay for host in _OPEN if (r := self._engine(host, case)).status == 200]
        pages = [r.delay for r in map(self._page, case.answer_urls) if r.status == 200]
        return min(engines) + min(pages) if engines and pages else None

    def _engine(self, host: str, case: Case) -> Reply:
        index, refused, status = _HABITS[host]
        html = ENGINES[host](_ordered(index, case))
        if not self._weather:
            return Reply(html)
        dice = random.Random(f"{self._seed} {host} {case.id}")
        delay = _ENGINE_S * dice.lognormvariate(0, 0.45) + (4 if dice.random() < 0.05 else 0)
        if dice.random() < refused and not self._walls:
            return Reply(BOT_WALL, status, delay=self._hop)
        return Reply(html, delay=delay * self._slow)

    def _refusal(self, host: str) -> Reply:
        if host in APIS:
            return replace(json_reply({"error": "rate limit exceeded"}, 429), delay=self._hop)
        if host == "www.startpage.com":
            return Reply(_PROOF_OF_WORK, delay=self._hop)
        return Reply(BOT_WALL, _HABITS[host][2], delay=self._hop)

    def _page(self, url: str) -> Reply:
        page = self._suite.pages[url]
        html = page.get("html") or framed(page["title"], page["article"], page["lang"])
        if not self._weather:
            return Reply(html)
        dice = random.Random(f"{self._seed} {url}")
        delay = PAGE_S * dice.lognormvariate(0, 0.6) + (6 if dice.random() < 0.06 else 0)
        if dice.random() < 0.08:
            return Reply(BOT_WALL, 403, delay=self._hop)
        return Reply(html, delay=delay * self._slow)

    def _case(self, query: str) -> Case:
        asked = set(fold(query).split())
        overlap = [len(asked & words) / len(asked | words) for words in self._words]
        return self._suite.cases[overlap.index(max(overlap))]


def _ordered(index: str, case: Case) -> Results:
    """Each index ranks the same results a little differently."""
    order = random.Random(f"{index} {case.id}")
    ranks = {r["url"]: rank + order.gauss(0, 1) for rank, r in enumerate(case.results)}
    return sorted(case.results, key=lambda r: ranks[r["url"]])
