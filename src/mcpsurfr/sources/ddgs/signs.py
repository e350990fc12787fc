"""Reads an engine's page that lists nothing: it may say so, or be a challenge."""

import re
from dataclasses import dataclass
from typing import Any

from lxml import etree, html

# In a path, an id or a class: places where an engine does not echo the query.
_MARK = re.compile(
    r"captcha|anomaly|challenge-(form|platform|running)|turnstile|anubis|/sorry\b|/enablejs"
    r"|/sp/(feedback2|cdn/error-pages/blocked)|^https://(consent|guce)\.",
    re.IGNORECASE,
)
_MARKED = """
    //script/@id
    | //*[self::form or self::div or self::iframe]
      /@*[name() = "id" or name() = "class" or name() = "action" or name() = "src"]
"""
_PHRASES = (
    "unusual traffic",
    "automated queries",
    "automated requests",
    "not a robot",
    "not a bot",
    "are you a robot",
    "you are human",
    "you are a human",
    "made by a human",
    "bots use",
    "being suspicious",
    "suspicious activity",
    "checking your browser",
    "verifying your request",
    "solve the challenge",
    "solve the captcha",
    "complete the captcha",
    "too many requests",
    "has been suspended",
)
_TITLES = ("captcha", "just a moment", "attention required", "access denied")


@dataclass(frozen=True, slots=True)
class NoResults:
    """How one engine says that it found nothing. Any one of these is enough."""

    names: tuple[str, ...] = ()  # An element's id or class.
    phrases: tuple[str, ...] = ()  # In lower case.

    def shown_on(self, page: str, query: str) -> bool:
        tree = _parsed(page)
        names = {name for value in tree.xpath("//@id | //@class") for name in value.split()}
        return not names.isdisjoint(self.names) or _says(_shown_text(tree), self.phrases, query)


def is_challenge(page: str, url: str, query: str) -> bool:
    tree = _parsed(page)
    marks = [url, *tree.xpath(_MARKED)]
    for refresh in tree.xpath("//meta[@http-equiv]/@content"):
        marks.append(refresh.lower().partition("url=")[2])
    if any(_MARK.search(mark.partition("?")[0]) for mark in marks):
        return True
    title = " ".join(tree.xpath("//title/text()"))
    return _says(title, _TITLES, query) or _says(_shown_text(tree), _PHRASES, query)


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


def _says(text: str, phrases: tuple[str, ...], query: str) -> bool:
    """A phrase that the query has too may be its echo."""
    shown, asked = _words(text), _words(query)
    return any(phrase in shown and phrase not in asked for phrase in phrases)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
