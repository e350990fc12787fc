"""Text that a style strikes through, such as a price that no longer holds."""

import re

from turbohtml import Document, Element

from mcpsurfr.extract.html import styles
from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.extract.html.measure import longer_than

# A class that only suggests a line is believed for a price, and not for more text than this.
MAX_PRICE_CHARS = 40

_CANDIDATE_CLASS = re.compile(r"through|strike|struck|crossed|price")
_STYLE = re.compile(r";text-decoration(?:-line)?:[^;:]*line-through")
_CLASS = re.compile(r"(?:^|\s)[\w-]{0,30}(?:line-?through|strike-?thr(?:ough|u))(?:\s|$)", re.I)
_PRICE_CLASS = re.compile(
    r"(?<![a-z])(?:strike|struck|crossed|(?:old|was|previous|compare(?:[-_]?at)?)[-_]{0,2}price"
    r"|price[-_]{0,2}(?:old|was|previous|compare|strike))(?![a-z])",
    re.IGNORECASE,
)


def mark_struck(document: Document, classes: Classes, sheets: list[str]) -> None:
    struck = styles.struck_by_sheets(document, sheets)
    styled = document.select("[style*=line-through i]")
    struck += filter(_is_struck, [*styled, *classes.matching(_CANDIDATE_CLASS)])
    for element in dict.fromkeys(struck):
        if element.tag not in ("html", "body", "table", "tbody", "tr", "ul", "ol"):
            element.wrap_children(Element("del"))
        elif element.tag == "tr":
            for cell in element.select(":scope > td"):
                cell.wrap_children(Element("del"))


def _is_struck(element: Element) -> bool:
    names, style = element.attr("class") or "", element.attr("style")
    if (style and _STYLE.search(styles.compact(style))) or _CLASS.search(names):
        return True
    if not (_PRICE_CLASS.search(names) or element.attr("data-a-strike") == "true"):
        return False
    if longer_than(element, MAX_PRICE_CHARS) or element.select_one("del, s, ins"):
        return False
    return any(map(str.isdigit, element.text))
