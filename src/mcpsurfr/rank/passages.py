"""Splits a page into passages along its structure."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from mcpsurfr.page import Page
from mcpsurfr.rank.spans import Span, joined, size_of, smallest_parts, text_of, whole
from mcpsurfr.structure import Section

# Larger passages give the models more to judge by; smaller ones let more of them into a reply.
PASSAGE_BYTES = 360
# Code up to this size stays whole so that it can be pasted, at the cost of other passages.
_WHOLE_CODE_BYTES = 900
# Added to a table row's size, since each is a fact of its own: fewer to a passage lets the models
# single one out, and makes more passages.
_ROW_BYTES = 140
_BLANK_LINES = re.compile(r"\n\n++")


class Passage(NamedTuple):
    spans: tuple[Span, ...]
    section: int | None  # The number of the innermost one that holds it.


def split(page: Page, sections: Sequence[Section]) -> list[Passage]:
    """Every block's text is in exactly one passage, or names a section that has some."""
    holders = innermost(sections, len(page.blocks))

    def place(number: int) -> tuple[object, ...]:
        block = page.blocks[number]
        return holders[number], block.page, block.main

    def is_text(number: int) -> bool:
        holder = holders[number]
        # A heading with nothing under it, as in a list of cards, is text like any other.
        names = holder is not None and number < sections[holder].body < sections[holder].end
        return not names and bool(page.blocks[number].text.strip())

    passages: list[Passage] = []
    for _, run in groupby(filter(is_text, range(len(page.blocks))), place):
        numbers = list(run)
        holder = holders[numbers[0]]
        if holder is not None and sections[holder].body == sections[holder].end:
            holder = sections[holder].parent
        parts = [part for number in numbers for part in _parts(page, number)]
        passages += (Passage(tuple(joined(spans)), holder) for spans in _grouped(page, parts))
    return passages


def innermost(sections: Sequence[Section], blocks: int) -> list[int | None]:
    """For each block, the number of the innermost section that holds it."""
    holders: list[int | None] = [None] * blocks
    for number, section in enumerate(sections):
        holders[section.start : section.end] = [number] * (section.end - section.start)
    return holders


def announces(text: str) -> bool:
    """What ends in a colon is no use without what follows it."""
    return text.rstrip().endswith((":", "："))


def _parts(page: Page, number: int) -> list[Span]:
    span = whole(page, number)
    limit = _WHOLE_CODE_BYTES if page.blocks[number].kind == "code" else PASSAGE_BYTES
    if size_of(page, span) <= limit:
        return [span]
    if page.blocks[number].kind != "code":
        return smallest_parts(page, span)
    # Long code is cut at blank lines where it can be, so that a function stays in one piece.
    ends = [found.end() for found in _BLANK_LINES.finditer(page.blocks[number].text)]
    paragraphs = (Span(number, *pair) for pair in pairwise([0, *ends, span.end]))
    return [
        part
        for each in paragraphs
        if each.size
        for part in (smallest_parts(page, each) if size_of(page, each) > limit else [each])
    ]


def _grouped(page: Page, spans: list[Span]) -> Iterator[list[Span]]:
    """Passages of even size, so that a section does not end in a scrap."""
    sizes = [size_of(page, s) + _ROW_BYTES * (page.blocks[s.block].kind == "row") for s in spans]
    left = sum(sizes)
    start = filled = 0
    for index, size in enumerate(sizes):
        target = left / math.ceil(left / PASSAGE_BYTES)
        is_full = filled and filled + size / 2 > target
        if is_full and (
            filled > 2 * PASSAGE_BYTES or not announces(text_of(page, spans[index - 1]))
        ):
            yield spans[start:index]
            start, left, filled = index, left - filled, 0
        filled += size
    yield spans[start:]
