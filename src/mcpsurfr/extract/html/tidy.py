"""Edits a parsed page until what is left is what a reader would see, less the sure furniture."""

import re

from turbohtml import Comment, Document, Element, Node

from mcpsurfr.extract.html import styles
from mcpsurfr.extract.html.classes import MAX_CLASS_CHARS, Classes
from mcpsurfr.extract.html.code import mark_code
from mcpsurfr.extract.html.drafts import Post
from mcpsurfr.extract.html.formulas import write_formulas
from mcpsurfr.extract.html.hidden import remove_hidden
from mcpsurfr.extract.html.pictures import write_pictures
from mcpsurfr.extract.html.posts import find_posts
from mcpsurfr.extract.html.struck import mark_struck
from mcpsurfr.extract.html.tabs import write_tabs

_UNSEEN = (
    "head, title, script, style, template, svg, canvas, iframe, object, embed, video, audio,"
    "select, datalist, textarea, rt, rp, noembed, noframes, dialog:not([open]), clipboard-copy"
)
_NEVER_READ = (".MathJax_Preview", ".MathJax", ".MathJax_Display", ".mw-editsection")
_PERMALINKS = re.compile(r" (?:headerlink|hash-link) ")
_LANDMARKS = (
    "nav, footer, [role=navigation], [role=contentinfo], [role=search], [role=menu],"
    "[role=menubar], [role=dialog], [role=alertdialog], #footer, .site-footer"
)
_NAMED = "[id]:is([id*=cookie i], [id*=consent i], [id^=onetrust], [id*=gdpr])"
_NAMED_CLASS = re.compile(r"cookie|consent|gdpr|shar|breadcrumb| skip-link ")
_FURNITURE_NAME = re.compile(
    r"(?:cookies?|gdpr)[-_]*(?:banner|bar|notice|consent|law|popup|modal|dialog|message|notif|warning|bot)"
    r"|consent[-_]*(?:banner|bar|popup|modal|dialog|manager|sdk)|onetrust|breadcrumb|skip-link"
    r"|shar(?:e|ing)[-_]*(?:bar|buttons?|links|icons|tools|box)\b|social[-_]*shar|sharedaddy",
    re.IGNORECASE,
)
# With more text than this, an element that is named like a banner or a bar wraps the page.
NAMED_FURNITURE_CHARS = 1_500
_CONTENT = "main, [role=main], h1, pre"
# React's placeholders hold one another only a few deep.
_MAX_FALLBACK_DEPTH = 20


def tidy(document: Document, clutter: str, *, keep_furniture: bool) -> dict[Element, Post]:
    """Returns the posts of any thread, whose authors are often named in what it removes."""
    _place_streamed(document)
    for template in document.select("template[shadowrootmode]"):
        template.replace_with(*(node for fragment in template for node in fragment.children))
    _shorten_languages(document)
    classes = Classes(document)
    sheets, scripts = styles.sheets(document), list(document.iter_elements("script"))
    posts = find_posts(document, classes)
    write_tabs(document, classes)
    if not keep_furniture:
        _remove_furniture(document, classes)
    write_formulas(document)
    styled_away = styles.hidden_by_sheets(document, sheets)
    mark_struck(document, classes, sheets)
    write_pictures(document, classes, styled_away)
    document.remove(", ".join(filter(None, (_UNSEEN, classes.possible(_NEVER_READ), clutter))))
    for permalink in classes.matching(_PERMALINKS):
        permalink.clear()  # Its address names the heading's anchor.
    remove_hidden(document, styled_away, scripts)
    mark_code(document, classes)
    return posts


def _remove_furniture(document: Document, classes: Classes) -> None:
    for element in document.select(_LANDMARKS):
        credit = element.tag == "footer" and element.closest("blockquote, figure")
        drawer = element.attr("role") == "dialog" and element.closest("main")
        notes = "footnote" in (element.attr("class") or "")
        # One that was never closed holds the rest of the page.
        wraps = element.select_one("main, [role=main], pre") or (
            element.select_one("h1") and len(element.select("p")) > 2
        )
        if not (credit or drawer or notes or wraps):
            element.extract()
    for element in (*document.select(_NAMED), *classes.matching(_NAMED_CLASS)):
        # Documents name their sections after their headings.
        anchor = (
            "" if element.tag == "section" or element.has_class("section") else element.attr("id")
        )
        if (
            element.tag in ("div", "section", "aside", "ul", "ol", "a", "span", "p", "form")
            and _FURNITURE_NAME.search(f"{element.attr('class')} {anchor}")
            and not element.select_one(f"{_CONTENT}, article")
            and (
                not element.closest("main, article")
                or sum(map(len, element.stripped_strings)) < NAMED_FURNITURE_CHARS
            )
            and sum(len(p.text) for p in element.iter_elements("p")) < 2 * NAMED_FURNITURE_CHARS
        ):
            element.extract()


def _shorten_languages(document: Document) -> None:
    """These are read as often as a class is."""
    for element in document.select("[data-lang], [data-language]"):
        for name in ("data-lang", "data-language"):
            if len(value := element.attr(name) or "") > MAX_CLASS_CHARS:
                element.attrs[name] = value[:MAX_CLASS_CHARS]


def _place_streamed(document: Document) -> None:
    """React sends late parts of a page in hidden elements, and a script moves them into place."""
    segments = document.select('[hidden][id*="S:"], [hidden] > [id*="S:"]')
    slots = {slot.attr("id"): slot for slot in document.select("template[id]")} if segments else {}
    for segment in segments:
        name = segment.attr("id") or ""
        slot = slots.pop(name.replace("S:", "B:"), None) or slots.pop(
            name.replace("S:", "P:"), None
        )
        segment.attrs.pop("hidden", None)
        if slot and slot.parent and segment not in slot.ancestors:
            if "B:" in (slot.attr("id") or ""):
                _remove_fallback(slot)
            rows = segment.select_one("tbody") if segment.tag == "table" else None
            slot.replace_with(*(rows or segment).children)


def _remove_fallback(slot: Element) -> None:
    fallback: list[Node] = []
    depth = 1
    for node in slot.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
        if depth > _MAX_FALLBACK_DEPTH:
            return
        if not depth:
            for stale in fallback:
                stale.extract()
            return
        if isinstance(node, Element) and node.tag == "template" and depth == 1:
            return
        fallback.append(node)
