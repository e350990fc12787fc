"""Questions about an element's size that stop reading once they are answered.

`element.text` reads everything below an element, which nested elements would each do again.
"""

from operator import attrgetter

from turbohtml import Element, Text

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
