"""Tabs, as one titled box after another, so that each sample stands under its own label."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document, Element

from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.extract.html.code import code_language
from mcpsurfr.extract.html.measure import elements_before, elements_in, longer_than
from mcpsurfr.text import one_line

# Longer text is a sentence, and not a tab's label.
MAX_LABEL = 60
MAX_TABS = 30
# How many wrappers may stand between a panel and its code, or between panels and their labels.
# More finds the tabs of heavier frameworks, and costs time for each block of code.
MAX_WRAPPERS = 6
MAX_STRIP_DISTANCE = 3

_PANEL_CLASS = re.compile(r" (?:tab-panel?|tabbed-block|sd-tab-content|tabcontent) ")
_CONTROLS = ("[role=tab]", "button", "label", "option", "li", "a")
_BETWEEN_PANELS = frozenset(("input", "label", "script", "style", "template", "button"))
_OWN_LABELS = ("data-title", "data-label", "data-tab-title", "data-tab-name", "label", "tab")
_OWN_KEYS = ("title", "data-tab", "data-name", "data-language", "data-lang")
_SWITCH = re.compile(r"(?<![a-z])tab(?!le)|Tab(?!le)|switch|pills|selector|toggle|lang")
_HIDDEN = re.compile(r"hidden|hide|d-none|display: ?none|inactive")
_ACTION = re.compile(
    r"(?:copy|copied|run|edit|reset|share|download|expand|try it)\b", re.IGNORECASE
)


def write_tabs(document: Document, classes: Classes) -> None:
    labels: dict[Element, str] = {}
    controls: list[Element] = []
    seeds = [
        *document.select("[role=tabpanel], pre, div > code:only-child"),
        *classes.matching(_PANEL_CLASS),
    ]
    marked = dict.fromkeys(seed for seed in seeds if seed.tag not in ("pre", "code"))
    for panels in _panel_sets(seeds):
        if labels.keys().isdisjoint(panels):
            pairs = _paired(panels, is_marked=panels[0] in marked)
            labels |= {panel: _label(control) for panel, control in pairs}
            controls += [control for _, control in pairs]
            if not pairs:
                labels |= _own_labels(panels)
    for panel, control in _linked(document, [panel for panel in marked if panel not in labels]):
        labels[panel] = _label(control)
        controls.append(control)
    for control in controls:
        control.extract()
    for panel, label in labels.items():
        if panel.parent and (panel.select_one("img") or longer_than(panel, 0)):
            panel.attrs["role"] = "tabpanel"
            title = Element("summary")
            title.text = label
            panel.wrap(Element("details"))
            panel.insert_before(title)


def _panel_sets(seeds: list[Element]) -> Iterator[list[Element]]:
    """Neighbours that each are or hold a seed."""
    holders: set[Element] = set()
    counts: dict[Element, int] = {}
    for element in seeds:
        for parent in islice(element.ancestors, MAX_WRAPPERS):
            if element in holders or not isinstance(parent, Element):
                break
            holders.add(element)
            counts[parent] = counts.get(parent, 0) + 1
            element = parent
    for parent in (parent for parent, count in counts.items() if count > 1):
        run: list[Element] = []
        for child in elements_in(parent):
            if child in holders or (run and _is_like(child, run[-1])):
                run.append(child)
            elif child.tag not in _BETWEEN_PANELS:
                if 1 < len(run) <= MAX_TABS:
                    yield run
                run = []
        if 1 < len(run) <= MAX_TABS:
            yield run


def _is_like(element: Element, panel: Element) -> bool:
    """As a tab is that has no code."""
    own, other = ((each.attr("class") or "").partition(" ")[0] for each in (element, panel))
    return element.tag == panel.tag and own == other and (bool(own) or _is_hidden(element))


def _paired(panels: list[Element], *, is_marked: bool) -> list[tuple[Element, Element]]:
    """Each panel with the control that shows it, if there is one for each."""
    before = [next(elements_before(panel), panel) for panel in panels]
    names = {_label(each) for each in before if each.tag in ("label", "button")}
    if len(names) == len(panels) and all(name and not _ACTION.match(name) for name in names):
        return list(zip(panels, before, strict=True))
    sure = is_marked or any(map(_is_hidden, panels))
    for strip in _strips(panels[0]):
        for controls in _controls(strip):
            if len(controls) == len(panels) and (sure or _switches(controls[0], strip)):
                return list(zip(panels, _in_order_of(panels, controls), strict=True))
    return []


def _strips(panel: Element) -> Iterator[list[Element]]:
    """What stands just before the panels, or just before the boxes that open with them."""
    for element in (panel, *islice(panel.ancestors, MAX_STRIP_DISTANCE - 1)):
        if not isinstance(element, Element):
            return
        before = list(islice(elements_before(element), 2 * MAX_TABS))
        loose = [each for each in before if each.tag in ("button", "label", "a")]
        if len(loose) > 1:
            yield loose[::-1]
        for strip in before[:2]:
            if not longer_than(strip, MAX_LABEL * MAX_TABS) and not strip.select_one("pre"):
                yield [strip]
        if any(longer_than(each, 0) for each in before):
            return


def _controls(strip: list[Element]) -> Iterator[list[Element]]:
    """The sets of elements that may be a strip's tabs, the likeliest first."""
    sets = [strip]
    if len(strip) == 1:
        sets = [strip[0].select(selector) for selector in _CONTROLS]
        holder = strip[0]
        while len(inside := list(elements_in(holder))) == 1:
            holder = inside[0]
        if holder.tag != "p":
            sets.append(inside)
    for found in sets:
        yield [each for each in found if _label(each) and not _ACTION.match(_label(each))]


def _switches(control: Element, strip: list[Element]) -> bool:
    """A plain list before two samples is not a strip of tabs."""
    if control.tag in ("button", "label", "option") or control.attr("role") == "tab":
        return True
    named = (control, control.parent, strip[0])
    return any(isinstance(e, Element) and _SWITCH.search(e.attr("class") or "") for e in named)


def _in_order_of(panels: list[Element], controls: list[Element]) -> list[Element]:
    """By the names that they share, such as an id, or else as they stand."""
    keys = [_keys(control) | {_label(control).lower()} for control in controls]
    ordered = []
    for panel in panels:
        own = _keys(panel)
        named = [control for control, names in zip(controls, keys, strict=True) if names & own]
        if len(named) != 1:
            return controls
        ordered += named
    return ordered if len(set(ordered)) == len(controls) else controls


def _keys(element: Element) -> set[str]:
    found = set()
    for each in (element, *element.select(":scope > a")):
        for name in each.attrs:
            if name in ("id", "href", "value", "aria-controls", "aria-labelledby") or (
                name.startswith("data-") and name not in ("data-state", "data-orientation")
            ):
                found.add((each.attr(name) or "").lstrip("#").lower())
    return found - {"", "true", "false"}


def _own_labels(panels: list[Element]) -> dict[Element, str]:
    """A script builds the strip from what the panels say of themselves."""
    parent = panels[0].parent
    around = f"{parent.tag} {parent.attr('class')}" if isinstance(parent, Element) else ""
    switched = any(map(_is_hidden, panels)) or _SWITCH.search(f"{around} {panels[0].tag}")
    for name in (*_OWN_LABELS, *_OWN_KEYS) if switched else _OWN_LABELS:
        labels = [one_line(panel.attr(name) or "") for panel in panels]
        if len(set(labels)) == len(panels) and all(0 < len(text) <= MAX_LABEL for text in labels):
            return dict(zip(panels, labels, strict=True))
    titles = [panel.select_one(":scope > .title:first-child") for panel in panels]
    found = {p: _label(title) for p, title in zip(panels, titles, strict=True) if title is not None}
    if len(found) < len(panels) or not all(found.values()):
        return _languages(panels) if any(map(_is_hidden, panels)) else {}
    for title in filter(None, titles):
        title.extract()
    return found


def _languages(panels: list[Element]) -> dict[Element, str]:
    found = {panel: code_language(panel.select_one("pre") or panel) for panel in panels}
    return found if len(set(found.values()) - {""}) == len(panels) else {}


def _linked(document: Document, panels: list[Element]) -> Iterator[tuple[Element, Element]]:
    """Panels that name their tab or are named by it, wherever it stands."""
    if not panels:
        return
    by_id, by_target = {}, {}
    for tab in document.select("[role=tab], [data-toggle=tab], [data-bs-toggle=tab]"):
        by_id[tab.attr("id")] = tab
        for name in ("aria-controls", "href", "data-bs-target", "data-target"):
            by_target[(tab.attr(name) or "").lstrip("#")] = tab
    for panel in panels:
        own_id, tab_name = panel.attr("id"), panel.attr("aria-labelledby")
        control = (own_id and by_target.get(own_id)) or (tab_name and by_id.get(tab_name))
        # The heading of a folded section is already its title.
        if control and _label(control) and not control.select_one("h1, h2, h3, h4, h5, h6"):
            yield panel, control


def _label(control: Element) -> str:
    if longer_than(control, MAX_LABEL):
        return ""
    return (
        one_line(" ".join(control.strings) if len(control) > 1 else control.text)
        or one_line(control.attr("aria-label") or "")[:MAX_LABEL]
    )


def _is_hidden(panel: Element) -> bool:
    names = f"{panel.attr('class')} {panel.attr('style')}".replace("overflow-hidden", "")
    return panel.attr("hidden") is not None or bool(_HIDDEN.search(names))
