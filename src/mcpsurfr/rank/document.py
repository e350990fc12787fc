"""A page made ready for one question: split, with its words counted. Workers do that part."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from mcpsurfr import structure
from mcpsurfr.page import Block, Page
from mcpsurfr.rank import bm25, names
from mcpsurfr.rank.furniture import furniture
from mcpsurfr.rank.passages import Passage, split
from mcpsurfr.rank.spans import text_of
from mcpsurfr.rank.terms import Terms
from mcpsurfr.results import Hit
from mcpsurfr.structure import Section

# In characters: the most that a passage repeats of the title, of each heading, and of its table's
# header. More tells it from its neighbours better, and leaves a model less room for its own text.
_TITLE_CHARS, _NAME_CHARS, _HEADER_CHARS = 100, 100, 200
_CONTEXT_NAMES = 2
# Characters of a snippet that are looked for at a time.
_PROBE = 12
_NUMBER = re.compile(r"(?<![\w.])v?\d[\d.]*")
_MARKS = re.compile(r"[\s`|\\]+")


@dataclass(frozen=True, slots=True)
class Index:
    sections: list[Section]
    passages: list[Passage]
    # The rest has an entry, or a row, for each passage.
    counts: bytes  # Of `bm25.Counts`.
    checksums: list[int]  # Equal for passages that say the same under the same name.
    furniture: list[bool]
    quoted: list[float]  # The share of the engine's snippet that it has.
    # And these are about the whole page.
    has_snippet: bool
    names: list[str]  # Those of the question's names that it has.


def index_page(page: Page, terms: Terms, snippet: str) -> Index:
    sections = structure.sections(page.blocks)
    passages = split(page, sections)
    texts = [_text(page, passage) for passage in passages]
    contexts = {n: _context(page, sections, n) for n in {passage.section for passage in passages}}
    # Versions of a page differ in the numbers of their titles and headings.
    places = {n: zlib.crc32(_NUMBER.sub("", text).encode()) for n, text in contexts.items()}
    checksums = [
        zlib.crc32(text.encode(), places[passage.section])
        for passage, text in zip(passages, texts, strict=True)
    ]
    everything = "\n".join([page.title, *(block.text for block in page.blocks)])
    quoted, has_snippet = _find_snippet(snippet, texts, everything)
    return Index(
        sections,
        passages,
        bm25.count(terms, texts, [contexts[passage.section] for passage in passages]).tobytes(),
        checksums,
        furniture(page, sections, passages, terms),
        quoted,
        has_snippet,
        names.found_in(everything, terms.question),
    )


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    page: Page = field(repr=False)
    index: Index = field(repr=False)
    is_snippet: bool = False

    @classmethod
    def of_snippet(cls, hit: Hit, terms: Terms) -> Self:
        page = Page(hit.url, hit.title, (Block("prose", hit.snippet),), hit.date)
        return cls(page, index_page(page, terms, ""), is_snippet=True)

    def counts(self, terms: Terms) -> bm25.Counts:
        return np.frombuffer(self.index.counts, np.float32).reshape(-1, len(terms.all) + 1)

    def text(self, number: int) -> str:
        return _text(self.page, self.index.passages[number])

    def with_context(self, number: int) -> str:
        """A passage as a model reads it."""
        section = self.index.passages[number].section
        return f"{_context(self.page, self.index.sections, section)}. {self.text(number)}"


def trail(sections: Sequence[Section], number: int | None) -> list[Section]:
    """A section and those that hold it, outermost first."""
    found = []
    while number is not None:
        found.append(sections[number])
        number = sections[number].parent
    return found[::-1]


def _text(page: Page, passage: Passage) -> str:
    header = page.blocks[passage.spans[0].block].header[:_HEADER_CHARS]
    return " ".join([header, *(text_of(page, span).strip() for span in passage.spans)]).strip()


def _context(page: Page, sections: Sequence[Section], number: int | None) -> str:
    """The title and the nearest headings: what a passage is about, which it may not say."""
    parts = [page.title[:_TITLE_CHARS]]
    for section in trail(sections, number)[-_CONTEXT_NAMES:]:
        name = section.name
        if section.is_definition:
            name = ", ".join(block.text for block in page.blocks[section.start : section.body][:4])
        if name not in page.title:
            parts.append(name[:_NAME_CHARS])
    return ". ".join(filter(None, parts))


def _find_snippet(snippet: str, texts: Sequence[str], everything: str) -> tuple[list[float], bool]:
    """Each text's share of it, and whether the page has most. Engines cut and join their quotes."""
    snippet = _MARKS.sub("", snippet)
    probes = [snippet[start : start + _PROBE] for start in range(0, len(snippet), _PROBE)]
    everything = _MARKS.sub("", everything)
    found = [probe for probe in probes if probe in everything]
    if not found:
        return [0] * len(texts), False
    unmarked = (_MARKS.sub("", text) for text in texts)
    shares = [sum(probe in text for probe in found) / len(probes) for text in unmarked]
    return shares, 2 * len(found) >= len(probes)
