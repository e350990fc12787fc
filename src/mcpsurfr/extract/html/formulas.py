"""Formulas, which pages write two or three times over, as text."""

from turbohtml import Document, Element, Node, Text

_FORMULAS = (
    'math:not(math math), script[type^="math/tex"], img[alt].tex, img[alt].latex,'
    "img[alt].math, img[alt].emoji,"
    "img[alt].wp-smiley, .math > img[alt], li > input[type=checkbox][disabled]"
)
_FORMULA_WRAPPERS = ".katex, .mwe-math-element, mjx-container"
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
        if element.tag == "input":
            text = "[ ] " if element.attr("checked") is None else "[x] "
        elif element.tag == "img":
            text = element.attr("alt") or ""
            if not element.matches(".emoji, .wp-smiley"):
                text = f"${text.strip('$ ')}$"
        elif element.tag == "script":
            text = f"${element.text.strip()}$"
        elif element.closest(".MathJax"):
            continue
        else:
            source = element.select_one('annotation[encoding*="tex" i]')
            tex = (source.text if source else element.attr("alttext") or "").strip()
            if tex.startswith("{\\displaystyle") and tex.endswith("}"):
                tex = tex.removeprefix("{\\displaystyle")[:-1].strip()
            text = f"${tex or _linear(element)}$"
        target = element.closest(_FORMULA_WRAPPERS) or element
        if target.parent:
            target.replace_with(Text(text))


def _linear(math: Element) -> str:
    """MathML on one line. Its bare text would turn x squared into x2."""
    written: dict[Node, str] = {}
    for element in reversed(list(math.iter_elements(include_self=True))):
        parts = [written.pop(child) for child in element if isinstance(child, Element)]
        form = _MATHML.get(element.tag, "")
        if element.tag.startswith("annotation"):
            text = ""
        elif not parts:
            text = element.text.strip()
        elif form.count("{}") == len(parts):
            text = form.format(*(p if len(p) == 1 or p.isdigit() else f"({p})" for p in parts))
        elif element.tag == "msqrt":
            text = f"√({''.join(parts)})"
        else:
            text = {"mtable": "; ", "mtr": ", "}.get(element.tag, "").join(parts)
        written[element] = text
    return written[math]
