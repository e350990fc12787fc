"""Result pages in the markup that ddgs 9.16 parses for each engine."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Callable
from html import escape
from urllib.parse import quote

Results = list[dict[str, str]]  # url, title, snippet; for news, date as the engine writes it

_YAHOO_NOTHING = '<div class="dd zrp"><p>We did not find results for: <b>that</b>.</p></div>'


def _page(item: str, results: Results, nothing: str, before: str = "", after: str = "") -> str:
    """`nothing` is the engine's own sign that it has no results."""
    items = "".join(
        item.format(
            url=escape(r["url"]),
            quoted=quote(r["url"], safe=""),
            encoded=urlsafe_b64encode(r["url"].encode()).decode().rstrip("="),
            date=escape(r.get("date", "")),
            title=escape(r["title"]),
            snippet=escape(r["snippet"]),
        )
        for r in results
    )
    body = f"{before}{items}{after}" if results else nothing
    return f"<html><head><title>Results</title></head><body>{body}</body></html>"


def duckduckgo(results: Results) -> str:
    link = "//duckduckgo.com/l/?uddg={quoted}&amp;rut=0"
    return _page(
        '<div class="result"><div class="links_main result__body">'
        f'<h2 class="result__title"><a class="result__a" href="{link}">{{title}}</a></h2>'
        f'<a class="result__snippet" href="{link}">{{snippet}}</a></div></div>',
        results,
        '<div class="result result--no-result"><div class="links_main result__body">'
        '<span class="no-results">No results.</span></div></div>',
    )


def yahoo(results: Results) -> str:
    return _page(
        '<div><div class="compTitle"><a href="https://r.search.yahoo.com/x/RU={quoted}/RK=2">'
        '<h3>{title}</h3></a></div><div class="compText">{snippet}</div></div>',
        results[:7],
        _YAHOO_NOTHING,
    )


def startpage(results: Results) -> str:
    return _page(
        '<div class="result css-1"><a href="{url}"><h2>{title}</h2></a><p>{snippet}</p></div>',
        results,
        '<div class="no-results">There are no results for this search.</div>',
    )


def brave(results: Results) -> str:
    return _page(
        '<div data-type="web"><a href="{url}"><div class="title">{title}</div></a>'
        '<div class="snippet"><div class="content">{snippet}</div></div></div>',
        results,
        '<div id="bad-results-info-banner">Not many great matches came back</div>',
    )


def mojeek(results: Results) -> str:
    return _page(
        '<li><h2><a href="{url}">{title}</a></h2><p class="s">{snippet}</p></li>',
        results,
        "<p>No pages found matching: <b>that</b></p>",
        '<ul class="results">',
        "</ul>",
    )


def google(results: Results) -> str:
    return '<?xml version="1.0"?>' + _page(
        '<div><div><a href="/url?q={quoted}&amp;sa=U"><span>{title}</span></a></div>'
        "<div><table><tr><td>{snippet}</td></tr></table></div></div>",
        results,
        "<div>Your search - <b>that</b> - did not match any documents.</div>",
    )


def bing(results: Results) -> str:
    return _page(
        '<li class="b_algo"><h2><a href="https://www.bing.com/ck/a?u=a1{encoded}">{title}</a></h2>'
        "<p>{snippet}</p></li>",
        results,
        '<ol id="b_results"><li class="b_no">There are no results for that</li></ol>',
    )


def yandex(results: Results) -> str:
    return _page(
        '<li class="serp-item"><h3><a href="{url}">{title}</a></h3>'
        '<div class="text">{snippet}</div></li>',
        results,
        '<div class="EmptySearchResults">Nothing found</div>',
    )


def duckduckgo_news(results: Results) -> str:
    """Its dates are Unix times."""
    items = [
        {"url": r["url"], "title": escape(r["title"]), "excerpt": escape(r["snippet"])}
        | ({"date": int(r["date"])} if "date" in r else {})
        for r in results
    ]
    return json.dumps({"results": items})


def yahoo_news(results: Results) -> str:
    link = "https://r.search.yahoo.com/x/RU={quoted}/RK=2"
    return _page(
        f'<li><a href="{link}"></a><h4><a href="{link}">{{title}}</a></h4>'
        '<span class="s-time">· {date}</span><p>{snippet}</p></li>',
        results,
        _YAHOO_NOTHING,
        '<div id="web"><ul>',
        "</ul></div>",
    )


def bing_news(results: Results) -> str:
    if not results:
        return ""
    return _page(
        '<div class="newsitem" url="{url}" data-title="{title}">'
        '<span aria-label="{date}"></span><div class="snippet">{snippet}</div></div>',
        results,
        "",
    )


ENGINES: dict[str, Callable[[Results], str]] = {
    "html.duckduckgo.com": duckduckgo,
    "search.yahoo.com": yahoo,
    "www.startpage.com": startpage,
    "search.brave.com": brave,
    "www.mojeek.com": mojeek,
    "www.google.com": google,
}
