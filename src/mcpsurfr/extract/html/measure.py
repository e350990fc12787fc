"""Questions about an element's size that stop reading once they are answered.

`element.text` reads everything below an element, which nested elements would each do again.
"""

from collections.abc import Iterator
from operator import attrgetter

from turbohtml import Element, Node, Text

# Past this many nodes an element counts as large, whatever they hold.
_MOST_NODES = 1_000
# On each side of an element, counting white space and comments.
_MOST_SIBLINGS = 6


def longer_than(element: Element, chars: int) -> bool:
    """Whether it has more text than that, not counting the space around each piece."""
    for count, text in enumerate(element.strings):
        chars -= len(text.strip())
        if chars < 0 or count > _MOST_NODES:
            return True
    return False


def has_one_sibling(element: Element) -> bool:
    """Whether its parent holds one other element at most, and no text."""
    others = 0
    for step in (attrgetter("previous_sibling"), attrgetter("next_sibling")):
        node, count = step(element), 0
        while node is not None:
            others += isinstance(node, Element)
            count += 1
            if others > 1 or count > _MOST_SIBLINGS:
                return False
            if isinstance(node, Text) and node.data.strip():
                return False
            node = step(node)
    return True


def elements_in(parent: Element) -> Iterator[Element]:
    return (child for child in parent if isinstance(child, Element))


def elements_before(element: Element) -> Iterator[Element]:
    """Its earlier siblings, the nearest first."""
    node = element.previous_sibling
    while node is not None:
        if isinstance(node, Element):
            yield node
        node = node.previous_sibling


def neighbours(element: Element) -> tuple[Node | None, Node | None]:
    """The sibling on each side, past white space and comments."""
    found = []
    for step in (attrgetter("previous_sibling"), attrgetter("next_sibling")):
        node = step(element)
        for _ in range(_MOST_SIBLINGS):
            is_words = isinstance(node, Text) and node.data.strip()
            if node is None or is_words or isinstance(node, Element):
                break
            node = step(node)
        else:
            node = None
        found.append(node)
    return found[0], found[1]
