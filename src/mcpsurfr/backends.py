"""The table of search engines and APIs: what each can do, and how often it may be asked.

It is plain data, apart from `sources/`, so that arguments and settings can be checked against it
without loading any engine.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import get_args

from mcpsurfr.results import Recency

_ANY_AGE: tuple[Recency, ...] = get_args(Recency)
_TO_A_MONTH: tuple[Recency, ...] = ("day", "week", "month")
_ANY_NUMBER = 1_000


@dataclass(frozen=True, slots=True)
class Allowance:
    """`burst` requests at once, and then one every `every_s` seconds."""

    burst: int
    every_s: float


@dataclass(frozen=True, slots=True, eq=False)
class Backend:
    name: str
    source: str  # Its `Source` class, as `module:Class` under `mcpsurfr.sources`.
    index: str  # Whose crawl it lists: sources that share one mostly agree.
    allowances: tuple[Allowance, ...]  # All of them hold, in every process of the user.

    part_of: str = ""  # The name that users choose it by, if that is not `name`.
    in_auto: bool = True  # False for one that is asked only by name or by MCPSURFR_BACKENDS.
    needs: str = ""  # The field of `Settings` without which it cannot be asked.
    keyless_api: bool = False  # A reply that used it names it.
    scarce: bool = False  # A reserve, for when no source before it can answer. See `plan.py`.
    site: str = ""  # For one that lists a single site, and so cannot speak for the web.

    web: bool = True
    news: bool = False
    recency: tuple[Recency, ...] = _ANY_AGE
    countries: Container[str] | None = None  # None for all.
    news_by_country: bool = True  # False if it has `countries` only outside news.
    safesearch: bool = True
    most_domains: int = _ANY_NUMBER  # How many `include_domains` it can keep to.

    @property
    def chosen_as(self) -> str:
        return self.part_of or self.name

    def covers(self, country: str) -> bool:
        return self.countries is None or country in self.countries


# No scraped engine states a limit, so each gets a busy person's pace: a few searches in a row,
# and about 150 in an hour. The first of these keeps requests from arriving together.
_LIKE_A_PERSON = (Allowance(1, 0.3), Allowance(3, 8), Allowance(60, 40))
# For an API that does not publish its limit.
_CAUTIOUS = (Allowance(2, 1), Allowance(12, 200))
# For what the user runs, or has a key for: under the 100 a minute of Tavily's smallest plan.
_OWN = (Allowance(10, 0.75),)
# In any period, an allowance lets through its burst and what refills meanwhile. These keep that
# sum below the stated limit, and give most of it to the burst, since searches come in spells.
_KEENABLE = (Allowance(5, 0.25), Allowance(700, 15))  # 10 a second, 1,000 an hour.
_YOU = (Allowance(2, 1), Allowance(70, 3_600))  # 100 a day.
_EXA = (Allowance(1, 1.1), Allowance(35, 7_200))  # 2 a second, 50 a day.
_WIKIPEDIA = (Allowance(5, 15),)  # 10 a minute, for a client that gives no contact.
_BRAVE_API = (Allowance(1, 1.1),)  # A second apart, as its smallest plan requires.

_DUCKDUCKGO_COUNTRIES = """
    ar at au be bg br ca ch cl cn co cz de dk ee es fi fr gb gr hk hr hu id ie il in is it jp kr lt
    lv mx my nl no nz pe ph pk pl pt ro ru sa se sg si sk th tr tw ua us vn za
"""
_DUCKDUCKGO = frozenset(_DUCKDUCKGO_COUNTRIES.split())
_MARKET_COUNTRIES = """
    ar at au be br ca ch cl cn de dk es fi fr gb hk id in it jp kr mx my nl no nz ph pl pt ru sa se
    tr tw us za
"""
_MARKETS = frozenset(_MARKET_COUNTRIES.split())  # Of You.com and of Brave.
_TAVILY = _MARKETS - {"hk"}
_DDGS = "ddgs.adapter:Scraped"

# In the order that `auto` asks them.
TABLE = (
    Backend("searxng", "apis.searxng:Searxng", "searxng", _OWN, needs="searxng_url", news=True),
    Backend(
        "brave-api",
        "apis.brave:Brave",
        "brave",
        _BRAVE_API,
        needs="brave_api_key",
        news=True,
        countries=_MARKETS,
    ),
    Backend(
        "tavily with key",
        "apis.tavily:TavilyWithKey",
        "tavily",
        _OWN,
        part_of="tavily",
        needs="tavily_api_key",
        news=True,
        countries=_TAVILY,
        news_by_country=False,
        safesearch=False,
    ),
    Backend("duckduckgo", _DDGS, "bing", _LIKE_A_PERSON, countries=_DUCKDUCKGO),
    Backend("brave", _DDGS, "brave", _LIKE_A_PERSON, countries=_MARKETS),
    Backend("yahoo", _DDGS, "bing", _LIKE_A_PERSON, recency=_TO_A_MONTH),
    Backend(
        "duckduckgo news",
        _DDGS,
        "bing",
        _LIKE_A_PERSON,
        part_of="duckduckgo",
        web=False,
        news=True,
        recency=_TO_A_MONTH,
        countries=_DUCKDUCKGO,
    ),
    Backend(
        "bing news",
        _DDGS,
        "bing",
        _LIKE_A_PERSON,
        part_of="bing",
        web=False,
        news=True,
        recency=_TO_A_MONTH,
        safesearch=False,
    ),
    Backend(
        "yahoo news",
        _DDGS,
        "yahoo",
        _LIKE_A_PERSON,
        part_of="yahoo",
        web=False,
        news=True,
        recency=_TO_A_MONTH,
        countries=(),
        safesearch=False,
    ),
    Backend(
        "keenable",
        "apis.keenable:Keenable",
        "keenable",
        _KEENABLE,
        keyless_api=True,
        countries=(),
        most_domains=1,
    ),
    Backend(
        "you",
        "apis.you:You",
        "you",
        _YOU,
        keyless_api=True,
        scarce=True,
        news=True,
        countries=_MARKETS,
    ),
    Backend(
        "parallel",
        "apis.parallel:Parallel",
        "parallel",
        _CAUTIOUS,
        keyless_api=True,
        scarce=True,
        recency=(),
        countries=(),
        safesearch=False,
        most_domains=0,
    ),
    Backend(
        "tavily",
        "apis.tavily:Tavily",
        "tavily",
        _CAUTIOUS,
        keyless_api=True,
        scarce=True,
        news=True,
        countries=_TAVILY,
        news_by_country=False,
        safesearch=False,
    ),
    Backend("exa", "apis.exa:Exa", "exa", _EXA, keyless_api=True, scarce=True, news=True),
    # Mostly behind a proof-of-work challenge.
    Backend("startpage", _DDGS, "google", _LIKE_A_PERSON, scarce=True),
    Backend(
        "wikipedia",
        "apis.wikipedia:Wikipedia",
        "wikipedia",
        _WIKIPEDIA,
        site="wikipedia.org",
        recency=(),
        safesearch=False,
    ),
    # These refuse programs nearly always, or list junk.
    Backend("google", _DDGS, "google", _LIKE_A_PERSON, in_auto=False),
    Backend("mojeek", _DDGS, "mojeek", _LIKE_A_PERSON, in_auto=False, recency=()),
    Backend("bing", _DDGS, "bing", _LIKE_A_PERSON, in_auto=False),
    Backend(
        "yandex",
        _DDGS,
        "yandex",
        _LIKE_A_PERSON,
        in_auto=False,
        recency=(),
        countries=(),
        safesearch=False,
    ),
    Backend(
        "grokipedia",
        _DDGS,
        "grokipedia",
        _LIKE_A_PERSON,
        in_auto=False,
        site="grokipedia.com",
        recency=(),
        countries=(),
        safesearch=False,
    ),
)

# What `backend` and MCPSURFR_BACKENDS accept, beside `auto`.
NAMES = tuple(sorted({backend.chosen_as for backend in TABLE}))
