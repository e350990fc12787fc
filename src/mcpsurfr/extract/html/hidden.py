"""Text that a reader cannot see, as opposed to text that is one click away."""

import re

from turbohtml import Document, Element

# A hidden element with fewer boxes is never taken for the page itself: lower lets asides through.
WRAPPER_BOXES = 50
# A longer style sheet belongs to a design, where scripts and other sheets undo what it hides.
MAX_SHEET_CHARS = 2_000
# Each is tried on every element.
MAX_SELECTORS = 50

_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden"))
_CANDIDATES = "[hidden], [style], .hidden, .hide, .d-none, .is-hidden"
_HIDING = re.compile(r";(?:display:none|visibility:hidden)")
# Layouts and animations set these on a parent, and undo them on its children or by script.
_FAINT = re.compile(r";(?:font-size|opacity):0[a-z%]*[;!]")
_OFF_SCREEN = re.compile(r";(?:left|text-indent):-\d{4}")
_NESTED_RULES = re.compile(r"@[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z]+)?([.#][A-Za-z_][\w-]*)", re.ASCII)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table|contents)")
_COLLAPSED = re.compile(
    r"(?<![a-z])tab(?!le|oo)|accordi|collaps|faq|spoiler|toggle|expand|disclosure|read-?more"
)


def hidden_by_style_sheets(document: Document) -> list[Element]:
    """What a short sheet hides by a plain class or id that it says nothing else about."""
    selectors = []
    for style in document.select("style:not([media])"):
        sheet = style.text
        if len(sheet) <= MAX_SHEET_CHARS and ("none" in sheet or "hidden" in sheet):
            for rule in _NESTED_RULES.sub("", sheet).split("}"):
                names, _, declarations = rule.partition("{")
                if _HIDING.search(_compact(declarations)):
                    found = (_SIMPLE_SELECTOR.fullmatch(name.strip()) for name in names.split(","))
                    selectors += [name[0] for name in found if name and sheet.count(name[1]) == 1]
    return document.select(", ".join(selectors[:MAX_SELECTORS])) if selectors else []


def remove_hidden(document: Document, styled_away: list[Element]) -> None:
    hidden = list(styled_away)
    for element in document.select(_CANDIDATES):
        style = _compact(element.attr("style") or "")
        if _OFF_SCREEN.search(style) or (_FAINT.search(style) and "transform" not in style):
            if not any(isinstance(child, Element) for child in element):
                element.clear()
            elif _OFF_SCREEN.search(style):
                hidden.append(element)
        if _HIDING.search(style) or _is_marked_hidden(element):
            hidden.append(element)
    if not hidden:
        return
    opened = {
        name.lstrip("#")
        for control in document.select("[aria-controls], [data-target], [data-bs-target]")
        for attribute in ("aria-controls", "data-target", "data-bs-target")
        for name in (control.attr(attribute) or "").split()
    }
    mains = len(document.select("main"))
    most = max(WRAPPER_BOXES, 0.6 * len(document.select("div, p, li")))
    for element in reversed(hidden):
        if element.attr("id") in opened or _is_collapsed(element):
            continue
        # A page that is hidden whole is waiting for its script to show it.
        boxes = len(element.select("div, p, li"))
        whole = (
            element.tag in ("html", "body")
            or (mains == 1 and (element.tag == "main" or element.select_one("main")))
            or boxes > most
            or (boxes > WRAPPER_BOXES and element.select_one("h1"))
        )
        if not whole:
            element.extract()


def _compact(declarations: str) -> str:
    return f";{''.join(declarations.lower().split())};"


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
