"""What the tests of the race share: hosts, replies, and a race run to its end."""

import asyncio
from dataclasses import replace

from mcpsurfr.net.http import Http
from mcpsurfr.results import Filters
from mcpsurfr.sources.asker import Asker
from mcpsurfr.sources.ledger import Ledger, default_path
from mcpsurfr.sources.query import Query
from mcpsurfr.sources.race import Race
from standin import serp
from standin.proxy import Reply
from standin.web import query_of, side_door
from tests.sources.asking import BACKENDS, QUESTION

ENGINES = {
    "duckduckgo": "html.duckduckgo.com",
    "startpage": "www.startpage.com",
    "yahoo": "search.yahoo.com",
    "brave": "search.brave.com",
    "mojeek": "www.mojeek.com",
    "google": "www.google.com",
}
APIS = {
    "keenable": "api.keenable.ai",
    "you": "api.you.com",
    "parallel": "search.parallel.ai",
    "tavily": "api.tavily.com",
    "exa": "mcp.exa.ai",
}
WEB = ENGINES | APIS
SET_UP = {"searxng": "searxng.example", "brave-api": "api.search.brave.com"}
HOSTS = WEB | SET_UP | {"wikipedia": "en.wikipedia.org"}
FIRST_TWO = ["brave", "duckduckgo"]
SCRAPED = ["brave", "duckduckgo", "yahoo"]
HANG = Reply(delay=600)
REFUSAL = Reply("Slow down", 429)


def listing(*links, **fields):
    usual = {"title": "Emperor penguins", "snippet": "They dive deep"}
    return [{"url": link} | usual | fields for link in links]


TEN = listing(*(f"https://site{n}.example/page" for n in range(10)))
JUNK = listing(*(f"https://shop{n}.example/" for n in range(10)), title="Shoes", snippet="On sale")


def answer_with(web, names, reply):
    """Changes these sources' results, and leaves Startpage's form as it is."""
    for name in names:
        web.hosts[HOSTS[name]] = lambda request: reply if query_of(request) else side_door(request)


def page(name, results, **options):
    return Reply(getattr(serp, name)(results), **options)


def asked(proxy):
    """The source behind each request for results, sorted."""
    names = {host: name for name, host in HOSTS.items()}
    return sorted(names[r.host] for r in proxy.requests if r.host in names and query_of(r))


def links(found):
    return [hit.url for hit in found.hits]


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


class Racing:
    """One process's sources."""

    def __init__(self, settings):
        self.settings = settings
        self._races = []
        self.configure()

    def configure(self, **changes):
        self.settings = replace(self.settings, **changes)
        self.asker = Asker(self.settings, Http(self.settings), Ledger(default_path()))

    def start(self, question=QUESTION, backend="auto", **filters):
        query = Query.of(question, Filters(**filters), self.settings)
        self._races.append(Race(query, backend, self.settings, self.asker, {}, lambda: None))
        return self._races[-1]

    async def finished(self, *arguments, **options):
        """The listing, once no more is expected."""
        race = self.start(*arguments, **options)
        await until(lambda: not race.listing.expecting)
        race.close()
        return race.listing

    def standing(self, name):
        return self.asker.ledger.standings([BACKENDS[name]])[BACKENDS[name]]

    def resting(self):
        return sorted(name for name in BACKENDS if self.standing(name).resting)

    async def close(self):
        for race in self._races:
            race.close()
        await self.asker.settle(0)
