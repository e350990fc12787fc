"""An HTML download as a page."""

import re

import turbohtml
from turbohtml import Document

from mcpsurfr.extract import walls
from mcpsurfr.extract.code import mark_code
from mcpsurfr.extract.content import judge
from mcpsurfr.extract.formats import Redirected
from mcpsurfr.extract.metadata import MAX_TITLE, Metadata, carried_html, read_metadata, web_address
from mcpsurfr.extract.outline import Outline
from mcpsurfr.extract.tidy import remove_furniture, tidy
from mcpsurfr.extract.walk import walk
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Block, Download, Page

# With less text than this a page is searched for more: higher finds more, and parses more twice.
NEARLY_EMPTY = 300
# A refresh that waits longer is a timeout, not a redirect.
MAX_REFRESH_SECONDS = 30

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)


def read_html(download: Download) -> Page:
    outline, metadata, whole = outline_of(download)
    drafts = outline.drafts
    verdicts = [True] * len(drafts) if whole else judge(outline, metadata)
    blocks = tuple(
        Block(d.kind, d.text, d.linked, main, d.level, d.language, d.header)
        for d, main in zip(drafts, verdicts, strict=True)
        if main is not None
    )
    title = metadata.title or next((b.text[:MAX_TITLE] for b in blocks if b.level == 1), "")
    truncated = download.truncated or outline.truncated
    return Page(download.url, title, blocks, metadata.date, metadata.canonical, truncated)


def outline_of(download: Download) -> tuple[Outline, Metadata, bool]:
    """The page's blocks, its metadata, and whether every block is known to be content."""
    document = _parse(download)
    metadata = read_metadata(document, document.base_url(download.url))
    whole = download.content_only
    outline = _outline(document.remove("noscript"), download, keep_furniture=whole)
    if _chars(outline) < walls.WALL_CHARS and not whole:
        outline, whole = _short_page(download, outline, metadata)
    if not outline.drafts:
        raise Unreadable(Cause.NO_TEXT)
    return outline, metadata, whole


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


def _outline(document: Document, download: Download, keep_furniture: bool) -> Outline:
    base = document.base_url(download.url)
    tidy(document, download.clutter)
    if not keep_furniture:
        remove_furniture(document)
    mark_code(document)
    if web_address(base, ""):
        document.resolve_links(base)
    return walk(document.root, base) if document.root else Outline()


def _chars(outline: Outline) -> int:
    return sum(len(draft.text) - draft.link_chars for draft in outline.drafts)


def _substance(outline: Outline) -> int:
    return sum(len(d.text) for d in outline.drafts if not walls.is_placeholder(d.text))


def _short_page(download: Download, outline: Outline, metadata: Metadata) -> tuple[Outline, bool]:
    """The best that the page has, and whether all of that is content."""
    document = _parse(download, scripting=False)
    text = " ".join(draft.text for draft in outline.drafts)
    if len(text) < walls.WALL_CHARS and walls.is_wall(document, metadata.title, text):
        raise Unreadable(Cause.BOT_CHECK)
    own = _substance(outline)
    if own < NEARLY_EMPTY and (target := _refresh_target(document, download.url)):
        raise Redirected(target)

    scripted = bool(document.select_one('script:not([type*="json"]), noscript'))
    mount = document.select_one("#root, #app, #__next, #__nuxt, app-root")
    unfilled = bool(mount and not mount.text.strip())
    if document.select_one("noscript"):
        fuller = _outline(document, download, keep_furniture=False)
        if _substance(fuller) > max(2 * own, 80):
            outline, own = fuller, _substance(fuller)
    if own < NEARLY_EMPTY:
        carried = _outline(turbohtml.parse(carried_html(metadata)), download, keep_furniture=True)
        if _substance(carried) > max(2 * own, 80):
            return carried, True
        waiting = unfilled or any(walls.is_placeholder(draft.text) for draft in outline.drafts)
        if scripted and (not own or (waiting and own < NEARLY_EMPTY / 4)):
            raise Unreadable(Cause.NEEDS_SCRIPT)
    if not outline.drafts:
        # An index may be nothing but navigation.
        return _outline(_parse(download, scripting=False), download, keep_furniture=True), True
    return outline, False


def _refresh_target(document: Document, url: str) -> str:
    for meta in document.select('meta[http-equiv="refresh" i]'):
        found = _REFRESH.match(meta.attr("content") or "")
        # One inside <noscript> mostly leads to a page that asks for JavaScript.
        if found and int(found[1]) <= MAX_REFRESH_SECONDS and not meta.closest("noscript"):
            target = web_address(document.base_url(url), found[2])
            if target.partition("#")[0] != url.partition("#")[0]:
                return target
    return ""
