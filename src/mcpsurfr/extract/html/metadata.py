"""What a page says about itself: title, date, address, and text that it carries as data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape, unescape
from typing import Any

from turbohtml import Document, Namespace

from mcpsurfr.extract.bounds import MAX_TITLE
from mcpsurfr.extract.dates import iso_date
from mcpsurfr.extract.html.stated_posts import StatedPost, stated_posts
from mcpsurfr.extract.links import web_address
from mcpsurfr.text import one_line

_DATE_NAMES = (
    "article:published_time",
    "og:article:published_time",
    "og:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dc.date.issued",
    "dcterms.created",
    "parsely-pub-date",
    "pubdate",
    "publishdate",
    "publish-date",
    "publish_date",
    "dcterms.date",
    "dc.date",
    "date",
)
# These hold things other than the page, with dates of their own.
_OTHER_WORKS = ("review", "comment", "itemListElement", "isPartOf", "citation", "video", "image")
_TEXT_KEYS = ("articleBody", "text", "description", "recipeIngredient", "recipeInstructions")
_NOT_CONTENT = ("WebSite", "Organization", "Person", "ImageObject", "WebPage", "WebApplication")


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str
    description: str
    date: str
    canonical: str
    types: str  # Its schema.org and Open Graph types, in lower case.
    things: list[dict[str, Any]]  # Its JSON-LD objects, nested ones too.
    posts: list[StatedPost] = field(default_factory=list)


def read_metadata(document: Document, base: str) -> Metadata:
    meta: dict[str, str] = {}
    title = canonical = stamp = ""
    for element in document.iter_elements(("meta", "link", "title", "time")):
        attr, tag = element.attr, element.tag
        if tag == "meta":
            if name := attr("property") or attr("name") or attr("itemprop"):
                meta.setdefault(name.strip().lower(), attr("content") or "")
        elif tag == "link":
            if (attr("rel") or "").strip().lower() == "canonical" and (href := attr("href")):
                canonical = canonical or web_address(base, href)
        elif tag == "title":
            title = title or (element.text if element.namespace is Namespace.HTML else "")
        elif not stamp and (
            attr("pubdate") is not None
            or "published" in f"{attr('itemprop')} {attr('class')}".lower()
            or element.closest("article header")
        ):
            stamp = iso_date(attr("datetime") or element.text)

    data = document.json_ld()
    things = list(_things(data))
    dates = (
        meta.get(_DATE_NAMES[0]),
        *(thing.get("datePublished") for thing in things),
        *map(meta.get, _DATE_NAMES),
        stamp,
        *(thing.get("dateCreated") or thing.get("uploadDate") for thing in things),
    )
    title, shared = one_line(title), one_line(meta.get("og:title") or meta.get("twitter:title", ""))
    # The title for sharing is often the same without the site's name, and sometimes only that name.
    if not title or (title.startswith(shared) and 2 * len(shared) > len(title)):
        title = shared
    headlines = (thing["headline"] for thing in things if isinstance(thing.get("headline"), str))
    return Metadata(
        title=(title or one_line(unescape(next(headlines, ""))))[:MAX_TITLE],
        description=one_line(meta.get("og:description") or meta.get("description", "")),
        date=next(filter(None, map(iso_date, dates)), ""),
        canonical=canonical,
        types=" ".join([meta.get("og:type", ""), *_types(things)]).lower(),
        things=things,
        posts=list(stated_posts(data)),
    )


def _types(things: list[dict[str, Any]]) -> Iterator[str]:
    for thing in things:
        stated = thing.get("@type")
        for name in stated if isinstance(stated, list) else [stated]:
            if isinstance(name, str):
                yield name


def _things(data: object) -> Iterator[dict[str, Any]]:
    stack = [data]
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack.extend(reversed(value))
        elif isinstance(value, dict):
            yield value
            stack.extend(v for key, v in reversed(value.items()) if key not in _OTHER_WORKS)


def carried_html(metadata: Metadata) -> str:
    """The articles, questions, answers, products and recipes in the page's JSON-LD."""
    parts = []
    posted = {stated.text for stated in metadata.posts}
    for thing in metadata.things:
        if thing.get("@type") in _NOT_CONTENT:
            continue
        texts = [
            text
            for value in map(thing.get, _TEXT_KEYS)
            for text in (value if isinstance(value, list) else [value])
            if isinstance(text, str)
        ]
        name = thing.get("headline") or thing.get("name")
        if isinstance(name, str) and name not in texts and (texts or "acceptedAnswer" in thing):
            parts.append(f"<h2>{escape(unescape(name))}</h2>")
        parts += (_as_html(text) for text in texts if text not in posted)
    parts += (_as_html(stated.text) for stated in metadata.posts)
    return "".join(parts)


def _as_html(text: str) -> str:
    is_html = "</" in text or "<br" in text
    lines = [text] if is_html else escape(unescape(text)).splitlines()
    return "".join(f"<div>{line}</div>" for line in lines)
