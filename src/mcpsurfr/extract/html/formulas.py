"""Formulas, which pages write two or three times over, as text."""

import re
import unicodedata

from turbohtml import Document, Element, Node, Text

from mcpsurfr.extract.html.measure import elements_in, neighbours
from mcpsurfr.text import visible

_FORMULAS = (
    'math:not(math math), script[type^="math/tex"], img[alt], mjx-container, .katex,'
    "li > input[type=checkbox][disabled]"
)
_FORMULA_WRAPPERS = ".katex, .mwe-math-element, mjx-container"
_MATHJAX_2 = ".MathJax:not(mjx-container), .MathJax_SVG, .MathJax_CHTML"
_MATHJAX_2_DISPLAY = ".MathJax_Display, .MathJax_SVG_Display, .MJXc-display"
_FORMULA_IMAGE = (
    ".tex, .latex, .math, .equation, .formula, .math > *, [class*=ql-img], [class*=mwe-math],"
    "[src*=latex i], [src*=mathtex], [src*=mimetex], [src*='/equation?'], [src*='cht=tx']"
)
_TEX = re.compile(
    r"(?<![\w:\\])\\[a-zA-Z]{2}|\\(?:frac|sqrt|cdot|times|pi)\b|[_^]\{|\w\^\w|^\$[^$]+\$$"
)
_DELIMITERS = re.compile(r"^\\[(\[]|\\[)\]]$")
_GLYPH = re.compile(r"(?:^|\bmjx-c)([0-9A-F]{2,5})\b")
_ONLY_FOR_LAYOUT = ("script", "frac", "dbox", "dtable", "row", "g")
_MATHML = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "munderover": "{}_{}^{}",
    "mfrac": "({}/{})",
    "mroot": "{}^(1/{})",
}


def write_formulas(document: Document) -> None:
    """Each formula once, as TeX where the page has it; and the few images that stand for text."""
    for element in document.select(_FORMULAS):
        if not (text := _written(element)):
            continue
        target = element.closest(_FORMULA_WRAPPERS) or element
        if element.tag == "math" and (drawn := element.closest(_MATHJAX_2)):
            target = drawn.closest(_MATHJAX_2_DISPLAY) or drawn
            source = neighbours(target)[1]
            if isinstance(source, Element) and source.matches('script[type^="math/tex"]'):
                text = ""
        if target.parent:
            target.replace_with(Text(text))


def _written(element: Element) -> str:
    if element.tag == "input":
        return "[ ] " if element.attr("checked") is None else "[x] "
    if element.tag == "img":
        alt = (element.attr("alt") or "").strip()
        if element.matches(".emoji, .wp-smiley"):
            return alt
        is_formula = alt and (_TEX.search(alt) or element.matches(_FORMULA_IMAGE))
        tex = _DELIMITERS.sub("", alt.strip("$ ")) if is_formula else ""
    elif element.tag == "script":
        tex = element.text
    elif element.tag == "math":
        source = element.select_one('annotation[encoding*="tex" i]')
        stated = source.text if source else element.attr("alttext") or element.attr("data-latex")
        tex = (stated or "").strip() or _linear(element)
    elif element.select_one(f"math, {_FORMULA_WRAPPERS}"):
        return ""  # Its MathML has its own turn.
    elif element.tag == "mjx-container":
        source = element.select_one("[data-latex]")
        tex = (source and source.attr("data-latex")) or _linear(element)
        tex = tex or element.attr("aria-label") or ""
    else:
        tex = _katex(element)
    tex = tex.strip()
    if tex.startswith("{\\displaystyle") and tex.endswith("}"):
        tex = tex.removeprefix("{\\displaystyle")[:-1].strip()
    return f"${tex}$" if tex else ""


def _linear(math: Element) -> str:
    """MathML, or MathJax's drawing of it, on one line. Bare text would turn x squared into x2."""
    written: dict[Node, list[str]] = {}
    for element in reversed(list(math.iter_elements(include_self=True))):
        parts = [part for child in elements_in(element) for part in written.pop(child)]
        name = element.attr("data-mml-node") or element.tag.removeprefix("mjx-")
        is_drawn = name != element.tag
        if name.startswith("annotation") or name in ("defs", "title", "surd"):
            parts = []
        elif not parts:
            text = _glyph(element) or element.text.strip()
            parts = [text] if text or (name.startswith("m") and not is_drawn) else []
        elif name not in _ONLY_FOR_LAYOUT:
            if is_drawn and name == "msubsup":
                parts[1:] = parts[:0:-1]  # The upper script is drawn first.
            parts = [_joined(name, parts)]
        written[element] = parts
    return "".join(written[math])


def _joined(name: str, parts: list[str]) -> str:
    form = _MATHML.get(name, "")
    if form.count("{}") == len(parts):
        return form.format(*map(_bracketed, parts))
    if name == "msqrt":
        return f"√({''.join(part for part in parts if part != '√')})"
    return {"mtable": "; ", "mtr": ", "}.get(name, "").join(parts)


def _bracketed(part: str) -> str:
    return part if len(part) == 1 or part.isdigit() else f"({part})"


def _glyph(element: Element) -> str:
    """MathJax names each glyph that it draws by its code point."""
    name = element.attr("class") if element.tag == "mjx-c" else element.attr("data-c")
    found = _GLYPH.search(name or "")
    return unicodedata.normalize("NFKC", chr(int(found[1], 16))) if found else ""


def _katex(formula: Element) -> str:
    """KaTeX's drawing alone, which stacks the parts of a fraction or of scripts bottom first."""
    written: dict[Node, list[str]] = {}
    for element in reversed(list(formula.iter_elements(include_self=True))):
        parts = [part for child in elements_in(element) for part in written.pop(child)]
        if not parts:
            parts = [text] if (text := visible(element.text).strip()) else []
        elif element.has_class("mfrac") and len(parts) == 2:
            parts = [_joined("mfrac", parts[::-1])]
        elif element.has_class("msupsub"):
            marks = "_^" if element.select_one(":scope > .vlist-t2") else "^"
            parts = ["".join(m + _bracketed(p) for m, p in zip(marks, parts, strict=False))]
        elif element.has_class("sqrt"):
            parts = [_joined("msqrt", parts)]
        elif not (element.attr("class") or "").startswith("vlist"):
            parts = ["".join(parts)]
        written[element] = parts
    return "".join(written[formula])
