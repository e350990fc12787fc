"""ddgs's news engines, mended where they drop a filter or damage a result."""

import html
import json
from typing import Any

from ddgs.engines import bing_news, duckduckgo_news, yahoo_news

from mcpsurfr.sources.ddgs.driver import Driver, Payload, RawResult
from mcpsurfr.sources.ddgs.web import (
    Duckduckgo,
    Yahoo,
    duckduckgo_region,
    is_empty_json_list,
    without_bold,
    yahoo_target,
)


class DuckduckgoNews(Driver, duckduckgo_news.DuckduckgoNews):
    rate_limit_statuses = Duckduckgo.rate_limit_statuses

    def says_no_results(self, page: str) -> bool:
        return is_empty_json_list(page)

    def mend(self, payload: Payload) -> Payload:
        return {"l": duckduckgo_region(self.query)}

    def extract_results(self, html_text: str) -> list[Any]:
        def plain(marked: str | None) -> str:
            return html.unescape(without_bold(marked or ""))

        return [
            RawResult(
                title=plain(item.get("title")),
                href=item.get("url") or "",
                body=plain(item.get("excerpt")),
                date=item.get("date") or "",
            )
            for item in json.loads(html_text)["results"]
        ]


class YahooNews(Driver, yahoo_news.YahooNews):
    no_results = Yahoo.no_results

    def target(self, link: str) -> str:
        return yahoo_target(link)


class BingNews(Driver, bing_news.BingNews):
    def says_no_results(self, page: str) -> bool:
        return not page  # It sends only the list's items.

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


# By the backend's name.
DRIVERS: dict[str, type[Driver]] = {
    "bing news": BingNews,
    "duckduckgo news": DuckduckgoNews,
    "yahoo news": YahooNews,
}
