"""An HTML download as a page."""

import re
from typing import NamedTuple

import turbohtml
from turbohtml import Document

from mcpsurfr.extract.html import walls
from mcpsurfr.extract.html.blocks import finished_blocks
from mcpsurfr.extract.html.content import choose_content
from mcpsurfr.extract.html.drafts import Keep, Walked
from mcpsurfr.extract.html.metadata import Metadata, carried_html, read_metadata
from mcpsurfr.extract.html.pager import Anchor, next_page
from mcpsurfr.extract.html.script_data import article_html
from mcpsurfr.extract.html.threads import place_posts, place_stated_posts
from mcpsurfr.extract.html.tidy import tidy
from mcpsurfr.extract.html.walk import walk
from mcpsurfr.extract.links import MAX_URL, Resolver, web_address
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Link, Page, Redirected

# With less text than this a page is searched for more: higher finds more, and parses more twice.
NEARLY_EMPTY = 300
# With less than this it may show only a teaser, so its scripts' data is searched for the article.
TEASER = 800
# A refresh that waits longer is a timeout, not a redirect.
MAX_REFRESH_SECONDS = 30
# Room for the longest address that servers commonly accept.
MAX_REFRESH_CHARS = 8_200

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)


class WalkedDownload(NamedTuple):
    walked: Walked
    metadata: Metadata
    links: tuple[Link, ...]
    next_page: str
    all_content: bool  # There is no furniture among its blocks.


def read_html(download: Download) -> Page:
    walked, metadata, links, following, all_content = walk_download(download)
    keep = [Keep.MAIN] * len(walked.drafts) if all_content else choose_content(walked, metadata)
    blocks = finished_blocks(walked, keep)
    return Page(
        url=download.url,
        title=metadata.title or next((block.text for block in blocks if block.level == 1), ""),
        blocks=blocks,
        date=metadata.date,
        canonical=metadata.canonical,
        truncated=download.truncated or walked.truncated,
        links=links,
        next_page=following,
    )


def walk_download(download: Download) -> WalkedDownload:
    """Everything up to the choice of main content, which is also where training starts."""
    document = _parse(download)
    base = _base_url(document, download.url)
    metadata = read_metadata(document, base)
    resolver = Resolver(base)
    anchors = _anchors(document)
    links = resolver.links(_first_texts(anchors).items())
    following = next_page(document, anchors, download.url, base)
    all_content = download.content_only
    document.remove("noscript")
    walked = _walk_document(document, download, resolver, keep_furniture=all_content)
    if _chars(walked) < walls.WALL_CHARS and not all_content:
        walked, all_content = _short_page(download, resolver, walked, metadata)
    if not walked.drafts:
        raise Unreadable(Cause.NO_TEXT)
    place_stated_posts(walked, metadata.posts)
    return WalkedDownload(walked, metadata, links, following, all_content)


def _base_url(document: Document, url: str) -> str:
    base = document.select_one("base[href]")
    stated = web_address(url, base.attr("href") or "") if base else ""
    return stated if 0 < len(stated) <= MAX_URL else url


def _anchors(document: Document) -> list[Anchor]:
    """The links to other pages."""
    found = []
    for link in document.iter_elements("a"):
        reference = link.attr("href")
        if reference and not reference.startswith("#"):
            text = link.text.strip() or link.attr("aria-label") or link.attr("title") or ""
            found.append(Anchor(link, reference, text))
    return found


def _first_texts(anchors: list[Anchor]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for _, reference, text in anchors:
        if not texts.get(reference):
            texts[reference] = text
    return texts


def _parse(download: Download, scripting: bool = True) -> Document:
    """With `scripting`, what stands in <noscript> is left unparsed, as in a browser."""

    def parse(charset: str | None) -> Document:
        return turbohtml.parse(
            download.body,
            encoding=charset,
            detect_encoding=True,
            positions=False,
            scripting=scripting,
            allow_declarative_shadow_roots=False,
        )

    try:
        return parse(download.charset)
    except (LookupError, ValueError):
        return parse(None)


def _walk_document(
    document: Document, download: Download, resolver: Resolver, *, keep_furniture: bool
) -> Walked:
    posts = tidy(document, download.clutter, keep_furniture=keep_furniture)
    walked = walk(document.root, resolver) if document.root else Walked()
    place_posts(walked, posts)
    return walked


def _chars(walked: Walked) -> int:
    return sum(len(draft.text) - draft.link_chars for draft in walked.drafts)


def _substance(walked: Walked) -> int:
    return sum(len(d.text) for d in walked.drafts if not walls.is_placeholder(d.text))


def _short_page(
    download: Download, resolver: Resolver, walked: Walked, metadata: Metadata
) -> tuple[Walked, bool]:
    """The best that the page has, and whether all of that is content."""
    document = _parse(download, scripting=False)
    text = " ".join(draft.text for draft in walked.drafts)
    if len(text) < walls.WALL_CHARS and walls.is_wall(document, metadata.title, text):
        raise Unreadable(Cause.BOT_CHECK)
    own = _substance(walked)
    if own < NEARLY_EMPTY and (target := _refresh_target(document, download.url)):
        raise Redirected(target)

    scripted = bool(document.select_one('script:not([type*="json"]), noscript'))
    mount = document.select_one("#root, #app, #__next, #__nuxt, app-root")
    unfilled = bool(mount and not mount.text.strip())
    in_scripts = ""
    if own < TEASER or unfilled:
        texts = (draft.text for draft in walked.drafts if not (draft.level or draft.link_chars))
        shown = [text for text in texts if not walls.is_placeholder(text)]
        in_scripts = article_html(document, metadata.title, shown)
    if document.select_one("noscript"):
        fuller = _walk_document(document, download, resolver, keep_furniture=False)
        if _substance(fuller) > max(2 * own, 80):
            walked, own = fuller, _substance(fuller)
    sources = [carried_html(metadata), in_scripts] if own < NEARLY_EMPTY else [in_scripts]
    found = [
        _walk_document(
            turbohtml.parse(html), download, resolver, keep_furniture=html is not in_scripts
        )
        for html in sources
        if html
    ]
    carried = max(found, key=_substance, default=Walked())
    if _substance(carried) > max(2 * own, 80):
        return carried, True
    if own < NEARLY_EMPTY:
        waiting = unfilled or any(walls.is_placeholder(draft.text) for draft in walked.drafts)
        if scripted and (not own or (waiting and own < NEARLY_EMPTY / 4)):
            raise Unreadable(Cause.NEEDS_SCRIPT)
    if not walked.drafts:
        # An index may be nothing but navigation.
        return _walk_document(
            _parse(download, scripting=False), download, resolver, keep_furniture=True
        ), True
    return walked, False


def _refresh_target(document: Document, url: str) -> str:
    base = _base_url(document, url)
    for meta in document.select('meta[http-equiv="refresh" i]'):
        found = _REFRESH.match((meta.attr("content") or "")[:MAX_REFRESH_CHARS])
        # One inside <noscript> mostly leads to a page that asks for JavaScript.
        if found and int(found[1]) <= MAX_REFRESH_SECONDS and not meta.closest("noscript"):
            target = web_address(base, found[2])
            if target.partition("#")[0] != url.partition("#")[0]:
                return target
    return ""
