"""Tells a challenge from an honest page with no results."""

import re

import turbohtml

# In a path, an id or a class: places where an engine does not echo the query.
_MARK = re.compile(
    r"captcha|anomaly|challenge-(form|platform|running)|turnstile|anubis|/sorry\b|/enablejs"
    r"|/sp/(feedback2|cdn/error-pages/blocked)|^https://consent\.",
    re.IGNORECASE,
)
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
_TITLES = ("captcha", "just a moment", "attention required", "access denied", "forbidden")


def is_challenge(page: str, url: str, query: str) -> bool:
    """For a page that lists no results. Words that the query has too may be its echo."""
    document = turbohtml.parse(page)
    marks = [url]
    for element in document.select("form, div, iframe"):
        marks += [str(element.attrs.get(name, "")) for name in ("id", "class", "action", "src")]
    marks += re.findall(r"(?i)<meta[^<>]*?\burl=([^\s\"'<>]*)", page)
    if any(_MARK.search(mark.partition("?")[0]) for mark in marks):
        return True

    for element in document.select("script, style"):
        element.decompose()
    title = " ".join(element.text for element in document.select("title"))
    asked = _words(query)
    return any(
        phrase in text and phrase not in asked
        for text, phrases in ((_words(title), _TITLES), (_words(document.text), _PHRASES))
        for phrase in phrases
    )


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
