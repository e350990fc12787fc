"""A page's elements by their classes."""

import re
from collections import defaultdict
from functools import cache

from turbohtml import Document, Element

# Classes are read again for each of an element's children, so a huge one must not stay.
MAX_CLASS_CHARS = 1_000

_CLASS_IN_SELECTOR = re.compile(r"\.([\w-]+)")


class Classes:
    """Selecting by part of a class reads every element again. Pages repeat their classes, so
    reading each distinct one is several times quicker."""

    def __init__(self, document: Document) -> None:
        elements: dict[str, list[Element]] = defaultdict(list)
        for element in document.select("[class]"):
            names = element.attr("class") or ""
            if len(names) > MAX_CLASS_CHARS:
                names = element.attrs["class"] = names[:MAX_CLASS_CHARS]
            elements[names].append(element)
        self._groups = [(names.lower().split(), group) for names, group in elements.items()]
        self._names = {name for names, _ in self._groups for name in names}
        self._lines = " " + " \n ".join(self._names) + " \n"

    def matching(self, pattern: re.Pattern[str]) -> list[Element]:
        """In no order. `pattern` sees one class at a time, in lower case and between spaces."""
        lines, found = self._lines, set()
        end = 0
        while match := pattern.search(lines, end):
            end = lines.index("\n", match.start())
            found.add(lines[lines.rfind("\n", 0, end) + 1 : end].strip())
        if not found:
            return []
        return [
            element
            for names, group in self._groups
            if not found.isdisjoint(names)
            for element in group
        ]

    def possible(self, selectors: tuple[str, ...]) -> str:
        """As one, those that name no class which the page lacks. None may have one in `:not()`."""
        return ", ".join(each for each in selectors if _classes_in(each) <= self._names)


@cache
def _classes_in(selector: str) -> frozenset[str]:
    return frozenset(_CLASS_IN_SELECTOR.findall(selector.lower()))
