"""What the race asks of a search engine or an API."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Protocol

from mcpsurfr.backends import Backend
from mcpsurfr.net.http import Http
from mcpsurfr.results import Hit
from mcpsurfr.settings import Settings
from mcpsurfr.sources.query import Query


class Source(Protocol):
    """One instance serves all of a process's searches, several at a time."""

    def __init__(self, backend: Backend, settings: Settings, http: Http) -> None: ...

    async def search(self, query: Query) -> Sequence[Hit]:
        """Best first, and empty only on the source's own sign that it has nothing.

        Raises `SourceError` otherwise. The race sees to pacing, rests, the time limit and the
        check of domains and dates.
        """


def source_for(backend: Backend, settings: Settings, http: Http) -> Source:
    """Imported on demand, since most searches ask only the first few."""
    source: Source = resolve_name(f"mcpsurfr.sources.{backend.source}")(backend, settings, http)
    return source
