"""ddgs's web engines, mended where they drop a filter or damage a result."""

import json
import re
import time
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote, unquote

from ddgs.engines import (
    bing,
    brave,
    duckduckgo,
    google,
    grokipedia,
    mojeek,
    startpage,
    yahoo,
    yandex,
)

from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.sources.ddgs.driver import Driver, Payload, RawResult
from mcpsurfr.sources.ddgs.signs import NoResults
from mcpsurfr.sources.query import Query

_DUCKDUCKGO_LIST = """
    ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs de-de
    dk-da ee-et es-es es-ca fi-fi fr-fr gr-el hr-hr hu-hu id-en ie-en il-en in-en is-is it-it lt-lt
    lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk
    th-en tr-tr ua-uk us-en us-es vn-en za-en
"""
_DUCKDUCKGO_REGIONS = _DUCKDUCKGO_LIST.split()
_DUCKDUCKGO_BY_COUNTRY = {region[:2]: region for region in reversed(_DUCKDUCKGO_REGIONS)} | {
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
# With one of these as `cc`, Bing lists pages that have nothing to do with the query.
_BING_JUNK_COUNTRIES = ("us", "cn", "ru")


def _wrapped(pattern: str, link: str) -> str:
    found = re.match(pattern, link)
    return unquote(found[1]) if found else link


def duckduckgo_region(query: Query) -> str:
    if query.region in _DUCKDUCKGO_REGIONS:
        return query.region
    return _DUCKDUCKGO_BY_COUNTRY.get(query.country, "wt-wt")


def is_empty_json_list(page: str) -> bool:
    """For a page that is blank, or that `extract_results` has read without raising."""
    return bool(page) and json.loads(page)["results"] == []


def without_bold(text: str) -> str:
    return re.sub(r"</?b>", "", text)


def yahoo_target(link: str) -> str:
    return _wrapped(r"https?://[\w.]+\.yahoo\.com/.*?\bRU=(.*?)(?:/R[KS]=|$)", link)


class Duckduckgo(Driver, duckduckgo.Duckduckgo):
    no_results = NoResults(names=("no-results", "result--no-result"))
    rate_limit_statuses = (202, 429)
    site_takes_path = True
    # ddgs takes the link from the snippet, which not every result has.
    elements_xpath: ClassVar = {
        **duckduckgo.Duckduckgo.elements_xpath,
        "href": "(.//h2/a/@href | ./a/@href)[1]",
    }

    def mend(self, payload: Payload) -> Payload:
        region = duckduckgo_region(self.query)
        return {"l": region, "kl": region, "kp": self.by_safesearch("1", "-1", "-2")}

    def target(self, link: str) -> str:
        return _wrapped(r"(?:https:)?//duckduckgo\.com/l/\?(?:[^&]*&)*?uddg=([^&]*)", link)


class Startpage(Driver, startpage.Startpage):
    no_results = NoResults(names=("no-results", "noresults"))
    site_takes_path = True

    def get_sc(self) -> str:
        """The search form's token serves for many searches: one request each, not two."""
        if time.monotonic() > self.token.expires:
            if not (value := super().get_sc()):
                # It has served a block in place of its form, and a search would draw a longer one.
                raise SourceError(Cause.BOT_CHECK)
            self.token.value = value
            self.token.expires = time.monotonic() + _TOKEN_S
        return self.token.value

    def mend(self, payload: Payload) -> Payload:
        # `abp=1`, which says that an ad blocker is on, draws a block.
        return {"qsr": _STARTPAGE_REGIONS.get(self.query.region, payload["qsr"]), "abp": ""}


class Yahoo(Driver, yahoo.Yahoo):
    no_results = NoResults(names=("zrp",), phrases=("we did not find results for",))
    site_takes_path = True
    # A regional host puts the link inside the heading, with the address before the title.
    items_xpath = (
        "//div[div[a/h3 and contains(@class, 'Title')]"
        " or (contains(@class, 'algo-sr') and .//h3/a)]"
    )
    elements_xpath: ClassVar = {
        "title": "(.//h3)[1]/a/@aria-label | (.//h3)[1][not(a/@aria-label)]//text()",
        "href": "(.//a[h3]/@href | .//h3/a/@href)[1]",
        "body": "(.//div[contains(@class, 'compText')])[1]//text()",
    }

    def post_extract_results(self, results: list[Any]) -> list[Any]:
        return [replace(result, title=without_bold(result.title)) for result in results]

    def mend(self, payload: Payload) -> Payload:
        country = self.query.country if self.query.region_chosen else ""
        return {"vc": "uk" if country == "gb" else country, "vm": self.by_safesearch("r", "", "p")}

    def target(self, link: str) -> str:
        return yahoo_target(link)


class Brave(Driver, brave.Brave):
    no_results = NoResults(
        names=("bad-results-info-banner",), phrases=("not many great matches came back",)
    )

    def mend(self, payload: Payload) -> Payload:
        country = self.query.country or "all"
        self.http_client.client.set_cookies("https://search.brave.com", {"country": country})
        return {}


class Mojeek(Driver, mojeek.Mojeek):
    no_results = NoResults(phrases=("no pages found matching",))

    def mend(self, payload: Payload) -> Payload:
        if not self.query.country:
            self.http_client.client.set_cookies("https://www.mojeek.com", {"arc": "none", "lb": ""})
        return {}


class Google(Driver, google.Google):
    no_results = NoResults(phrases=("did not match any documents",))
    site_takes_path = True

    def mend(self, payload: Payload) -> Payload:
        # ddgs shuts out every other country and language, and puts safe search in `filter`,
        # which is about duplicates.
        return {
            "hl": self.query.language,
            "gl": self.query.country,
            "cr": "",
            "lr": "",
            "filter": "",
            "safe": self.by_safesearch("active", "", "off"),
        }

    def pre_process_html(self, html_text: str) -> str:
        return re.sub(r"^\s*<\?xml.*?\?>", "", html_text)

    def target(self, link: str) -> str:
        found = re.match(r"/url\?q=(.*?)(?:&(?:sa|ved|usg)=|$)", link)
        # A target that still has its own `?` was not encoded.
        return link if not found else found[1] if "?" in found[1] else unquote(found[1])


class Bing(Driver, bing.Bing):
    no_results = NoResults(names=("b_no",))
    site_takes_path = True

    def mend(self, payload: Payload) -> Payload:
        if not self.query.country:
            cookies = {"_EDGE_CD": "u=en", "_EDGE_S": "ui=en"}
            self.http_client.client.set_cookies("https://www.bing.com", cookies)
        return {
            "cc": "" if self.query.country in _BING_JUNK_COUNTRIES else self.query.country,
            "setlang": self.query.language,
            "adlt": self.by_safesearch("strict", "", "off"),
        }

    def target(self, link: str) -> str:
        counted = link.startswith("https://www.bing.com/ck/a?")
        return (bing.unwrap_bing_url(link) or "") if counted else link


class Yandex(Driver, yandex.Yandex):
    no_results = NoResults(names=("EmptySearchResults", "EmptySearchResults-Title"))


class Grokipedia(Driver, grokipedia.Grokipedia):
    def search_text(self) -> str:
        return self.query.text  # It matches titles, and knows no operators.

    def says_no_results(self, page: str) -> bool:
        return is_empty_json_list(page)

    def extract_results(self, html_text: str) -> list[Any]:
        return [
            RawResult(
                item["title"].strip("_"),
                "https://grokipedia.com/page/" + quote(unquote(item["slug"]), safe="/(),:'"),
                (item.get("snippet") or "").split("\n\n", 1)[-1],
            )
            for item in json.loads(html_text)["results"][:1]
        ]


# By the backend's name.
DRIVERS: dict[str, type[Driver]] = {
    "bing": Bing,
    "brave": Brave,
    "duckduckgo": Duckduckgo,
    "google": Google,
    "grokipedia": Grokipedia,
    "mojeek": Mojeek,
    "startpage": Startpage,
    "yahoo": Yahoo,
    "yandex": Yandex,
}
