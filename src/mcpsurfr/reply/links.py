"""Puts a block's links back into a part of its text."""

import re

from mcpsurfr.page import Block
from mcpsurfr.rank.spans import Span

# A label may hold one level of brackets. An address has its own brackets escaped.
_LINK = re.compile(
    r"\[((?:[^\[\]\\]|\\.|\[[^\[\]]{0,200}\]){1,500}+)\]\(((?:https?|mailto):[^\s()]++)\)"
)


def with_links(block: Block, span: Span) -> str:
    text = block.text
    if not block.linked or span.size == len(text):
        return block.linked or text[span.start : span.end]
    parts: list[str] = []
    position, markup = span.start, 0
    for link in _LINK.finditer(block.linked):
        label, start = link[1], link.start() - markup
        markup += len(link[0]) - len(label)
        if position <= start <= span.end - len(label) and text.startswith(label, start):
            parts += text[position:start], link[0]
            position = start + len(label)
    return "".join([*parts, text[position : span.end]])
