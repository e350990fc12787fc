"""ddgs's engine classes, mended where they drop a filter or damage a result."""

import html
import json
import re
import time
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import quote, unquote

from ddgs.base import BaseSearchEngine
from ddgs.engines import (
    bing,
    bing_news,
    brave,
    duckduckgo,
    duckduckgo_news,
    google,
    grokipedia,
    mojeek,
    startpage,
    wikipedia,
    yahoo,
    yahoo_news,
    yandex,
)

from mcpsurfr.sources.query import Query

Payload = dict[str, Any]

_DUCKDUCKGO_LIST = """
    ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs de-de
    dk-da ee-et es-es es-ca fi-fi fr-fr gr-el hr-hr hu-hu id-en ie-en il-en in-en is-is it-it lt-lt
    lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk
    th-en tr-tr ua-uk us-en us-es vn-en za-en
"""
_DUCKDUCKGO_REGIONS = _DUCKDUCKGO_LIST.split()
DUCKDUCKGO_COUNTRIES = {region[:2]: region for region in reversed(_DUCKDUCKGO_REGIONS)} | {
    "gb": "uk-en",
    "hk": "hk-tzh",
    "jp": "jp-jp",
    "kr": "kr-kr",
    "sa": "xa-ar",
    "si": "sl-sl",
    "tw": "tw-tzh",
}
_STARTPAGE_REGIONS = {
    "br-pt": "pt-BR_BR",
    "cn-zh": "zh-CN_CN",
    "gb-en": "en-GB_GB",
    "hk-zh": "zh-TW_HK",
    "ph-tl": "fil_PH",
    "tw-zh": "zh-TW_TW",
    "wt-wt": "all",
}
# Longer saves more requests for the form, and risks a challenge for a stale token.
_TOKEN_S = 1800


@dataclass
class Token:
    """From an engine's search form. All the sessions with that engine share it."""

    value: str = ""
    expires: float = 0


@dataclass
class Listed:
    """A result as its page has it. ddgs's own types percent-decode links and strip `<T>`."""

    title: str = ""
    href: str = ""
    body: str = ""
    url: str = ""  # What the news engines call `href`.
    date: str | int = ""


class Driver(BaseSearchEngine[Any]):
    """Goes before a ddgs engine among a class's bases. An instance serves one search at a time."""

    query: Query
    token: Token

    @property
    def result_type(self) -> type[Listed]:
        return Listed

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

    def level(self, on: str, moderate: str, off: str) -> str:
        return {"on": on, "moderate": moderate, "off": off}[self.query.safesearch]


def _wrapped(pattern: str, link: str) -> str:
    found = re.match(pattern, link)
    return unquote(found[1]) if found else link


def _duckduckgo_region(query: Query) -> str:
    if query.region in _DUCKDUCKGO_REGIONS:
        return query.region
    return DUCKDUCKGO_COUNTRIES.get(query.country, "wt-wt")


def _without_bangs(text: str) -> str:
    """DuckDuckGo would take `!important` for an order to redirect to another site."""
    return re.sub(r"(?<!\S)!\w\S*", r'"\g<0>"', text)


def _yahoo_target(link: str) -> str:
    return _wrapped(r"https?://[\w.]+\.yahoo\.com/.*?\bRU=(.*?)(?:/R[KS]=|$)", link)


class Duckduckgo(Driver, duckduckgo.Duckduckgo):
    # ddgs takes the link from the snippet, which not every result has.
    elements_xpath: ClassVar = {
        **duckduckgo.Duckduckgo.elements_xpath,
        "href": "(.//h2/a/@href | ./a/@href)[1]",
    }

    def mend(self, payload: Payload) -> Payload:
        region = _duckduckgo_region(self.query)
        text = _without_bangs(payload["q"])
        return {"q": text, "l": region, "kl": region, "kp": self.level("1", "-1", "-2")}

    def target(self, link: str) -> str:
        return _wrapped(r"(?:https:)?//duckduckgo\.com/l/\?(?:[^&]*&)*?uddg=([^&]*)", link)


class Startpage(Driver, startpage.Startpage):
    def get_sc(self) -> str:
        """The search form's token serves for many searches: one request each, not two."""
        if time.monotonic() > self.token.expires:
            self.token.value = super().get_sc()
            self.token.expires = time.monotonic() + _TOKEN_S
        return self.token.value

    def mend(self, payload: Payload) -> Payload:
        return {"qsr": _STARTPAGE_REGIONS.get(self.query.region, payload["qsr"])}


class Yahoo(Driver, yahoo.Yahoo):
    def mend(self, payload: Payload) -> Payload:
        country = self.query.country if self.query.region_chosen else ""
        return {"vc": "uk" if country == "gb" else country, "vm": self.level("r", "", "p")}

    def target(self, link: str) -> str:
        return _yahoo_target(link)


class Brave(Driver, brave.Brave):
    def mend(self, payload: Payload) -> Payload:
        country = self.query.country or "all"
        self.http_client.client.set_cookies("https://search.brave.com", {"country": country})
        return {}


class Mojeek(Driver, mojeek.Mojeek):
    def mend(self, payload: Payload) -> Payload:
        if not self.query.country:
            self.http_client.client.set_cookies("https://www.mojeek.com", {"arc": "none", "lb": ""})
        return {}


class Google(Driver, google.Google):
    def mend(self, payload: Payload) -> Payload:
        # ddgs shuts out every other country and language, and puts safe search in `filter`,
        # which is about duplicates.
        return {
            "hl": self.query.language,
            "gl": self.query.country,
            "cr": "",
            "lr": "",
            "filter": "",
            "safe": self.level("active", "", "off"),
        }

    def pre_process_html(self, html_text: str) -> str:
        return re.sub(r"^\s*<\?xml.*?\?>", "", html_text)

    def target(self, link: str) -> str:
        found = re.match(r"/url\?q=(.*?)(?:&(?:sa|ved|usg)=|$)", link)
        # A target that still has its own `?` was not encoded.
        return link if not found else found[1] if "?" in found[1] else unquote(found[1])


class Bing(Driver, bing.Bing):
    def mend(self, payload: Payload) -> Payload:
        if not self.query.country:
            cookies = {"_EDGE_CD": "u=en", "_EDGE_S": "ui=en"}
            self.http_client.client.set_cookies("https://www.bing.com", cookies)
        return {"cc": self.query.country, "adlt": self.level("strict", "", "off")}

    def target(self, link: str) -> str:
        counted = link.startswith("https://www.bing.com/ck/a?")
        return (bing.unwrap_bing_url(link) or "") if counted else link


class Yandex(Driver, yandex.Yandex):
    pass


class Wikipedia(Driver, wikipedia.Wikipedia):
    def build_payload(self, *args: Any, **kwargs: Any) -> Payload:
        return super().build_payload(*args, **kwargs | {"region": f"wt-{self.query.language}"})

    def extract_results(self, html_text: str) -> list[Any]:
        _, titles, _, links = json.loads(html_text)
        if not titles:
            return []
        fields = {"action": "query", "format": "json", "prop": "extracts", "titles": titles[0]}
        fields |= dict.fromkeys(("explaintext", "exintro", "redirects"), "1")
        reply = self.request("GET", self.search_url.partition("?")[0], params=fields)
        intro = next(iter(json.loads(reply)["query"]["pages"].values())).get("extract", "")
        return [] if "may refer to:" in intro else [Listed(titles[0], links[0], intro)]


class Grokipedia(Driver, grokipedia.Grokipedia):
    def extract_results(self, html_text: str) -> list[Any]:
        return [
            Listed(
                item["title"].strip("_"),
                "https://grokipedia.com/page/" + quote(unquote(item["slug"]), safe="/(),:'"),
                (item.get("snippet") or "").split("\n\n", 1)[-1],
            )
            for item in json.loads(html_text)["results"][:1]
        ]


class DuckduckgoNews(Driver, duckduckgo_news.DuckduckgoNews):
    def build_payload(self, *args: Any, **kwargs: Any) -> Payload:
        # Before ddgs asks for this query's token.
        return super().build_payload(*args, **kwargs | {"query": _without_bangs(kwargs["query"])})

    def mend(self, payload: Payload) -> Payload:
        return {"l": _duckduckgo_region(self.query)}

    def extract_results(self, html_text: str) -> list[Any]:
        def plain(marked: str | None) -> str:
            return html.unescape(re.sub(r"</?b>", "", marked or ""))

        return [
            Listed(
                title=plain(item.get("title")),
                href=item.get("url") or "",
                body=plain(item.get("excerpt")),
                date=item.get("date") or "",
            )
            for item in json.loads(html_text)["results"]
        ]


class YahooNews(Driver, yahoo_news.YahooNews):
    def target(self, link: str) -> str:
        return _yahoo_target(link)


class BingNews(Driver, bing_news.BingNews):
    def mend(self, payload: Payload) -> Payload:
        # ddgs starts at the eleventh result, and asks for an hour as a day and a day as a week.
        interval = {"day": 7, "week": 8, "month": 9}.get(self.query.filters.recency or "")
        return {
            "first": "1",
            "SFX": "0",
            "cc": self.query.country,
            "setlang": self.query.language,
            "qft": interval and f'interval="{interval}"',
        }
