"""What a page says about itself: title, date, address, and text that it carries as data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from html import escape, unescape
from typing import Any
from urllib.parse import urljoin, urlsplit

from turbohtml import Document, Namespace

from mcpsurfr.text import one_line

# A longer title is a description, and would be paid for in every reply that cites the page.
MAX_TITLE = 300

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
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = (
    re.compile(r"(?<!\d)(?P<y>\d{4}) ?[-/.年년] ?(?P<m>\d\d?) ?[-/.月월] ?(?P<d>\d\d?)"),
    re.compile(r"^(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?!\d)"),
    re.compile(rf"{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})"),
    re.compile(rf"(?P<d>\d\d?) {_MONTH},? (?P<y>\d{{4}})"),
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


def iso_date(text: object) -> str:
    if isinstance(text, str):
        for pattern in _DATES:
            if found := pattern.search(text[:80].strip().lower()):
                month = _MONTHS.index(found["m"]) + 1 if found["m"] in _MONTHS else int(found["m"])
                try:
                    day = date(int(found["y"]), month, int(found["d"]))
                except ValueError:
                    continue
                # Year 1 and the Unix epoch are how programs write "no date".
                if 1800 < day.year < 2200 and day != date(1970, 1, 1):
                    return day.isoformat()
    return ""


def web_address(base: str, reference: str) -> str:
    """The absolute http or https address, or nothing."""
    try:
        url = urljoin(base, one_line(reference))
        parts = urlsplit(url)
    except ValueError:
        return ""
    return url if parts.scheme in ("http", "https") and parts.netloc else ""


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

    things = list(_things(document.json_ld()))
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
        types=" ".join([meta.get("og:type", ""), *(str(t.get("@type")) for t in things)]).lower(),
        things=things,
    )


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
        for text in texts:
            is_html = "</" in text or "<br" in text
            lines = [text] if is_html else escape(unescape(text)).splitlines()
            parts.extend(f"<div>{line}</div>" for line in lines)
    return "".join(parts)
