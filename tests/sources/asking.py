"""Asks one source directly, with no race around it."""

import pytest

from mcpsurfr.backends import TABLE
from mcpsurfr.faults import SourceError
from mcpsurfr.net.http import Http
from mcpsurfr.results import Filters
from mcpsurfr.sources.query import Query
from mcpsurfr.sources.source import source_for

BACKENDS = {backend.name: backend for backend in TABLE}
QUESTION = "how deep do emperor penguins dive"


def listing(*links, **fields):
    return [{"url": link, "title": "A title", "snippet": "Some words"} | fields for link in links]


FIVE = listing(*(f"https://site{n}.example/page" for n in range(5)))


def source(name, settings):
    return source_for(BACKENDS[name], settings, Http(settings))


def query(settings, question=QUESTION, **filters):
    return Query.of(question, Filters(**filters), settings)


async def search(name, settings, question=QUESTION, **filters):
    return list(await source(name, settings).search(query(settings, question, **filters)))


async def failure(name, settings, question=QUESTION, **filters):
    with pytest.raises(SourceError) as raised:
        await search(name, settings, question, **filters)
    return raised.value


def fields(request):
    return {name: values[0] for name, values in request.fields.items()}
