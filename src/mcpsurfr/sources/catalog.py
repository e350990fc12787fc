"""The engines, and what each can do."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from mcpsurfr.sources.ddgs import drivers
from mcpsurfr.sources.query import Query


@dataclass(frozen=True, slots=True, eq=False)
class Engine:
    name: str
    driver: type[drivers.Driver]
    index: str  # Whose crawl it lists: engines that share one mostly agree.
    kind: Literal["web", "news", "encyclopedia"] = "web"
    recency: tuple[str, ...] = ("day", "week", "month", "year")
    countries: Container[str] | None = None  # None for all.
    safesearch: bool = True

    @property
    def disabled(self) -> bool:
        return self.driver.disabled

    def ignores(self, query: Query) -> list[str]:
        """The filters that would not hold in this engine's answer."""
        # News is dated, so a limit that its engine lacks is applied afterwards.
        timely = query.filters.recency in (None, *self.recency) or self.kind == "news"
        local = self.countries is None or query.country in self.countries
        held = {
            "recency": timely,
            "region": local or not query.region_chosen,
            "safesearch": self.safesearch or query.safesearch != "on",
            "news": self.kind == "news" or not query.filters.news,
        }
        return [name for name, holds in held.items() if not holds]


_TO_A_MONTH = ("day", "week", "month")
_DUCKDUCKGO = drivers.DUCKDUCKGO_COUNTRIES

# In the order that `auto` asks them, different indexes first; disabled ones wait their turn.
WEB = (
    Engine("duckduckgo", drivers.Duckduckgo, "bing", countries=_DUCKDUCKGO),
    Engine("startpage", drivers.Startpage, "google"),
    Engine("brave", drivers.Brave, "brave"),
    Engine("yahoo", drivers.Yahoo, "bing", recency=_TO_A_MONTH),
    Engine("mojeek", drivers.Mojeek, "mojeek", recency=()),
    Engine("google", drivers.Google, "google"),
)
NEWS = (
    Engine("duckduckgo news", drivers.DuckduckgoNews, "bing", "news", _TO_A_MONTH, _DUCKDUCKGO),
    Engine("yahoo news", drivers.YahooNews, "yahoo", "news", _TO_A_MONTH, (), safesearch=False),
    Engine("bing news", drivers.BingNews, "bing", "news", _TO_A_MONTH, safesearch=False),
)
ENCYCLOPEDIAS = (
    Engine("wikipedia", drivers.Wikipedia, "wikipedia", "encyclopedia", (), safesearch=False),
    Engine("grokipedia", drivers.Grokipedia, "grokipedia", "encyclopedia", (), (), False),
)
_BY_NAME_ONLY = (
    Engine("bing", drivers.Bing, "bing"),
    Engine("yandex", drivers.Yandex, "yandex", recency=(), countries=(), safesearch=False),
)

ENGINES = {engine.name: engine for engine in WEB + NEWS + ENCYCLOPEDIAS + _BY_NAME_ONLY}


def named(backend: str, query: Query) -> Engine | None:
    """The engine that a backend stands for: for news, its news search if it has one."""
    if backend == "auto":
        return None
    return (query.filters.news and ENGINES.get(f"{backend} news")) or ENGINES[backend]
