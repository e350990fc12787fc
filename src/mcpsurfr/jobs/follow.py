"""For `read_url` with `follow`: reads the pages of a site whose links best fit a question."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urljoin

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault, Unreadable
from mcpsurfr.jobs.services import Services
from mcpsurfr.page import Page
from mcpsurfr.rank.terms import Terms
from mcpsurfr.read.follow.frontier import Frontier
from mcpsurfr.read.follow.leads import allowed, leads_of, same_site
from mcpsurfr.read.scope import Scope

# How many pages are read at each step. More reach more answers, and ask more of the site.
PAGES_BY_HOP = (2, 3, 3, 4)
# One slow page holds up its step for no longer than this.
_HOP_S = 5.0
# For robots.txt and llms.txt, which most sites answer at once or lack.
_SITE_FILES_S = 2.5
# Of the call's time, what is kept for ranking the pages.
_RANKING_S = 4.0
# How many of the best links robots.txt is asked about at each step.
_CONSIDERED = 50
# A page with more of its text in entries is an index: it names answers, and holds none. An entry is
# a block with at least the second share of its text in links.
_INDEX_SHARE, _ENTRY_SHARE = 0.7, 0.25


@dataclass(frozen=True, slots=True)
class Followed:
    pages: list[Page]  # Those worth searching, the first page among them unless it is an index.
    notes: list[str]


async def follow(services: Services, start: Page, terms: Terms, deadline: float) -> Followed:
    walk = _Walk(services, start, terms, deadline - _RANKING_S)
    await walk.begin()
    for count in PAGES_BY_HOP:
        await walk.step(count)
    read = walk.pages[1:]
    note = f"followed {len(read)} of its links" if read or walk.faults else "no link fits the query"
    if walk.faults:
        reasons = Counter(map(str, walk.faults.values()))
        note += f" (not read: {', '.join(f'{n} {reason}' for reason, n in reasons.items())})"
    pages = [page for page in walk.pages if page.blocks]
    return Followed([page for page in pages if not _is_index(page)] or pages, [note])


def _is_index(page: Page) -> bool:
    main = [block for block in page.blocks if block.main]
    entries = [block for block in main if block.link_chars >= _ENTRY_SHARE * len(block.text)]
    return sum(len(b.text) for b in entries) > _INDEX_SHARE * sum(len(b.text) for b in main)


class _Walk:
    def __init__(self, services: Services, start: Page, terms: Terms, deadline: float) -> None:
        self.pages = [start]
        self.faults: dict[str, Fault] = {}
        self._services = services
        self._start = start
        self._terms = terms
        self._deadline = deadline
        self._frontier = Frontier(start.url, terms)
        self._unweighed = [start]
        self._seen = {urls.identity(start.url)}
        self._robots = ""

    async def begin(self) -> None:
        """A manual's own llms.txt may stand beside it, or else at the site's root."""
        names = ("/robots.txt", "llms.txt", "/llms.txt")
        addresses = list(dict.fromkeys(urljoin(self._start.url, name) for name in names))
        self._seen.update(map(urls.identity, addresses))
        scope = Scope(guessed=True)
        files = await asyncio.gather(*(self._read(a, scope, _SITE_FILES_S) for a in addresses))
        robots, *guides = (file if _is_text(file) else None for file in files)
        if isinstance(robots, Page):
            self._robots = "".join(block.text for block in robots.blocks)
        self._unweighed += [guide for guide in guides if isinstance(guide, Page)][:1]

    async def step(self, count: int) -> None:
        chosen: Sequence[str] = ()
        with suppress(TimeoutError, Unreadable):
            async with asyncio.timeout(self._deadline - time.monotonic()):
                await asyncio.gather(*map(self._weigh, self._unweighed))
                self._unweighed = []
                chosen = await self._choose(count)
        self._seen.update(map(urls.identity, chosen))
        outcomes = await asyncio.gather(*(self._read(url, Scope(), _HOP_S) for url in chosen))
        for url, page in zip(chosen, outcomes, strict=True):
            if isinstance(page, Fault):
                self.faults[url] = page
            elif not same_site(page.url, self._start.url):
                self.faults[url] = Fault(Cause.LEAVES_SITE)
            elif all(page.url != each.url for each in self.pages):
                self._seen.add(urls.identity(page.url))
                self.pages.append(page)
                self._unweighed.append(page)

    async def _weigh(self, page: Page) -> None:
        with suppress(Unreadable):
            leads = await self._services.workers.run(leads_of, page, self._terms)
            self._frontier.add(lead for lead in leads if same_site(lead.url, self._start.url))

    async def _choose(self, count: int) -> list[str]:
        ranked = await asyncio.to_thread(self._frontier.best_first)
        unseen = (url for url in ranked if urls.identity(url) not in self._seen)
        best = list({urls.identity(url): url for url in islice(unseen, _CONSIDERED)}.values())
        if self._robots:
            verdicts = await self._services.workers.run(allowed, self._robots, best)
            barred = [url for url, verdict in zip(best, verdicts, strict=True) if not verdict]
            self.faults |= {url: Fault(Cause.ROBOTS) for url in best[:count] if url in barred}
            best = [url for url in best if url not in barred]
        return best[:count]

    async def _read(self, url: str, scope: Scope, seconds: float) -> Page | Fault:
        with self._services.reader.reading(url, scope) as reading, suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, self._deadline - time.monotonic())):
                return await asyncio.shield(reading.outcome)
        return Fault(Cause.TOO_SLOW)


def _is_text(file: Page | Fault) -> bool:
    """An app answers every address with its own page."""
    return isinstance(file, Page) and all(block.kind == "verbatim" for block in file.blocks)
