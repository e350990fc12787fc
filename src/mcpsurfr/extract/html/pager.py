"""The next page of an article or a thread, as opposed to a site's next article."""

import re
from itertools import chain, islice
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

# An article's title or its number, as opposed to a section's name.
_WORK = re.compile(r"(?:-[^-/]+-[^-/]+|\d{3})$")
_NEXT_PAGE = re.compile(
    r"next page|nächste seite|page suivante|página siguiente|次のページ|下一[页頁]"
)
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
    whole_path: str
    path: str  # Without the number of the page.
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
    for anchor in islice(chain(stated, candidates), MAX_CANDIDATES):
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
        return len(text) <= MAX_LABEL and (
            text.isdecimal() or bool(_NEXT_PAGE.search(text.lower()))
        )
    if len(text) > MAX_LABEL:
        return "pag" in reference or _is_stated(anchor.element)
    if _NUMBER.fullmatch(text) or _NEXT.search(text.lower()) or _is_stated(anchor.element):
        return True
    return bool(_PAGE_IN_REFERENCE.search(reference))


def _address(url: str) -> _Address:
    parts = urlsplit(url)
    path, number, is_called_page = _ENDING.sub("", parts.path), None, False
    whole_path, query = path, []
    for key, value in parse_qsl(parts.query):
        if _PAGE_KEY.fullmatch(key) and value.isdecimal() and len(value) < 6:
            number, is_called_page = int(value), True
        elif not key.startswith("utm_"):
            query.append((key, value))
    if number is None and (found := _NUMBER_IN_PATH.search(path)):
        path, number, is_called_page = path[: found.start()], int(found[2]), bool(found[1])
    return _Address(
        parts.netloc.removeprefix("www."),
        whole_path,
        path,
        frozenset(query),
        number,
        is_called_page,
    )


def _follows(here: _Address, there: _Address, anchor: Anchor) -> bool:
    """Whether the addresses and the link's own words show it to be the same work's next page."""
    is_label = len(anchor.text) <= MAX_LABEL
    is_next = _is_stated(anchor.element) or (is_label and bool(_NEXT.search(anchor.text.lower())))
    if there.path == here.path and there.query != here.query:
        return is_next and _query_advances(dict(here.query), dict(there.query))
    if there.path == here.path and there.is_called_page:
        # Some sites count pages from nought.
        from_nought = here.number is None and there.number == 1 and _is_stated(anchor.element)
        return from_nought or there.number == (1 if here.number is None else here.number) + 1
    if not is_label:
        return False
    if there.path == here.whole_path and there.number == 2:
        return is_next or anchor.text == "2"
    if there.path == here.path and here.number and there.number == here.number + 1:
        # Chapter 4 follows chapter 3, and item 124 item 123. A page's number follows a whole name.
        return is_next and bool(_WORK.search(here.path)) and not _SERIES.search(here.path)
    # The page may have been reached by another address than the one that its pager counts from.
    if here.number is None and there.number == 2:
        return is_next and (there.is_called_page or there.whole_path.endswith("/2"))
    rest = there.whole_path.removeprefix(here.whole_path)
    return rest.startswith(("-", "_", ",")) and bool(_NEXT_PAGE.search(anchor.text.lower()))


def _query_advances(here: dict[str, str], there: dict[str, str]) -> bool:
    changed = {key: value for key, value in there.items() if here.get(key) != value}
    if all(key in _OFFSET_KEYS for key in changed):
        return bool(changed)
    # A number that was there before may be an article's own, unless another key names that.
    return len(changed) == 1 and all(
        value == "2" and key.isalpha()  # A widget's own pager has its id in its key.
        if key not in here
        else len(here) > 1 and len(value) < 3 and key != "id" and here[key] == _before(value)
        for key, value in changed.items()
    )


def _before(number: str) -> str:
    return str(int(number) - 1) if number.isdecimal() else ""


def _is_next_number(anchor: Anchor, here: _Address, there: _Address) -> bool:
    """Whether it follows the current page's number in a row of numbers."""
    if not (label := _NUMBER.fullmatch(anchor.text)):
        return False
    current = _before(label[1])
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
