"""An article that a page carries only as data for its scripts, as HTML."""

import json
import re
from collections.abc import Iterator
from html import escape

import turbohtml
from turbohtml import Document

from mcpsurfr.extract.html import flight
from mcpsurfr.extract.html.rich_text import BODY_KEYS, MAX_DEPTH, as_html, text_size

# Less text is a teaser or a message, and not an article.
MIN_ARTICLE = 80
# A paragraph of the page is known in the article by this much. A teaser is cut short.
OPENING_CHARS = 40

_ASSIGNED = re.compile(r"\s*(?:window\.|var |self\.)__[A-Za-z_]{1,40}\s*=\s*(?=\{)")
_TITLE_KEYS = ("headline", "title", "name")
# These hold other pages' text, or the words of the interface.
_ELSEWHERE = re.compile(
    r"related|recommend|popular|trending|latest|more[A-Z]|^(?:next|prev)|footer|header|menu|^nav"
    r"|i18n|translation|messages|locale|dictionary|cookie|consent|legal|banner|modal|newsletter",
    re.IGNORECASE,
)


def article_html(document: Document, title: str, shown: list[str]) -> str:
    """The one that has the page's title, or else the longest, after what it lacks of `shown`."""
    data: list[object] = []
    scripts = []
    for script in document.iter_elements("script"):
        text = script.text
        scripts.append(text)
        assigned = _ASSIGNED.match(text)
        if assigned or script.attr("type") == "application/json":
            try:
                data.append(
                    json.JSONDecoder().raw_decode(
                        text[assigned.end() if assigned else 0 :].lstrip()
                    )[0]
                )
            except (ValueError, RecursionError):
                continue
    stream = flight.Stream(scripts)
    found = [*_articles([*data, *stream.properties()], 0), ("", stream.html())]
    sized = [(bool(name) and name in title, text_size(html), name, html) for name, html in found]
    long_enough = [article for article in sized if article[1] >= MIN_ARTICLE]
    if not long_enough:
        return ""
    _, _, name, html = max(long_enough)
    text = " ".join(turbohtml.parse(f"{escape(name)} {html}").text.split())
    kept = "".join(f"<p>{escape(line)}</p>" for line in shown if line[:OPENING_CHARS] not in text)
    return f"<h1>{escape(name)}</h1>{kept}{html}" if name else kept + html


def _articles(value: object, depth: int) -> Iterator[tuple[str, str]]:
    """Each title, and the text that stands beside it."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for each in value:
            yield from _articles(each, depth + 1)
    elif isinstance(value, dict):
        names = (value.get(key) for key in _TITLE_KEYS)
        name = next((name for name in names if isinstance(name, str)), "")
        for key, each in value.items():
            if not isinstance(each, str | list | dict) or not each:
                continue
            is_body = BODY_KEYS.fullmatch(key)
            if (isinstance(each, str) and not is_body) or _ELSEWHERE.search(key):
                continue
            html = as_html(each) if is_body else ""
            if html:
                yield name, html
            else:
                yield from _articles(each, depth + 1)
