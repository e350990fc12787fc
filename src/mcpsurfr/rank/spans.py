"""Parts of a block's text: its sentences, or its lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mcpsurfr.page import Page

# A sentence or a line past this many characters is cut at a pause, so that a model reads all of it.
_LONGEST_PART = 400

_SENTENCE_END = re.compile(
    r"""[。！？](?:[」』）”"]{1,3}+(?!と|って)|(?![。！？」』）”"]))\s*+
      | [.!?…؟।॥။።]["'”’»)\]]{0,3}+\s++(?![a-zа-яà-ÿ])
      | (?<=[\u0e00-\u0e7f])\ (?=[\u0e00-\u0e7f]{20})
      | \n\s*""",
    re.VERBOSE,
)
# An initial, a title, or the number of a list item.
_NOT_AN_END = re.compile(
    r"(?:\b(?:[^\W\d]|Mrs?|Ms|Dr|St|Jr|Sr|Prof|Gov|Sen|Rep|Gen|Lt|Inc|Co|No|Nr|Fig|vs|ca|bzw"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|(?:^|\n)\s*\d+)\.\Z"
)
_LINE_END = re.compile(r"\n")
_LAST_PAUSE = re.compile(r".{150,}[,;、，；]\s*|.{150,}\s", re.DOTALL)


class Span(NamedTuple):
    """Part of a block's text."""

    block: int
    start: int
    end: int

    @property
    def size(self) -> int:
        """In characters."""
        return self.end - self.start


def whole(page: Page, block: int) -> Span:
    return Span(block, 0, len(page.blocks[block].text))


def text_of(page: Page, span: Span) -> str:
    return page.blocks[span.block].text[span.start : span.end]


def size_of(page: Page, span: Span) -> int:
    """In UTF-8 bytes, which follow tokens across scripts far better than characters do."""
    return len(text_of(page, span).encode())


def joined(spans: list[Span]) -> list[Span]:
    """In page order, with those that touch or overlap as one."""
    runs: list[Span] = []
    for span in sorted(spans):
        if runs and span.block == runs[-1].block and span.start <= runs[-1].end:
            runs[-1] = Span(span.block, runs[-1].start, max(span.end, runs[-1].end))
        else:
            runs.append(span)
    return runs


def smallest_parts(page: Page, span: Span) -> list[Span]:
    """Sentences of prose and lines of code. Only a line or a row that is very long has parts."""
    block = page.blocks[span.block]
    if block.kind == "row" and span.size <= 3 * _LONGEST_PART:
        return [span]
    if block.kind not in ("code", "verbatim"):
        return list(_sentences(block.text, span))
    ends = [found.end() for found in _LINE_END.finditer(block.text, span.start, span.end)]
    parts: list[Span] = []
    for start, end in pairwise([span.start, *ends, span.end]):
        if end - start > _LONGEST_PART:
            parts += _sentences(block.text, Span(span.block, start, end))
        elif start < end:
            parts.append(Span(span.block, start, end))
    return parts


def _sentences(text: str, span: Span) -> Iterator[Span]:
    start = span.start
    ends = (
        found.end()
        for found in _SENTENCE_END.finditer(text, span.start, span.end)
        if "\n" in found[0]
        or not _NOT_AN_END.search(text, max(0, found.start() - 6), found.start() + 1)
    )
    for end in [*ends, span.end]:
        while start < end:
            cut = end
            if end - start > _LONGEST_PART:
                pause = _LAST_PAUSE.match(text, start, start + _LONGEST_PART)
                cut = pause.end() if pause else start + _LONGEST_PART
            yield Span(span.block, start, cut)
            start = cut
