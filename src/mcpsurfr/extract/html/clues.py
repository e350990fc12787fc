"""For a page with little text of its own: where its content is, or what stands in its way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urlsplit

import turbohtml
from turbohtml import Document, Element

from mcpsurfr.extract.html.consent import is_consent_wall
from mcpsurfr.extract.links import MAX_URL, web_address
from mcpsurfr.page import Download

MAX_FRAMES = 8
# In pixels. A frame that is smaller either way is a button, a banner or a tracker.
_LEAST_WIDTH, _LEAST_HEIGHT = 100, 100
# An app's mount with less text than this has not been filled.
_UNFILLED_CHARS = 40
# On a page with less text than this, any empty box with a name is taken for a mount.
_BARE_CHARS = 100

_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-view], router-outlet"
_AROUND_NO_CONTENT = "nav, footer, header, aside, noscript, dialog, [hidden], [aria-hidden=true]"
_HIDDEN = re.compile(
    r"display: ?none|visibility: ?hidden|(?<![\w-])(?:width|height): ?[01](?![\d.])"
)
_NOT_CONTENT = re.compile(
    r"googletagmanager|doubleclick|googlesyndication|adsystem|/ads?/|//ads?\.|captcha|turnstile"
    r"|facebook\.com/(?:v[\d.]{1,6}/)?plugins|platform\.twitter|disqus\.com|consent|/pixel",
    re.IGNORECASE,
)
_MENU_NAME = re.compile(r"menu|nav|toc\b|header|footer|banner", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Frame:
    url: str = ""
    html: str = ""  # For a frame that is written out in its page, and has no address.


@dataclass(frozen=True, slots=True)
class Clues:
    title: str = ""
    markdown_url: str = ""
    frames: tuple[Frame, ...] = ()  # Menus last.
    has_script: bool = False
    unfilled: bool = False  # It has a place that its script is to fill.
    consent_wall: bool = False


def clues_of(download: Download, asked_url: str, text: str) -> Clues:
    """`text` is the main content that was found in it, and `asked_url` what led to it."""
    document = _parse(download)
    stated = document.select_one("base[href]")
    base = (stated and web_address(download.url, stated.attr("href") or "")) or download.url
    title = document.select_one("title")
    has_script = bool(document.select_one('script:not([type*="json"])'))
    return Clues(
        title=title.text if title else "",
        markdown_url=_markdown_url(document, base, download.url),
        frames=tuple(islice(dict.fromkeys(_frames(document, base, download.url)), MAX_FRAMES)),
        has_script=has_script,
        unfilled=has_script and _is_unfilled(document, text),
        consent_wall=is_consent_wall(document, download.url, asked_url, text),
    )


def _parse(download: Download) -> Document:
    try:
        return turbohtml.parse(download.body, encoding=download.charset, detect_encoding=True)
    except (LookupError, ValueError):
        return turbohtml.parse(download.body, detect_encoding=True)


def _is_unfilled(document: Document, text: str) -> bool:
    if mount := document.select_one(_MOUNTS):
        return len(mount.text.strip()) < _UNFILLED_CHARS
    return len(text) < _BARE_CHARS and bool(document.select_one("main:empty, div[id]:empty"))


def _markdown_url(document: Document, base: str, url: str) -> str:
    for link in document.select('link[rel~="alternate" i][type*="markdown" i][href]'):
        return _address(base, link.attr("href"))
    own = re.sub(r"(?:/index)?(?:\.html?)?/?$", "", urlsplit(url).path)
    for link in document.select("a[href]"):
        target = _address(base, link.attr("href"))
        path = urlsplit(target).path
        if "markdown" in (link.attr("type") or "").lower():
            return target
        if path.endswith((".md", ".mdx")) and (
            re.sub(r"(?:/index)?(?:\.html?)?\.mdx?$", "", path) == own
            or "markdown" in link.text[:100].lower()
        ):
            return target
    return ""


def _address(base: str, reference: str | None) -> str:
    url = web_address(base, reference) if reference and reference.strip() else ""
    return url if len(url) <= MAX_URL else ""


def _frames(document: Document, base: str, url: str) -> Iterator[Frame]:
    elements = document.select("frame, iframe, embed[type*=pdf], object[type*=pdf]")
    elements.sort(
        key=lambda each: bool(_MENU_NAME.search(f"{each.attr('name')} {each.attr('id')}"))
    )
    for element in elements:
        if not _is_shown(element):
            continue
        if html := element.attr("srcdoc"):
            yield Frame(html=html)
            continue
        addresses = (_address(base, element.attr(name)) for name in ("src", "data-src", "data"))
        target = next(filter(None, addresses), "")
        if target and target.partition("#")[0] != url and not _NOT_CONTENT.search(target):
            yield Frame(url=target)


def _is_shown(element: Element) -> bool:
    if element.closest(_AROUND_NO_CONTENT) or _HIDDEN.search(element.attr("style") or ""):
        return False
    for name, least in (("width", _LEAST_WIDTH), ("height", _LEAST_HEIGHT)):
        size = re.fullmatch(r"([0-9]{1,5})(?:px)?", element.attr(name) or "")
        if size and int(size[1]) < least:
            return False
    return True
