"""A page's elements by their classes."""

import re

from turbohtml import Document, Element


class Classes:
    """Selecting by part of a class reads every element again. Pages repeat their classes, so
    reading each distinct one is several times quicker."""

    def __init__(self, document: Document) -> None:
        self._elements: dict[str, list[Element]] = {}
        for element in document.select("[class]"):
            self._elements.setdefault(element.attr("class") or "", []).append(element)
        self._lowered = [
            (f" {' '.join(names.lower().split())} ", names) for names in self._elements
        ]

    def matching(self, pattern: re.Pattern[str]) -> list[Element]:
        """In no order. `pattern` sees the classes in lower case, with a space around each."""
        return [
            element
            for lowered, names in self._lowered
            if pattern.search(lowered)
            for element in self._elements[names]
        ]
