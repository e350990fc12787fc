"""Reads an engine's page that lists nothing: it may say so, or be a challenge."""

import re
from dataclasses import dataclass
from typing import Any

from lxml import etree, html

from mcpsurfr import walls

# Looked for in a path, an id or a class: places where an engine does not echo the query.
_MARK = re.compile("|".join([*walls.ENGINE_MARKS, r"^https://guce\.yahoo\."]), re.IGNORECASE)
_MARKED_ATTRIBUTES = {
    "div": ("id", "class"),
    "form": ("id", "class", "action"),
    "iframe": ("id", "class", "src"),
    "script": ("id",),
}
_NAMES = "//@*[name() = 'id' or name() = 'class']"
_CHALLENGE_WORDS = (*walls.DEMANDS, *walls.ENGINE_PHRASES)
# Any web server gives this title to a plain 403, which deserves a shorter rest than a challenge.
_CHALLENGE_TITLES = tuple(title for title in walls.TITLES if "forbidden" not in title)


@dataclass(frozen=True, slots=True)
class NoResults:
    """How one engine says that it found nothing. Any one of these is enough."""

    names: tuple[str, ...] = ()  # An element's id or class.
    phrases: tuple[str, ...] = ()  # Patterns, in lower case.

    def shown_on(self, page: str, query: str) -> bool:
        tree = _parsed(page)
        names = {name for value in tree.xpath(_NAMES) for name in value.split()}
        return not names.isdisjoint(self.names) or _says(_shown_text(tree), self.phrases, query)


def is_challenge(page: str, url: str, query: str) -> bool:
    tree = _parsed(page)
    marks = [url]
    for element in tree.iter(*_MARKED_ATTRIBUTES):
        marks += [element.get(name, "") for name in _MARKED_ATTRIBUTES[element.tag]]
    for refresh in tree.xpath("//meta[@http-equiv]/@content"):
        marks.append(refresh.lower().partition("url=")[2])
    if any(_MARK.search(mark.partition("?")[0]) for mark in marks):
        return True
    title = " ".join(tree.xpath("//title/text()"))
    if _says(title, _CHALLENGE_TITLES, query):
        return True
    return _says(_shown_text(tree), _CHALLENGE_WORDS, query)


def _parsed(page: str) -> Any:
    try:
        parser = html.HTMLParser(encoding="utf-8")
        return html.document_fromstring(page.encode(errors="replace"), parser=parser)
    except etree.LxmlError:  # It is blank.
        return html.Element("html")


def _shown_text(tree: Any) -> str:
    """Without scripts, which hold every message that the page could show."""
    etree.strip_elements(tree, "script", "style", "template", with_tail=False)
    return " ".join(tree.itertext())


def _says(text: str, patterns: tuple[str, ...], query: str) -> bool:
    """Words that the query has too may be its echo."""
    shown, asked = " ".join(text.lower().split()), query.lower()
    return any(re.search(each, shown) and not re.search(each, asked) for each in patterns)
