"""Text that a reader cannot see, as opposed to text that is one click away, or about to show."""

import re
from functools import cached_property

from turbohtml import Document, Element, Text

from mcpsurfr.extract.html import styles
from mcpsurfr.extract.html.measure import longer_than

# A hidden element with fewer boxes is never taken for the page by its size alone: lower lets
# asides through.
WRAPPER_BOXES = 50
# Hidden text is weighed against the visible text only up to here. A page that shows more has its
# own content, and lower misses an article under a long list of teasers.
MAX_SHOWN_CHARS = 2_000
# Less text than these is a label, or a byline and a standfirst, and not a page's content.
LABEL_CHARS = 20
BYLINE_CHARS = 200
# How many hidden elements are looked for in a page's scripts, which are read again for each.
MAX_SCRIPT_SEARCHES = 20

_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden"))
_MARKED = "[hidden], .hidden, .hide, .d-none, .is-hidden"
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table|contents)")
_COLLAPSED = re.compile(
    r"(?<![a-z])tab(?!le|oo)|accordi|collaps|faq|spoiler|toggle|expand|disclosure|read-?more"
)
_ANIMATED = re.compile(r"anim|fade|reveal|appear|aos|motion|slide|scroll|wow|data-w-id|framer")
_NAMED_AS_CONTENT = re.compile(r"article|content|entry|story|post|main|body", re.IGNORECASE)
_NOTICE = re.compile(r"error|unsupported|warning|alert|modal|popup|no-?js|loading|cookie|offline")
_NOT_PROSE = frozenset(("a", "nav", "header", "footer", "aside", "button", "h1"))


def remove_hidden(document: Document, styled_away: list[Element], scripts: list[Element]) -> None:
    """`scripts` are the page's own, which have been taken out of it."""
    hidden = [element for element in styled_away if not _is_animated(element)]
    hidden += filter(_is_marked_hidden, document.select(_MARKED))
    by_style: dict[str, list[Element]] = {}
    for element in document.select("[style]:not(img, :empty)"):
        by_style.setdefault(element.attr("style") or "", []).append(element)
    for declarations, elements in by_style.items():
        if styles.may_hide(style := styles.compact(declarations)):
            hidden += (element for element in elements if _is_styled_away(element, style))
            if styles.makes_text_unreadable(style):
                for element in elements:
                    _remove_inheriting_text(element)
    if not hidden:
        return
    opened = {
        name.lstrip("#")
        for control in document.select("[aria-controls], [data-target], [data-bs-target]")
        for attribute in ("aria-controls", "data-target", "data-bs-target")
        for name in (control.attr(attribute) or "").split()
    }
    hidden = [e for e in hidden if e.attr("id") not in opened and not _is_collapsed(e)]
    page = _Page(document, hidden, scripts)
    # All are judged before any goes, so that their order decides nothing.
    for element in [element for element in hidden if not page.waits_to_show(element)]:
        element.extract()


def is_hidden(element: Element) -> bool:
    """By its own attributes."""
    style = styles.compact(element.attr("style") or "")
    return _is_marked_hidden(element) or (
        styles.may_hide(style) and _is_styled_away(element, style)
    )


class _Page:
    """Tells the content that a script is about to show from what stays hidden."""

    def __init__(self, document: Document, hidden: list[Element], scripts: list[Element]) -> None:
        self.document, self.hidden, self.scripts = document, hidden, scripts
        self.mains = len(list(document.iter_elements("main")))
        self.searches_left = MAX_SCRIPT_SEARCHES

    def waits_to_show(self, element: Element) -> bool:
        if element.tag in ("html", "body"):
            return True
        if self.mains == 1 and (element.tag == "main" or element.select_one("main")):
            return True
        boxes = len(element.select("div, p, li"))
        if boxes > WRAPPER_BOXES and (boxes > 0.6 * self.boxes or element.select_one("h1")):
            return True
        if not self.scripts or not longer_than(element, LABEL_CHARS) or _is_notice(element):
            return False
        shown = self.shown_chars
        if shown < MAX_SHOWN_CHARS and (own := _prose_chars(element, set())) > shown:
            is_most = shown < BYLINE_CHARS or own > 3 * shown
            if (is_most and _is_named_as_content(element)) or self.is_named_by_script(element):
                return True
            if shown < LABEL_CHARS and element.select_one("p"):
                return True
        goes_on = element.select_one("p + p") and element.closest("article")
        return bool(goes_on) and self.is_named_by_script(element)

    @cached_property
    def boxes(self) -> int:
        return len(self.document.select("div, p, li"))

    @cached_property
    def shown_chars(self) -> int:
        return _prose_chars(self.document.root, set(self.hidden)) if self.document.root else 0

    def is_named_by_script(self, element: Element) -> bool:
        if not (name := element.attr("id")) or not self.searches_left:
            return False
        self.searches_left -= 1
        quoted = f'"{name}"', f"'{name}'", f"#{name}'", f'#{name}"'
        return any(form in script.text for script in self.scripts for form in quoted)


def _prose_chars(root: Element, left_out: set[Element]) -> int:
    """The text outside links and margins, counted until it passes `MAX_SHOWN_CHARS`."""
    chars, stack = 0, [root]
    while stack and chars <= MAX_SHOWN_CHARS:
        for node in stack.pop():
            if isinstance(node, Text):
                chars += len(node.data.strip())
            elif isinstance(node, Element) and node.tag not in _NOT_PROSE and node not in left_out:
                stack.append(node)
    return chars


def _is_notice(element: Element) -> bool:
    """A script shows these only when something is amiss."""
    return bool(_NOTICE.search(f"{element.attr('class')} {element.attr('id')}".lower()))


def _is_named_as_content(element: Element) -> bool:
    names = " ".join(element.attr(name) or "" for name in ("class", "id", "itemprop"))
    return bool(
        _NAMED_AS_CONTENT.search(f"{element.tag} {names}") or element.select_one("h1, article")
    )


def _is_styled_away(element: Element, style: str) -> bool:
    if styles.removes(style) or styles.puts_out_of_sight(style):
        return True
    return styles.makes_transparent(style) and not _is_animated(element) and not _fades_in(element)


def _fades_in(element: Element) -> bool:
    """Scripts fade in the parts of a layout, which they find by name."""
    is_named = element.attr("class") or element.attr("id")
    return bool(is_named and element.select_one("h1, h2, h3, img, li, div div, p + p"))


def _is_animated(element: Element) -> bool:
    return bool(_ANIMATED.search(f"{element.attr('class')} {' '.join(element.attrs)}".lower()))


def _remove_inheriting_text(element: Element) -> None:
    """Layouts set no size on a parent, and a size again on its children, by style or by class."""
    stack = [element]
    while stack:
        for node in stack.pop().children:
            if isinstance(node, Text):
                node.extract()
            elif isinstance(node, Element) and not (node.attr("class") or node.attr("style")):
                stack.append(node)


def _is_marked_hidden(element: Element) -> bool:
    if (hidden := element.attr("hidden")) is not None:
        return hidden.lower() != "until-found"
    names = element.attr("class") or ""
    # Scripts toggle these classes: on code they mean another tab, and on a reply a folded thread.
    return not (
        _CLASSES.isdisjoint(names.split())
        or _SHOWN_WHEN_WIDE.search(names)
        or element.matches("pre, li.comment")
    )


def _is_collapsed(element: Element) -> bool:
    if element.attr("role") in ("tabpanel", "region") or element.attr("aria-labelledby"):
        return True
    parent = element.parent
    around = parent.attr("class") if isinstance(parent, Element) and parent.tag != "body" else ""
    names = f"{element.attr('class')} {element.attr('id')} {around}".lower()
    return bool(_COLLAPSED.search(names)) or element.attr("data-state") in ("closed", "inactive")
