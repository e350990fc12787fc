"""A code block's lines and language, without what highlighters put around them."""

import re
from itertools import islice

from turbohtml import Document, Element, Node, Text

from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.text import visible

_TRIMMINGS = (
    ".linenos",
    ".lineno",
    ".linenodiv",
    ".line-numbers-rows",
    ".hljs-ln-numbers",
    ".blob-num",
    "td.gutter",
    ".rouge-gutter",
    ".CodeMirror-gutters",
    ".CodeMirror-linenumber",
    ".cm-gutters",
    ".crayon-nums",
    ".lnt",
    ".react-syntax-highlighter-line-number",
    "pre .ln",
    "pre .line-number:not(code, pre)",
    "pre .gutter",
    "pre .linenumber",
    "pre button",
    ".copybtn",
    ".copy-button",
    ".copy-code-button",
    ".code-copy",
    ".line-numbers-wrapper",
    "pre + .line-numbers",
    "button.copy + .lang",
    ".code-toolbar > .toolbar",
)
# Highlighters that build code from a row or a box for each line.
_LISTINGS = (
    "table.highlight:has(.blob-code)",
    ".syntaxhighlighter td.code",
    ".CodeMirror-code",
    ".cm-content",
    ".crayon-pre",
)
_LINE_TAGS = frozenset(("div", "p", "li", "tr", "pre"))
_LINE_CLASSES = ("line", "code-line", "token-line")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode )([\w+#-]{1,24})"
)
_NO_LANGUAGE = frozenset(("default", "none", "plain", "plaintext", "text", "auto", "undefined"))


def mark_code(document: Document, classes: Classes) -> None:
    if document.select_one("pre, code, table, .CodeMirror, .cm-content") is None:
        return
    if trimmings := classes.possible(_TRIMMINGS):
        document.remove(trimmings)
    has_code: dict[Element, bool] = {}  # By row.
    for gutter in document.select("td:first-child pre"):
        if (row := gutter.closest("tr")) and row not in has_code:
            has_code[row] = bool(row.select_one("td + td pre"))
        if row and has_code[row] and _counts_up(gutter.text.split()):
            gutter.extract()
    if listings := classes.possible(_LISTINGS):
        for listing in document.select(listings):
            listing.tag = "pre"


def _counts_up(texts: list[str]) -> bool:
    numbers = [int(text) for text in map(str.strip, texts) if text.isdecimal() and len(text) < 8]
    return (
        len(texts) > 1 and numbers != [] and numbers == [numbers[0] + n for n in range(len(texts))]
    )


def _remove_line_numbers(block: Element) -> None:
    """Unnamed ones: like elements that count up, set off from the code by style and not a space."""
    first = next((n for n in block.descendants if isinstance(n, Text) and n.data.strip()), None)
    number = first.parent if first else None
    if not isinstance(number, Element) or not (following := number.next_sibling):
        return
    if isinstance(following, Text) and not following.data[:1].isalnum():
        return
    look = number.attr("class"), number.attr("style")
    like = [
        e for e in block.iter_elements(number.tag) if (e.attr("class"), e.attr("style")) == look
    ]
    if len(like) >= block.text.strip().count("\n") and _counts_up([e.text for e in like]):
        for element in like:
            element.extract()


def code_text(block: Element) -> str:
    if block.text.lstrip()[:1].isdecimal():
        _remove_line_numbers(block)
    has_lines = block.select_one("br, div, p, li, tr, pre, .line, .code-line, .token-line")
    text = visible(_by_lines(block) if has_lines else block.text).replace("\xa0", " ")
    return "\n".join(map(str.rstrip, text.split("\n"))).strip("\n")


def _by_lines(block: Element) -> str:
    """An element that is a line ends with a line end, whether or not the page spells one out."""
    parts = ["\n"]
    implied = False
    # A number stands for the end of a line element, and says how many parts came before it.
    stack: list[Node | int] = [block]
    while stack:
        node = stack.pop()
        if isinstance(node, int):
            if node == len(parts) or not parts[-1].endswith("\n"):
                parts.append("\n")
                implied = True
        elif isinstance(node, Text):
            if data := node.data.removeprefix("\n") if implied else node.data:
                parts.append(data)
            implied = False
        elif isinstance(node, Element):
            if node.tag == "br":
                stack.append(Text("\n"))
            elif node.tag in _LINE_TAGS or any(map(node.has_class, _LINE_CLASSES)):
                if not parts[-1].endswith("\n"):
                    parts.append("\n")
                implied = False
                stack.append(len(parts))
            children = reversed(node.children)
            if node.tag in ("table", "tbody", "tr", "ol", "ul"):
                stack += (child for child in children if isinstance(child, Element))
            else:
                stack += children
    return "".join(parts)


def code_language(block: Element) -> str:
    for element in (block.select_one("code"), block, *islice(block.ancestors, 5)):
        if isinstance(element, Element):
            stated = element.attr("data-language") or element.attr("data-lang")
            if element is block:
                stated = stated or element.attr("lang")
            names = f"lang-{stated}" if stated else element.attr("class") or ""
            if not (stated or element is block or element.tag == "code"):
                # On a wrapper, this is the language of the prose.
                names = names.replace("lang-", "")
            if element.tag not in ("html", "body") and (found := _LANGUAGE.search(names)):
                return "" if found[1].lower() in _NO_LANGUAGE else found[1].lower()
    return ""
