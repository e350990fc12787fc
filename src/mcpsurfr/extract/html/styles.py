"""What a page's own styles say of its elements, as far as can be told without laying it out."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Document, Element

# A longer style sheet belongs to a design, where scripts and other sheets undo what it hides.
MAX_SHEET_CHARS = 8_000
# Each is tried on every element.
MAX_SELECTORS = 50
MAX_SELECTOR_CHARS = 200

_ZERO = r"(?:0|0?\.0\d*)[a-z%]*[;!]"
_FAR = r"(?:\d{4}|999|\d{3}(?:r?em|v[wh]|%))"
_NOT_SHOWN = re.compile(r";(?:display:none|(?:content-)?visibility:(?:hidden|collapse))")
_OUT_OF_SIGHT = re.compile(
    rf";(?:(?:margin-)?(?:left|top)|right|text-indent):-{_FAR}"
    r"|;clip:rect\((?:[01](?:px)?,?){4}\)|;clip-path:(?:inset\((?:50|100)%|circle\(0[a-z%]*\))"
    r"|;(?:left|right):(?:999\d|\d{5})"
    r"|;transform:(?:scale[xy]?\(0\)|translate[xy]?\(-?999)"
)
# A shorter way up or left is off the screen only for what is placed against the screen's edge.
_PAST_EDGE = re.compile(r";(?:left|top):-[5-9]\d\dpx")
_NO_ROOM = re.compile(rf";(?:max-)?(?:height|width):(?:{_ZERO}|1px)")
_CLIPS = re.compile(r";overflow(?:-[xy])?:(?:hidden|clip)")
# A box of no height that has padding is a frame of fixed proportions.
_PADDED = re.compile(r";padding(?:-top|-bottom)?:[\d.]+%")
_TRANSPARENT = re.compile(rf";opacity:{_ZERO}|;filter:opacity\(0%?\)")
_ANIMATED = re.compile(r"transform|animation|will-change|blur")
_NO_SIZE = re.compile(rf";font(?:-size)?:(?:{_ZERO}|0/0|(?:1|0?\.\d+)p[xt])")
_COLOUR = re.compile(r";color:([^;!]+)")
_BACKGROUND = re.compile(r";background(?:-color)?:([^;!]+)")
_NO_COLOUR = re.compile(r"transparent|rgba\(\d+,\d+,\d+,0\)")
# A quick test that whatever hides anything passes, and most other styles fail.
_MAY_HIDE = re.compile(
    r"none|hidden|collapse|clip|opacity|transparent|rgba|scale|999|\d{5}|-\d{3}|font(?:-size)?:(?:[0.]|1p)"
    r"|;color:"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_NESTED_RULES = re.compile(r"@[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_COMPOUND = r"(?=[a-z.#])(?:[a-z][a-z0-9]*+)?+(?:[.#][A-Za-z_][\w-]*+)*+"
# Tags, classes and ids, and no states such as :hover. Few steps, as each multiplies the matching.
_PLAIN_SELECTOR = re.compile(rf"{_COMPOUND}(?:(?: *+> *+| ++){_COMPOUND}){{0,2}}", re.ASCII)
_NAME = re.compile(r"[.#][\w-]+")
_LAST_NAME = re.compile(r"[.#][\w-]++$")


def compact(declarations: str) -> str:
    """The form in which the other functions take declarations."""
    return f";{''.join(declarations.lower().split())};"


def may_hide(style: str) -> bool:
    return bool(_MAY_HIDE.search(style))


def removes(style: str) -> bool:
    return bool(_NOT_SHOWN.search(style))


def puts_out_of_sight(style: str) -> bool:
    is_placed = ";position:absolute" in style or ";position:fixed" in style
    if _OUT_OF_SIGHT.search(style) or (is_placed and _PAST_EDGE.search(style)):
        return True
    return bool(_CLIPS.search(style) and _NO_ROOM.search(style) and not _PADDED.search(style))


def makes_transparent(style: str) -> bool:
    """For good, and not as the first frame of an animation."""
    return bool(_TRANSPARENT.search(style)) and not _ANIMATED.search(style)


def makes_text_unreadable(style: str) -> bool:
    """By its size or colour, which an element inside it may set again."""
    if _NO_SIZE.search(style):
        return True
    colour = _COLOUR.search(style)
    if not colour or "-clip:text" in style or "text-stroke" in style:
        return False
    background = _BACKGROUND.search(style)
    if background and background[1] == colour[1]:
        return colour[1] not in ("inherit", "initial", "unset")
    return bool(_NO_COLOUR.fullmatch(colour[1]))


def sheets(document: Document) -> list[str]:
    found = document.iter_elements("style")
    return [style.text for style in found if style.attr("media") in (None, "", "all", "screen")]


def hidden_by_sheets(document: Document, all_sheets: list[str]) -> list[Element]:
    """What a short sheet hides by a class or id that it says nothing else about."""
    selectors: list[str] = []
    for sheet in dict.fromkeys(all_sheets):
        if len(sheet) > MAX_SHEET_CHARS or len(selectors) >= MAX_SELECTORS:
            continue
        for rule in _NESTED_RULES.sub("", _COMMENT.sub("", sheet)).split("}"):
            names, _, declarations = rule.partition("{")
            # What has a transition has another state, which another sheet may give it.
            if "transition" not in declarations and _hides(declarations):
                for selector in _plain_selectors(names):
                    name = _LAST_NAME.search(selector)
                    if name and _mentions(sheet)[name[0]] == 1:
                        selectors.append(selector)
    return _selected(document, selectors)


def struck_by_sheets(document: Document, all_sheets: list[str]) -> list[Element]:
    selectors: list[str] = []
    for sheet in all_sheets:
        for before in sheet.split("line-through")[:-1]:
            rules, _, declarations = before.rpartition("{")
            if "text-decoration" in declarations.rpartition(";")[2]:
                names = rules.rpartition("}")[2].rpartition("{")[2].rpartition("*/")[2]
                selectors += _plain_selectors(names)
    return _selected(document, [selector for selector in selectors if selector not in ("del", "s")])


@lru_cache(maxsize=1)
def _mentions(sheet: str) -> Counter[str]:
    return Counter(_NAME.findall(sheet))


def _hides(declarations: str) -> bool:
    style = compact(declarations)
    tests = removes, puts_out_of_sight, makes_transparent, makes_text_unreadable
    return may_hide(style) and any(test(style) for test in tests)


def _plain_selectors(names: str) -> Iterator[str]:
    if "(" in names:
        return  # Its commas may part the arguments of :not() or :is().
    for name in map(str.strip, names.split(",")):
        if len(name) <= MAX_SELECTOR_CHARS and _PLAIN_SELECTOR.fullmatch(name):
            yield name


def _selected(document: Document, selectors: list[str]) -> list[Element]:
    return document.select(", ".join(selectors[:MAX_SELECTORS])) if selectors else []
