"""A YouTube video's title and whole description, which its page has only as a script's data."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import escape
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from mcpsurfr.extract.threads import Post, paragraphs, thread
from mcpsurfr.page import Download
from mcpsurfr.read.response import Ask
from mcpsurfr.workers import Workers

DOMAINS = ("youtube.com", "youtube-nocookie.com", "youtu.be")
_NO_TRANSCRIPT = "no transcript: YouTube has no documented way for a program to get it"

_EMBED = re.compile(r"/(?:embed|v)/([\w-]{11})/?")
# As an object, or on phones' pages as a string with \x escapes.
_ASSIGNMENT = re.compile(
    r"""ytInitial(?:PlayerResponse|Data)["'\]]{0,2} ?= ?(?:(?=\{)|'((?:[^'\\]|\\.)*+)')"""
)
# A page assigns each once or twice. More would let one be parsed over and over.
_MOST_ASSIGNMENTS = 6


def watch_url(url: str) -> str:
    """An embedded player's page has no description. Short links redirect by themselves."""
    embedded = _EMBED.fullmatch(urlsplit(url).path)
    return f"https://www.youtube.com/watch?v={embedded[1]}" if embedded else url


async def complete(download: Download, workers: Workers, _: Ask) -> Download:
    if body := await workers.run(described, download.body):
        return replace(
            download, body=body, charset="utf-8", content_only=True, gaps=(_NO_TRANSCRIPT,)
        )
    return download


def described(html: bytes) -> bytes:
    """Empty for a page that is not a video's. Runs in a worker."""
    data = list(_data(html.decode(errors="replace")))
    details, extra = _first(data, "videoDetails"), _first(data, "playerMicroformatRenderer")
    # When the player is withheld, the page around it still has these.
    primary, secondary = (_first(data, f"video{n}InfoRenderer") for n in ("Primary", "Secondary"))
    title = _words(details.get("title") or extra.get("title") or primary.get("title"))
    if not title:
        return b""
    descriptions = [
        details.get("shortDescription"),
        extra.get("description"),
        secondary.get("attributedDescription"),
        secondary.get("description"),
    ]
    description = max(map(_words, descriptions), key=len)
    owner = _first(secondary, "videoOwnerRenderer").get("title")
    label = "Description"
    if author := _words(details.get("author") or owner):
        label += f", by {author}"
    body = paragraphs(description or "(none)")
    if re.fullmatch(r"[1-9][0-9]{0,7}", seconds := _words(details.get("lengthSeconds"))):
        body += f"<p>Length: {escape('{} min {} s'.format(*divmod(int(seconds), 60)))}</p>"
    return thread(title, _words(extra.get("publishDate")), [Post(label, body)])


def _data(html: str) -> Iterator[object]:
    for found in islice(_ASSIGNMENT.finditer(html), _MOST_ASSIGNMENTS):
        with suppress(ValueError, RecursionError):
            if found[1] is None:
                yield json.JSONDecoder().raw_decode(html, found.end())[0]
            else:
                yield json.loads(re.sub(r"\\(?:x([0-9a-fA-F]{2})|(.))", _unescaped, found[1]))


def _unescaped(escaped: re.Match[str]) -> str:
    if escaped[1]:
        return chr(int(escaped[1], 16))
    return escaped[0] if escaped[2] == "u" else escaped[2]


def _first(data: object, key: str) -> dict[str, Any]:
    """The first object of that name, at any depth."""
    stack = [data]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            if isinstance(found := value.get(key), dict):
                return found
            stack.extend(reversed(value.values()))
        elif isinstance(value, list):
            stack.extend(reversed(value))
    return {}


def _words(value: object) -> str:
    """YouTube writes a text in four ways."""
    if isinstance(value, dict):
        if isinstance(runs := value.get("runs"), list):
            return "".join(_words(run.get("text")) for run in runs if isinstance(run, dict))
        value = value.get("simpleText") or value.get("content")
    return value if isinstance(value, str) else ""
