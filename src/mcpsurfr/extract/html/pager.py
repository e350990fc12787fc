"""The next page of an article or a thread, as opposed to a site's next article."""

import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from turbohtml import Document, Element, Text

from mcpsurfr.extract.html.measure import longer_than
from mcpsurfr.extract.links import MAX_URL, web_address

# A pager has no more text than this, and a link in it no more than that. A link with more has
# another article's title.
MAX_PAGER_CHARS = 300
MAX_LABEL = 24
# How many links that look like a pager's are examined.
MAX_CANDIDATES = 60
# How far above its links a pager's box may be.
MAX_DEPTH = 3
# The part of an address that has this many hyphens is an article's title, and not a section's name.
TITLE_HYPHENS = 2

_SERIES = re.compile(r"(?:part|chapter|lesson|step|day|episode)$", re.IGNORECASE)
_PAGE = r"(?:pag(?:e|ed|ina|ine)?|pg|seite|strona|sayfa)(?:[-_]?(?:no|num|number))?"
_PAGE_KEY = re.compile(rf"{_PAGE}|pn", re.IGNORECASE)
_OFFSET_KEYS = frozenset(("start", "offset", "skip", "from", "after", "cursor", "st"))
_NUMBER_IN_PATH = re.compile(rf"[-_/,.](?:({_PAGE}|p)[-_/]?)?(\d{{1,3}})$", re.IGNORECASE)
_ENDING = re.compile(r"(?:/index)?\.(?:s?html?|php|aspx?)$|/$")
_NUMBER = re.compile(r"[^\d#]{0,12}?(\d{1,3})\D{0,4}")
_NEXT = re.compile(
    r"next|more|continu|weiter|nächst|suivant|siguiente|próxim|seguinte|successiv|avanti|volgende"
    r"|nästa|następn|dalej|sonraki|след|далее|次|続き|下一?[页頁]|다음|التالي|[›»→>]"
)
_PAGE_IN_REFERENCE = re.compile(rf"[-_/?&]{_PAGE}[-_/=]?\d", re.IGNORECASE)
_NUMBER_OR_QUERY = re.compile(r"[\d=]")
_CURRENT = "[aria-current], [class*=current], [class*=active], [class*=current] > *, .active > *"
_PAGER = re.compile(r"pagin|pager|paging|page-?(?:link|num|nav)|pages", re.IGNORECASE)
_OTHER_PAGER = re.compile(r"comment-?pag|cpage|calendar", re.IGNORECASE)


class Anchor(NamedTuple):
    element: Element
    reference: str
    text: str


class _Address(NamedTuple):
    """An address, taken apart into the work that it names and a page of that."""

    host: str
    path: str
    query: frozenset[tuple[str, str]]
    number: int | None
    is_called_page: bool


def next_page(document: Document, anchors: list[Anchor], url: str, base: str) -> str:
    here = _address(url)
    stated = [
        Anchor(link, link.attr("href") or "", "")
        for link in document.iter_elements("link")
        if _is_stated(link)
    ]
    candidates = (anchor for anchor in anchors if _may_turn_page(anchor))
    for anchor in islice((*stated, *candidates), MAX_CANDIDATES):
        target = web_address(base, anchor.reference).partition("#")[0]
        if not target or len(target) > MAX_URL or target == url.partition("#")[0]:
            continue
        there = _address(target)
        if there.host != here.host or _OTHER_PAGER.search(target):
            continue
        if _follows(here, there, anchor) or _is_next_number(anchor, here, there):
            return target
    return ""


def _is_stated(link: Element) -> bool:
    return "next" in (link.attr("rel") or "").lower().split()


def _may_turn_page(anchor: Anchor) -> bool:
    text, reference = anchor.text, anchor.reference
    if not _NUMBER_OR_QUERY.search(reference):
        return text.isdecimal()
    if len(text) > MAX_LABEL:
        return "pag" in reference or _is_stated(anchor.element)
    if _NUMBER.fullmatch(text) or _NEXT.search(text.lower()) or _is_stated(anchor.element):
        return True
    return bool(_PAGE_IN_REFERENCE.search(reference))


def _address(url: str) -> _Address:
    parts = urlsplit(url)
    path, number, is_called_page = _ENDING.sub("", parts.path), None, False
    query = []
    for key, value in parse_qsl(parts.query):
        if _PAGE_KEY.fullmatch(key) and value.isdecimal() and len(value) < 6:
            number, is_called_page = int(value), True
        elif not key.startswith("utm_"):
            query.append((key, value))
    if number is None and (found := _NUMBER_IN_PATH.search(path)):
        path, number, is_called_page = path[: found.start()], int(found[2]), bool(found[1])
    return _Address(
        parts.netloc.removeprefix("www."), path, frozenset(query), number, is_called_page
    )


def _follows(here: _Address, there: _Address, anchor: Anchor) -> bool:
    """Whether the addresses alone show it to be the next page of the same work."""
    is_next = _is_stated(anchor.element) or bool(_NEXT.search(anchor.text.lower()))
    if there.path != here.path:
        return False
    if added := there.query - here.query:
        is_offset = all(key in _OFFSET_KEYS for key, _ in added) or added == {("p", "2")}
        return is_next and is_offset
    if there.is_called_page:
        # Some sites count pages from nought.
        from_nought = here.number is None and there.number == 1 and _is_stated(anchor.element)
        return from_nought or there.number == (1 if here.number is None else here.number) + 1
    if len(anchor.text) > MAX_LABEL or not (is_next or anchor.text == "2"):
        return False
    # Chapter 4 follows chapter 3, and item 124 item 123. A page's number follows a whole title.
    if here.number is None:
        return there.number == 2
    has_title = here.path.rpartition("/")[2].count("-") >= TITLE_HYPHENS
    return (
        is_next and has_title and there.number == here.number + 1 and not _SERIES.search(here.path)
    )


def _is_next_number(anchor: Anchor, here: _Address, there: _Address) -> bool:
    """Whether it follows the current page's number in a row of numbers."""
    if not (label := _NUMBER.fullmatch(anchor.text)):
        return False
    current = str(int(label[1]) - 1)
    if current != "1" and here.number is None and not here.query:
        return False  # The pager of something else, since this address has no room for a page.
    for box in islice(anchor.element.ancestors, MAX_DEPTH):
        if not isinstance(box, Element) or longer_than(box, MAX_PAGER_CHARS):
            return False
        names = " ".join(box.attr(name) or "" for name in ("class", "id", "aria-label"))
        if box.closest("[class*=calendar], [id*=calendar], [class*=comment-pag]"):
            return False
        is_same_work = here.path == there.path
        if (is_same_work or _PAGER.search(names)) and _shows_as_current(box, current):
            return True
    return False


def _shows_as_current(pager: Element, number: str) -> bool:
    for node in pager.descendants:
        if isinstance(node, Text) and number in re.findall(r"\d+", node.data)[:1]:
            holder = node.parent
            link = holder.closest("a[href]") if isinstance(holder, Element) else None
            if not link or link.attr("href") == "#" or link.matches(_CURRENT):
                return True
    return False
