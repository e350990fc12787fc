"""What we add to each of ddgs's engine classes."""

from dataclasses import dataclass
from typing import Any, ClassVar

from ddgs.base import BaseSearchEngine

from mcpsurfr.results import Recency
from mcpsurfr.sources.ddgs.connection import Connection
from mcpsurfr.sources.ddgs.signs import NoResults
from mcpsurfr.sources.query import Query

Payload = dict[str, Any]


@dataclass
class FormToken:
    """From an engine's search form. All the drivers of that engine share it."""

    value: str = ""
    expires: float = 0


@dataclass
class RawResult:
    """A result as its page has it. ddgs's own types percent-decode links and strip `<T>`."""

    title: str = ""
    href: str = ""
    body: str = ""
    url: str = ""  # What the news engines call `href`.
    date: str | int = ""


class Driver(BaseSearchEngine[Any]):
    """Goes before a ddgs engine among a class's bases. An instance serves one search at a time."""

    no_results: ClassVar[NoResults]
    rate_limit_statuses: ClassVar[tuple[int, ...]] = (429,)
    site_takes_path: ClassVar[bool] = False  # Whether it reads `site:example.com/docs`.

    query: Query

    def __init__(self, connection: Connection, token: FormToken) -> None:
        self.http_client = connection  # type: ignore[assignment]
        self.token = token
        connection.client.headers_update(dict(self.headers_update))

    def results_for(self, query: Query, recency: Recency | None) -> list[RawResult]:
        self.query = query
        results = self.search(
            query=self.search_text(),
            region=query.region,
            safesearch=query.safesearch,
            timelimit=recency[0] if recency else None,
        )
        return results or []

    def search_text(self) -> str:
        return self.query.with_operators(paths=self.site_takes_path)

    def says_no_results(self, page: str) -> bool:
        return self.no_results.shown_on(page, self.query.text)

    @property
    def result_type(self) -> type[RawResult]:
        return RawResult

    def build_payload(self, *args: Any, **kwargs: Any) -> Payload:
        payload = super().build_payload(*args, **kwargs)  # type: ignore[safe-super]
        return {key: value for key, value in (payload | self.mend(payload)).items() if value}

    def mend(self, payload: Payload) -> Payload:
        """The fields to change in ddgs's request. An empty one is left out."""
        return {}

    def post_extract_results(self, results: list[Any]) -> list[Any]:
        return results

    def target(self, link: str) -> str:
        """Where a result's link leads, past the engine's click counter."""
        return link

    def by_safesearch(self, on: str, moderate: str, off: str) -> str:
        return {"on": on, "moderate": moderate, "off": off}[self.query.safesearch]
