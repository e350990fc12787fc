"""Tells a tick from a cross, by an icon's name or by its strokes."""

import re
from functools import lru_cache
from itertools import islice, pairwise

from turbohtml import Element

from mcpsurfr.extract.html.measure import longer_than

TICK, CROSS = "✓", "✗"
# An icon's classes, file name and outline are all short. These bound what is read of each.
MAX_NAMING_CHARS = 200
MAX_FILE_NAME = 20
MAX_OUTLINE_CHARS = 80
MAX_SHAPES = 4

_Stroke = list[complex]

_NAMING = ("class", "data-icon", "data-lucide", "data-feather", "data-testid", "name", "icon")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_YES = frozenset(("check", "checkmark", "tick", "done", "yes", "ok", "checkcircle"))
_NO = frozenset(("cross", "xmark", "times", "close", "x", "no", "cancel", "clear", "remove", "ban"))
# Classes for size and layout, in which "x" and "no" mean other things.
_UTILITY = re.compile(r"(?:translate|overflow|space|gap|scale|inset|border)-x|\bno-\w+|\dx")
_COMMAND = re.compile(r"([A-Za-z])([^A-Za-z]*)")
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")


def named_mark(icon: Element) -> str:
    if icon.tag == "img":
        name = (icon.attr("src") or "").rpartition("/")[2].partition(".")[0]
        return _mark_called(name) if len(name) <= MAX_FILE_NAME else ""
    names = " ".join(filter(None, map(icon.attr, _NAMING)))
    if icon.tag != "svg":
        if len(icon) and not longer_than(icon, MAX_FILE_NAME):
            names += f" {icon.text}"
    elif use := next(icon.iter_elements("use"), None):
        names += " " + (use.attr("href") or use.attr("xlink:href") or "").rpartition("#")[2]
    return _mark_called(names[:MAX_NAMING_CHARS])


@lru_cache(maxsize=1_024)
def _mark_called(names: str) -> str:
    words = {word.lower() for word in _WORD.findall(_UTILITY.sub("", names))}
    yes, no = not _YES.isdisjoint(words), not _NO.isdisjoint(words)
    return "" if yes == no else TICK if yes else CROSS


def drawn_mark(svg: Element) -> str:
    """For an icon of straight strokes, with or without a ring around them."""
    strokes: list[_Stroke] = []
    for shape in islice(svg.iter_elements(("path", "polyline", "line")), MAX_SHAPES):
        ends = " ".join(shape.attr(name) or "" for name in ("x1", "y1", "x2", "y2"))
        outline = shape.attr("d") or f"M{shape.attr('points') or ends}"
        strokes += _strokes(outline[:MAX_OUTLINE_CHARS])
    lines = [end - start for stroke in strokes for start, end in pairwise(stroke)]
    if len(lines) != 2 or lines[0].real * lines[0].imag * lines[1].real * lines[1].imag >= 0:
        return ""  # Both have two lines, which slant opposite ways.
    if len(strokes) == 2:
        gap = abs(sum(strokes[0]) - sum(strokes[1])) / 2
        return CROSS if gap < abs(lines[0]) / 4 else ""
    left, corner, right = sorted(strokes[0], key=lambda point: point.real)
    # A chevron's arms are of one length.
    is_tick = corner.imag > left.imag and abs(right - corner) > 1.2 * abs(left - corner)
    return TICK if is_tick and corner == strokes[0][1] else ""


def _strokes(outline: str) -> list[_Stroke]:
    """The runs of straight lines in a path, up to its first curve."""
    strokes: list[_Stroke] = []
    at = 0j
    for command, arguments in _COMMAND.findall(outline):
        if command not in "MmLl" or not (strokes or command in "Mm"):
            break
        if command in "Mm":
            strokes.append([])
        numbers = [float(number) for number in _NUMBER.findall(arguments)]
        for x, y in zip(numbers[::2], numbers[1::2], strict=False):
            at = complex(x, y) + (at if command.islower() else 0)
            strokes[-1].append(at)
    return [stroke for stroke in strokes if len(stroke) > 1]
