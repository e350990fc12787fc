"""Icons and images, as the words that they stand for. Decoration stands for none."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Document, Element, Node, Text

from mcpsurfr.extract.html import tags
from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.extract.html.measure import elements_in, longer_than, neighbours
from mcpsurfr.text import one_line

FOR_SCREEN_READERS = re.compile(
    r" (?:sr-only|visually-?hidden|screen-reader-(?:text|only)|show-for-sr|element-invisible) "
)
# These fonts draw an icon in place of its name.
LIGATURES = re.compile(r" material-(?:icons|symbols)[\w-]* ")
# A longer name describes a picture, and is marked as that.
MAX_NAME = 40
# A description with no figures and no word such as "chart" must be this long. Lower keeps more
# photographs, whose descriptions seldom say what the text does not.
LONG_DESCRIPTION = 150
MAX_DESCRIPTION = 1_000
MAX_ICON_PIXELS = 32
# How many elements may be wrapped around an icon alone.
MAX_WRAPPERS = 4

_Sides = tuple[Node | None, Node | None]

_PICTURES = "img, svg, i:empty, span:empty, em:empty, [role=img]"
_GALLERIES = "li, [class*=gallery i], [class*=carousel i], [class*=slide i], [class*=product i]"
_CELLS = "td, th, [role=cell], [role=gridcell]"
_NAMING = ("class", "data-icon", "data-lucide", "data-feather", "data-testid", "name", "icon")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_YES = frozenset(("check", "checkmark", "tick", "done", "yes", "ok", "checkcircle"))
_NO = frozenset(("cross", "xmark", "times", "close", "x", "no", "cancel", "clear", "remove", "ban"))
# Classes for layout, in which "x" and "no" mean other things.
_UTILITY = re.compile(r"\S*(?:translate|overflow|space|gap|scale|inset|border)-x\S*|\bno-\w+")
_SAYS_NOTHING = re.compile(
    r"(?:an? )?(?:image|img|photo|picture|icon|logo|spacer|bullet|divider|separator|decorat\w+"
    r"|banner|avatar|thumbnail|placeholder|alt(?: text)?|null|undefined|untitled|\W*+)[\s\d]*"
    r"|.*\.(?:png|jpe?g|gif|svg|webp|avif)|[!-~]{25,}|.* (?:logo|avatar)",
    re.IGNORECASE,
)
_FIGURE = re.compile(
    r"(?<![a-z])(?:(?:flow)?charts?|graphs?|plot|histogram|schematic|timeline|infographic"
    r"|graphique|gr[aá]fic[oa]|grafik)(?![a-z])|diagram|график|диаграм|グラフ|図|图表|그래프",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.,-])(?!(?:19|20)\d\d\b)\d[\d.,]*+", re.ASCII)
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif)\b", re.IGNORECASE)
_MEASURE = re.compile(r"\d ?(?:%|°|percent)|[$€£¥]\d")


def write_pictures(document: Document, classes: Classes, styled_away: list[Element]) -> None:
    """Also removes the words that no one sees: those for screen readers, and icon fonts' own."""
    for_readers, ligatures = classes.matching(FOR_SCREEN_READERS), classes.matching(LIGATURES)
    unseen = {*styled_away, *for_readers}
    described: set[str] = set()
    for picture in (*document.select(_PICTURES), *ligatures):
        if picture in unseen or not picture.parent or not _may_speak(picture):
            continue
        spoken = _spoken_name(picture, unseen)
        name = one_line(spoken.text) if spoken else _name(picture)
        mark = _mark(picture)
        if not (name or mark):
            continue
        holder = _outermost(picture, spoken)
        if text := _as_icon(picture, holder, _beside(holder, spoken), name, mark):
            if spoken:
                spoken.extract()
            (picture if holder.tag == "a" or holder.select_one("a") else holder).replace_with(
                Text(text)
            )
        elif name not in described and _describes(picture, name):
            described.add(name)
            description = Element(tags.PICTURE)
            description.text = f"[image: {name[:MAX_DESCRIPTION]}]"
            holder.insert_after(description)
    for spoken in unseen:
        if _is_all_of_a_cell(spoken):
            spoken.replace_with(Text(spoken.text))
    for element in (*for_readers, *ligatures):
        element.extract()


def _may_speak(picture: Element) -> bool:
    """Most of a page's pictures decorate a link or a button, and this passes them over quickly."""
    control = picture.closest("a, button")
    if not control:
        return True
    if picture.tag == "img" and len(picture.attr("alt") or "") > MAX_NAME / 2:
        return True
    return (
        isinstance(control.previous_sibling, Text) and bool(control.previous_sibling.data.strip())
    ) or bool(control.closest(_CELLS))


def _name(picture: Element) -> str:
    attr = picture.attr
    name = attr("alt") or attr("aria-label")
    if not name and picture.tag == "svg":
        parts = (child for child in elements_in(picture) if child.tag in ("title", "desc"))
        name = ". ".join(part.text for part in parts if not part.text.startswith("Created with"))
    if not name and attr("alt") is None:
        name = attr("title")
        parent = picture.parent
        if not name and isinstance(parent, Element) and len(parent) < 4:
            name = parent.attr("aria-label") or parent.attr("title")
            name = name if name and not longer_than(parent, 0) else ""
    if not name or attr("role") in ("presentation", "none"):
        return ""
    if picture.tag not in ("img", "svg") and longer_than(picture, 0):
        return ""  # It is drawn with characters, such as an emoji, which say the same.
    name = one_line(name[: 2 * MAX_DESCRIPTION])
    return "" if _SAYS_NOTHING.fullmatch(name) and name not in "✓✔✅✗✘❌" else name


def _spoken_name(picture: Element, unseen: set[Element]) -> Element | None:
    """The text for screen readers that stands beside an icon."""
    for node in reversed(neighbours(picture)) if unseen else ():
        if isinstance(node, Element) and node in unseen and not longer_than(node, MAX_NAME):
            return node
    return None


def _mark(picture: Element) -> str:
    """A tick or a cross, if the icon's file or class is called that."""
    if picture.tag == "img":
        names = (picture.attr("src") or "").rpartition("/")[2].partition(".")[0]
        if len(names) > MAX_NAME / 2:
            return ""
    else:
        names = " ".join(filter(None, map(picture.attr, _NAMING)))
        if picture.tag != "svg":
            names += "" if longer_than(picture, MAX_NAME) else f" {picture.text}"
        elif use := picture.select_one("use"):
            names += " " + (use.attr("href") or use.attr("xlink:href") or "").rpartition("#")[2]
    return _mark_called(names)


@lru_cache(maxsize=1_024)
def _mark_called(names: str) -> str:
    words = {word.lower() for word in _WORD.findall(_UTILITY.sub("", re.sub(r"\dx", "", names)))}
    yes, no = not _YES.isdisjoint(words), not _NO.isdisjoint(words)
    return "" if yes == no else "✓" if yes else "✗"


def _outermost(picture: Element, spoken: Element | None) -> Element:
    """The picture with the wrappers that hold nothing else, short of a cell, item or paragraph."""
    holder = picture
    for parent in islice(picture.ancestors, MAX_WRAPPERS):
        if not isinstance(parent, Element) or parent.attr("role") in ("cell", "gridcell"):
            break
        if parent.tag in tags.BOXES and parent.tag != "div":
            break
        if _beside(holder, spoken) != (None, None):
            break
        holder = parent
    return holder


def _beside(element: Element, spoken: Element | None) -> _Sides:
    """Its neighbours, past the text that names it."""
    before, after = neighbours(element)
    if spoken and before == spoken:
        before = neighbours(spoken)[0]
    if spoken and after == spoken:
        after = neighbours(spoken)[1]
    return before, after


def _as_icon(picture: Element, holder: Element, sides: _Sides, name: str, mark: str) -> str:
    """What it says as part of a cell, an item or a sentence, if it is one."""
    parent = holder.parent
    if not isinstance(parent, Element) or parent.closest("a, button, summary, h1, h2, h3, h4, pre"):
        return ""
    is_control = bool(picture.closest("a, button"))
    mark = "" if is_control else mark
    if len(name) > MAX_NAME or not (name or mark):
        return ""
    if parent.matches(_CELLS) and holder.tag != "button" and _stands_alone(parent, name):
        return f" {name or mark} "
    before, after = sides
    words_before, words_after = _start(before, -MAX_NAME), _start(after, MAX_NAME)
    if name.lower() in f"{words_before} {words_after}".lower() or (
        picture.attr("aria-hidden") == "true" and picture.tag == "svg" and name == _name(picture)
    ):
        name = ""  # It repeats the words beside it, or is declared to be decoration.
    in_sentence = isinstance(before, Text) and isinstance(after, Text)
    is_value = words_before.endswith((":", "：")) and not (words_after or is_control)
    if holder.tag != "div" and (in_sentence or is_value):
        return name or mark
    if picture.attr("role") == "img" and not is_control and _NUMBER.search(name):
        return f" {name} "  # A rating, or a gauge.
    if before is None and words_after and not is_control and parent.closest(f"li, p, {_CELLS}"):
        is_named = (picture.tag != "img" or _is_small(picture)) and "icon" not in name.lower()
        said = mark or (name if is_named else "")
        return said and f"{said} "
    return ""


def _start(node: Node | None, chars: int) -> str:
    """That much of its text, or of the text's end if `chars` is negative."""
    if isinstance(node, Element):
        text = next(iter(node.stripped_strings), "")
    else:
        text = node.data.strip() if isinstance(node, Text) else ""
    return text[:chars] if chars > 0 else text[chars:]


def _is_small(image: Element) -> bool:
    width = image.attr("width") or ""
    is_icon = "icon" in f"{image.attr('class')} {image.attr('src')}"[:200]
    return is_icon or (width.isdecimal() and len(width) < 3 and int(width) <= MAX_ICON_PIXELS)


def _stands_alone(cell: Element, name: str) -> bool:
    """Whether the cell has no words but the icon's own."""
    return (
        len(cell) < 2 * MAX_NAME
        and not longer_than(cell, 2 * MAX_NAME)
        and all(
            not node.data.strip() or one_line(node.data) == name or _is_drawn(node)
            for node in cell.descendants
            if isinstance(node, Text)
        )
    )


def _is_drawn(node: Node) -> bool:
    return isinstance(node.parent, Element) and bool(node.parent.closest("svg, [class*=material-]"))


def _describes(picture: Element, name: str) -> bool:
    """Whether it tells what a picture shows to someone who wants its facts."""
    figures = len(_NUMBER.findall(name)) > 1 or _MEASURE.search(name)
    is_figure = _FIGURE.search(name) and len(name.encode()) > MAX_NAME / 2
    has_facts = (figures and len(name.encode()) > MAX_NAME) or len(name) > LONG_DESCRIPTION
    # A shop's gallery has long names with numbers in them too.
    in_text = has_facts and picture.closest("article, main") and not picture.closest(_GALLERIES)
    if not (is_figure or in_text or (has_facts and picture.closest("figure, p"))):
        return False
    if picture.closest("button, summary, h1, h2, h3, h4, pre"):
        return False
    link = picture.closest("a[href]")
    if link and not _IMAGE_FILE.search(link.attr("href") or ""):
        return False  # Another page's thumbnail.
    figure = picture.closest("figure")
    caption = figure.select_one(":scope > figcaption") if figure else None
    return not caption or name[:MAX_NAME] not in one_line(caption.text)


def _is_all_of_a_cell(spoken: Element) -> bool:
    """A style draws the icon, and this names it."""
    cell = spoken.closest("td, [role=cell], [role=gridcell]")
    if not cell or not spoken.parent or longer_than(cell, MAX_NAME) or spoken.closest("a, button"):
        return False
    return cell != spoken and cell.text.strip() == spoken.text.strip()
