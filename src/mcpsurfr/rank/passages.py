"""Splits a page into passages along its structure."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from mcpsurfr.page import Block, Page
from mcpsurfr.results import Hit

# In UTF-8 bytes, which follow tokens across scripts far better than characters do. Larger passages
# give the models more to judge by; smaller ones let more of them into a reply.
PASSAGE_BYTES = 360
# Code up to this size stays whole so that it can be pasted, at the cost of other passages.
_WHOLE_CODE_BYTES = 900
# Added to a table row's size, since each is a fact of its own: fewer to a passage lets the models
# single one out, and makes more passages.
_ROW_BYTES = 140
# A sentence or a line of text past this many characters is cut at a space.
_LONGEST_SENTENCE = 450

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


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    page: Page = field(repr=False)
    spans: tuple[Span, ...]
    headings: tuple[str, ...]  # Outermost first.
    snippet: bool = False

    @property
    def first(self) -> Block:
        return self.page.blocks[self.spans[0].block]

    @property
    def context(self) -> str:
        """The title and the nearest headings: what the passage is about, which it may not say."""
        headings = [heading for heading in self.headings[-2:] if heading not in self.page.title]
        return ". ".join(filter(None, [self.page.title[:100], *(h[:100] for h in headings)]))

    @property
    def text(self) -> str:
        parts = (text_of(self.page, span).strip() for span in self.spans)
        return " ".join([self.first.header, *parts]).strip()

    @property
    def framed(self) -> str:
        """As a model reads it."""
        return f"{self.context}. {self.text}"


def snippet_of(hit: Hit) -> Passage:
    text = hit.snippet[:_LONGEST_SENTENCE]
    page = Page(hit.url, hit.title, (Block("prose", hit.snippet),), hit.date)
    return Passage(page, (Span(0, 0, len(text)),), (), snippet=True)


def text_of(page: Page, span: Span) -> str:
    return page.blocks[span.block].text[span.start : span.end]


def size_of(page: Page, span: Span) -> int:
    return len(text_of(page, span).encode())


def split(page: Page) -> list[Passage]:
    """Every block's text is in exactly one passage, or is a heading over one."""
    passages: list[Passage] = []
    trail: list[tuple[int, str]] = []
    section: list[Span] = []

    def close_section() -> None:
        headings = tuple(text for _, text in trail)
        passages.extend(Passage(page, spans, headings) for spans in _group(page, section))
        section.clear()

    for number, block in enumerate(page.blocks):
        if not block.text.strip():
            continue
        if _heads_something(page, number):
            close_section()
            trail = [entry for entry in trail if entry[0] < block.level]
            trail.append((block.level, " ".join(block.text.lstrip("#").split())))
            continue
        if section and page.blocks[section[-1].block].page != block.page:
            close_section()
        whole = Span(number, 0, len(block.text))
        limit = _WHOLE_CODE_BYTES if block.kind == "code" else PASSAGE_BYTES
        section.extend(smallest_parts(page, whole) if size_of(page, whole) > limit else [whole])
    close_section()
    return passages


def smallest_parts(page: Page, span: Span) -> list[Span]:
    """Sentences of prose and lines of code. A table row has no parts."""
    block = page.blocks[span.block]
    if block.kind == "row":
        return [span]
    if block.kind in ("code", "verbatim"):
        ends = [found.end() for found in _LINE_END.finditer(block.text, span.start, span.end)]
        lines = [Span(span.block, *pair) for pair in pairwise([span.start, *ends, span.end])]
        return [
            part
            for line in lines
            if line.start < line.end
            for part in (
                _sentences(block.text, line)
                if block.kind == "verbatim" and line.end - line.start > _LONGEST_SENTENCE
                else [line]
            )
        ]
    return list(_sentences(block.text, span))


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
            if end - start > _LONGEST_SENTENCE:
                pause = _LAST_PAUSE.match(text, start, start + _LONGEST_SENTENCE)
                cut = pause.end() if pause else start + _LONGEST_SENTENCE
            yield Span(span.block, start, cut)
            start = cut


def _heads_something(page: Page, number: int) -> bool:
    """A heading with nothing under it, as in a list of cards, is text like any other."""
    level = page.blocks[number].level
    following = page.blocks[number + 1 : number + 2]
    return bool(level and following) and not 0 < following[0].level <= level


def _group(page: Page, spans: list[Span]) -> Iterator[tuple[Span, ...]]:
    """Passages of even size, so that a section does not end in a scrap."""
    sizes = [size_of(page, s) + _ROW_BYTES * (page.blocks[s.block].kind == "row") for s in spans]
    left = sum(sizes)
    start = filled = 0
    for index, size in enumerate(sizes):
        target = left / math.ceil(left / PASSAGE_BYTES)
        if filled and filled + size / 2 > target:
            # What ends in a colon announces the next thing, and is no use without it.
            announces = text_of(page, spans[index - 1]).rstrip().endswith((":", "："))
            if not announces or filled > 2 * PASSAGE_BYTES:
                yield tuple(spans[start:index])
                start, left, filled = index, left - filled, 0
        filled += size
    if spans:
        yield tuple(spans[start:])
