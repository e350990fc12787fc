"""Icons and images, as the words that they stand for. Decoration stands for none."""

import re
from itertools import islice

from turbohtml import Document, Element, Node, Text

from mcpsurfr.extract.html import tags
from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.extract.html.hidden import is_hidden
from mcpsurfr.extract.html.marks import MAX_NAMING_CHARS, drawn_mark, named_mark
from mcpsurfr.extract.html.measure import elements_in, longer_than, neighbours
from mcpsurfr.text import one_line

FOR_SCREEN_READERS = re.compile(
    r" (?:sr-only|visually-?hidden|screen-reader-(?:text|only)|show-for-sr|element-invisible) "
)
# These fonts draw an icon in place of its name.
LIGATURES = re.compile(r" material-(?:icons|symbols)[\w-]* ")
# A longer name describes a picture, and is marked as that.
MAX_NAME = 40
MAX_DESCRIPTION = 1_000
MAX_ICON_PIXELS = 32
# How many elements may be wrapped around an icon alone.
MAX_WRAPPERS = 4

_Sides = tuple[Node | None, Node | None]

_PICTURES = (
    "img, svg, [role=img], ion-icon, iconify-icon, i:empty, span:empty, em:empty, td > div:empty"
)
_GALLERIES = "li, [class*=gallery i], [class*=carousel i], [class*=slide i], [class*=product i]"
_MARKED_CELL = re.compile(r" (?:yes|no|tick|check|cross) ")
_CELLS = "td, th, [role=cell], [role=gridcell]"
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
_MEASURE = re.compile(r"\d ?(?:%|°|percent)|[$€£¥]\d|\d (?:[kMGTcm]?[mgWB]|[mb]illion)\b")
_TREND = re.compile(
    r"\b(?:peak(?:s|ed|ing) (?:at|in)|(?:ros|ris|f[ae]ll|climb|dropp?|gr[oe]w|(?:in|de)creas)\w* "
    r"(?:from|to|by|steadily|sharply)|doubled|tripled|halved)\b"
)


def write_pictures(document: Document, classes: Classes, styled_away: list[Element]) -> None:
    """Also removes the words that no one sees: those for screen readers, and icon fonts' own."""
    for_readers, ligatures = classes.matching(FOR_SCREEN_READERS), classes.matching(LIGATURES)
    unseen = {*styled_away, *for_readers}
    spoken_names = _spoken_names([*styled_away, *for_readers])
    described: set[str] = set()
    for picture in (*document.select(_PICTURES), *ligatures):
        if picture in unseen or not _may_speak(picture) or not picture.parent:
            continue
        spoken = spoken_names.get(picture)
        name = one_line(spoken.text) if spoken else _name(picture)
        mark = _mark(picture)
        if not (name or mark) or is_hidden(picture):
            continue
        holder = _outermost(picture, spoken)
        if text := _as_icon(picture, holder, _beside(holder, spoken), name, mark):
            if spoken:
                spoken.extract()
            _write_in_line(picture, holder, text)
        elif name not in described and _describes(picture, name) and not _has_caption(holder, name):
            described.add(name)
            description = Element(tags.PICTURE)
            description.text = f"[image: {name[:MAX_DESCRIPTION]}]"
            picture.insert_after(description)
    for cell in classes.matching(_MARKED_CELL):
        if cell.tag == "td" and not len(cell):
            cell.text = named_mark(cell)
    for spoken in (*styled_away, *for_readers):
        if _is_all_of_a_cell(spoken):
            spoken.replace_with(Text(spoken.text))
    for element in (*for_readers, *ligatures):
        element.extract()


def _write_in_line(picture: Element, holder: Element, text: str) -> None:
    """Its wrappers stay, since one of them may be a link, or hide it."""
    wrapper = picture
    while wrapper != holder and isinstance(wrapper.parent, Element):
        wrapper = wrapper.parent
        if wrapper.tag in ("div", "button"):
            wrapper.tag = "span"
    picture.replace_with(Text(text))


def _may_speak(picture: Element) -> bool:
    """Most of a page's pictures decorate a link or a button, and this passes them over quickly."""
    control = picture.closest("a, button")
    if not control:
        return True
    if picture.tag == "img" and len(picture.attr("alt") or "") > MAX_NAME / 2:
        return True
    before = control.previous_sibling
    follows_words = isinstance(before, Text) and not before.data.isspace()
    return follows_words or bool(control.closest(_CELLS))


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


def _spoken_names(unseen: list[Element]) -> dict[Node, Element]:
    """For whatever stands beside a few unseen words, those words. The words after it come first."""
    names: dict[Node, Element] = {}
    for words in unseen:
        if not longer_than(words, MAX_NAME):
            before, after = neighbours(words)
            if before is not None:
                names[before] = words
            if after is not None:
                names.setdefault(after, words)
    return names


def _mark(picture: Element) -> str:
    mark = named_mark(picture)
    if not mark and picture.tag == "svg" and picture.closest(_CELLS):
        return drawn_mark(picture)
    return mark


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
    is_titled = picture.tag == "svg" and name == _name(picture) and not picture.attr("aria-label")
    repeats = words_before.lower().endswith(name.lower()) or words_after.lower().startswith(
        name.lower()
    )
    if repeats or (is_titled and picture.attr("aria-hidden") == "true"):
        name = ""
    in_sentence = isinstance(before, Text) and isinstance(after, Text)
    # An icon that touches the end of a label, such as an arrow, adorns it.
    is_set_off = isinstance(before, Text) and before.data.endswith((" ", ":", "："))
    ends_sentence = is_set_off and after is None and not (is_control or is_titled)
    if holder.tag != "div" and (in_sentence or (ends_sentence and "icon" not in name.lower())):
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
    is_icon = "icon" in f"{image.attr('class')} {image.attr('src')}"[:MAX_NAMING_CHARS]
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
    if len(name.encode()) <= MAX_NAME / 2:
        return False
    file_name = (picture.attr("src") or "")[-MAX_NAMING_CHARS:].rpartition("/")[2]
    if not (_FIGURE.search(name) or _FIGURE.search(file_name)):
        # A shop's gallery has names with numbers in them too.
        has_facts = _MEASURE.search(name) or _TREND.search(name) or len(_NUMBER.findall(name)) > 2
        if not has_facts or picture.closest(_GALLERIES):
            return False
    if picture.closest("button, summary, h1, h2, h3, h4, pre"):
        return False
    link = picture.closest("a[href]")
    # Any other link makes it another page's thumbnail.
    return not link or bool(_IMAGE_FILE.search(link.attr("href") or ""))


def _has_caption(holder: Element, name: str) -> bool:
    """Whether the words beside it say the same."""
    opening = name[:MAX_NAME]
    return any(opening in one_line(_start(node, MAX_DESCRIPTION)) for node in neighbours(holder))


def _is_all_of_a_cell(spoken: Element) -> bool:
    """A style draws the icon, and this names it."""
    cell = spoken.closest("td, [role=cell], [role=gridcell]")
    if not cell or not spoken.parent or longer_than(cell, MAX_NAME) or spoken.closest("a, button"):
        return False
    return cell != spoken and cell.text.strip() == spoken.text.strip()
