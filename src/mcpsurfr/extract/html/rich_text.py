"""Text as content systems store it, as HTML: a string of some markup, or a tree of nodes."""

import re
from html import escape
from typing import Any

# No document's tree is deeper, and Python's stack holds this many levels easily.
MAX_DEPTH = 60

BODY_KEYS = re.compile(
    r"(?:article|post|story|page|main|full|raw|rich)?_?"
    r"(?:body|content|text|html|markdown|blocks|paragraphs|sections)_?(?:html|text|raw|markdown|blocks)?",
    re.IGNORECASE,
)
_INNER_KEYS = re.compile(r"children|value|rendered|json|root|data|items|code|document|model")
_TYPE_KEYS = ("tag", "listItem", "style", "nodeType", "type", "_type", "__typename")
# By the letters of a node's type.
_TAGS = {
    "p": "p normal paragraph block",
    "h2": "h1 h2 heading header subheading heading1 heading2 headingtwo",
    "h3": "h3 h4 heading3 heading4 headingthree",
    "ul": "ul list unorderedlist bulletlist bulletedlist",
    "ol": "ol orderedlist numberedlist",
    "li": "li listitem bullet number",
    "blockquote": "blockquote quote",
    "pre": "pre code codeblock",
    "table": "table",
    "tr": "tr tablerow",
    "td": "td tablecell",
    "th": "th tableheader tableheadercell",
}
_TAG_OF = {name: tag for tag, names in _TAGS.items() for name in names.split()}
_MARKUP = re.compile(r"</(?:p|div|h\d|li|a|b|i|em|strong|span|td|pre|code)>|<br ?/?>|<p>")
_TAG = re.compile(r"<[^<>]*>")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) (.*)")
_MARKDOWN_ITEM = re.compile(r"(?:[-*+]|(\d{1,3})\.) (.*)")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)\)")
# Data, a script or an encoded file, under a name that text might have.
_NOT_TEXT = re.compile(r'\s*(?:\{|\[[\[{"]|function\b|/\*|"use |\$\w{1,6}$)|[!-~]{200}')


def text_size(html: str) -> int:
    return len(_TAG.sub("", html))


def as_html(value: object, depth: int = 0, *, inline: bool = False) -> str:
    if depth > MAX_DEPTH:
        return ""
    if isinstance(value, str):
        if _MARKUP.search(value):
            return value if inline else f"<div>{value}</div>"
        if inline:
            return escape(value)
        return "" if _NOT_TEXT.match(value) else _from_markdown(value)
    if isinstance(value, list):
        return "".join(as_html(each, depth + 1, inline=inline) for each in value)
    return _node(value, depth, inline) if isinstance(value, dict) else ""


def _node(node: dict[str, Any], depth: int, inline: bool) -> str:
    names = (node.get(key) for key in _TYPE_KEYS)
    kinds = (re.sub(r"[\W_]", "", name).lower() for name in names if isinstance(name, str))
    tag = next((_TAG_OF[kind] for kind in kinds if kind in _TAG_OF), "")
    inside = [v for k, v in node.items() if BODY_KEYS.fullmatch(k) or _INNER_KEYS.fullmatch(k)]
    if tag in ("ul", "ol") and isinstance(items := node.get("items"), list):
        inside = [[{"tag": "li", "text": item} for item in items]]
    # A node may have the same text in several forms.
    forms = [as_html(each, depth + 1, inline=inline or bool(tag)) for each in inside]
    html = max(forms, key=len, default="")
    if html and tag:
        return f"<{tag}>{html}</{tag}>"
    heading = node.get("heading") or node.get("title")
    if html and not inline and isinstance(heading, str):
        return f"<h2>{escape(heading)}</h2>{html}"
    return html


def _from_markdown(text: str) -> str:
    """Its blocks and links, which is also right for plain text."""
    parts = []
    for number, piece in enumerate(f"\n{text}".split("\n```")):
        if number % 2:
            code = piece.partition("\n")[2]
            parts.append(f"<pre>{escape(code)}</pre>")
            continue
        for paragraph in piece.split("\n\n"):
            lines = _MARKDOWN_LINK.sub(r'<a href="\2">\1</a>', escape(paragraph)).split("\n")
            parts.append(f"<div>{''.join(map(_from_line, filter(None, lines)))}</div>")
    return "".join(parts)


def _from_line(line: str) -> str:
    if heading := _MARKDOWN_HEADING.match(line):
        return f"<h{len(heading[1])}>{heading[2]}</h{len(heading[1])}>"
    if item := _MARKDOWN_ITEM.match(line):
        return f'<ol start="{item[1]}"><li>{item[2]}</ol>' if item[1] else f"<li>{item[2]}</li>"
    return f"{line}<br>"
