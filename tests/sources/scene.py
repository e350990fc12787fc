"""What the engine tests share: hosts, replies, and a race run to its end."""

import asyncio

from mcpsurfr.results import Filters
from standin import serp
from standin.proxy import Reply
from standin.web import query_of, side_door

HOSTS = {
    "duckduckgo": "html.duckduckgo.com",
    "startpage": "www.startpage.com",
    "yahoo": "search.yahoo.com",
    "brave": "search.brave.com",
    "mojeek": "www.mojeek.com",
    "google": "www.google.com",
}
ENABLED = ["duckduckgo", "startpage", "yahoo"]
QUESTION = "how deep do emperor penguins dive"
HANG = Reply(delay=600)
REFUSAL = Reply("Slow down", 429)


def listing(*links, **fields):
    return [{"url": link, "title": "A title", "snippet": "Some words"} | fields for link in links]


TEN = listing(*(f"https://site{n}.example/page" for n in range(10)))


def answer_with(web, names, reply):
    """Changes these engines' result pages, and leaves Startpage's form as it is."""
    for name in names:
        web.hosts[HOSTS[name]] = lambda request: reply if query_of(request) else side_door(request)


def page(name, results, **options):
    return Reply(getattr(serp, name)(results), **options)


def asked(proxy):
    """The engine behind each request for a result page, sorted."""
    names = {host: name for name, host in HOSTS.items()}
    return sorted(names[r.host] for r in proxy.requests if r.host in names and query_of(r))


def links(race):
    return [hit.url for hit in race.hits]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


async def finished(engines, query=QUESTION, backend="auto", **filters):
    race = engines.start(query, backend=backend, filters=Filters(**filters))
    async with asyncio.timeout(20):
        while not race.done:
            await race.changed()
    return race
