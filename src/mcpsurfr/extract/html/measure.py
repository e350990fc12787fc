"""Questions about an element's size that stop reading once they are answered.

`element.text` reads everything below an element, which nested elements would each do again.
"""

from turbohtml import Element, Text


def longer_than(element: Element, chars: int) -> bool:
    """Whether it has more text than that, not counting the space around each piece."""
    for text in element.stripped_strings:
        chars -= len(text)
        if chars < 0:
            return True
    return False


def holds_only(parent: Element, *, elements: int) -> bool:
    """Whether its children are no more than that many elements, and no text."""
    for child in parent:
        elements -= isinstance(child, Element)
        if elements < 0 or (isinstance(child, Text) and child.data.strip()):
            return False
    return True
