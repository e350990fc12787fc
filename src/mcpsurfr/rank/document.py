"""A page made ready for one question: split, with its words counted. Workers do that part."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from mcpsurfr import structure
from mcpsurfr.page import Block, Page
from mcpsurfr.rank import bm25, names
from mcpsurfr.rank.furniture import furniture
from mcpsurfr.rank.passages import Passage, announces, split
from mcpsurfr.rank.spans import Span, smallest_parts, text_of, whole
from mcpsurfr.rank.terms import Terms, normal_forms
from mcpsurfr.results import Hit
from mcpsurfr.structure import Section

# In characters: the most that a passage repeats of the title, of each heading, and of its table's
# header. More tells it from its neighbours better, and leaves a model less room for its own text.
_TITLE_CHARS, _NAME_CHARS, _HEADER_CHARS = 100, 100, 200
_CONTEXT_NAMES = 2
# In characters: a text this long is the same text wherever it stands.
_STANDS_ALONE = 200
# Against a section whose every word the question has.
_EXACTLY_NAMED = 1.5
# Characters of a snippet that are looked for at a time.
_PROBE = 12
_NUMBER = re.compile(r"(?<![\w.])v?\d[\d.]*")
_MARKS = bytes(n for n in range(128) if chr(n).isspace() or chr(n) in "`|\\")


@dataclass(frozen=True, slots=True)
class Index:
    sections: list[Section]
    passages: list[Passage]
    lead_ins: dict[int, Span]  # By group: the sentence or caption that introduces it.
    # The next have an entry, or a row, for each passage.
    counts: bytes  # Of `bm25.Counts`.
    checksums: list[int]  # Equal for passages that say the same.
    named: list[float]  # How far the question names its section.
    furniture: list[bool]
    main: list[bool]
    opens_section: list[bool]
    quoted: list[float]  # The share of the engine's snippet that it has.
    # And these are about the whole page.
    has_snippet: bool
    names: list[str]  # Those of the question's names that it has.


def index_page(page: Page, terms: Terms, snippet: str) -> Index:
    sections = structure.sections(page.blocks)
    passages = split(page, sections)
    lead_ins = _lead_ins(page)
    texts = [_text(page, passage) for passage in passages]
    titled = {n: _context(page, sections, n) for n in {passage.section for passage in passages}}
    contexts = [f"{titled[p.section]} {_lead_in(page, p, lead_ins)}" for p in passages]
    naming = _naming(sections, terms)
    everything = [page.title, *(block.text for block in page.blocks)]
    quoted, has_snippet = _find_snippet(snippet, texts, everything)
    return Index(
        sections,
        passages,
        lead_ins,
        bm25.count(terms, texts, contexts).tobytes(),
        [_checksum(text, context) for text, context in zip(texts, contexts, strict=True)],
        [0 if passage.section is None else naming[passage.section] for passage in passages],
        furniture(page, sections, passages, terms),
        [page.blocks[passage.spans[0].block].main for passage in passages],
        [n == 0 or p.section != passages[n - 1].section for n, p in enumerate(passages)],
        quoted,
        has_snippet,
        names.found_in("\n".join(everything), terms.question),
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
        passage = self.index.passages[number]
        context = _context(self.page, self.index.sections, passage.section)
        lead_in = _lead_in(self.page, passage, self.index.lead_ins)
        return " ".join(filter(None, [f"{context}.", lead_in, self.text(number)]))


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


def _lead_ins(page: Page) -> dict[int, Span]:
    found = {}
    for group, extent in structure.extents(page.blocks).items():
        before = extent.start - 1
        if before < 0 or page.blocks[before].kind not in ("prose", "item"):
            continue
        text = page.blocks[before].text
        is_caption = page.blocks[extent.start].kind == "row" and len(text) <= _NAME_CHARS
        if is_caption:
            found[group] = whole(page, before)
        elif announces(text):
            found[group] = smallest_parts(page, whole(page, before))[-1]
    return found


def _lead_in(page: Page, passage: Passage, lead_ins: Mapping[int, Span]) -> str:
    """What introduces the list or table that a passage starts in."""
    for group in reversed(page.blocks[passage.spans[0].block].groups):
        if group in lead_ins:
            return text_of(page, lead_ins[group])[-_NAME_CHARS:]
    return ""


def _naming(sections: Sequence[Section], terms: Terms) -> list[float]:
    """For each section, the share of its name that the question has, without any parameters.

    An exact name, such as a function's, counts in full for the sections under it too.
    """
    own_names = [section.name[:_NAME_CHARS].partition("(")[0] for section in sections]
    asked = {term.strip() for term in terms.all}
    exact = names.names_in(" ".join([terms.question, *terms.keywords]))
    shares: list[float] = []
    forms = normal_forms(own_names, english=terms.english)
    for section, name, form in zip(sections, own_names, forms, strict=True):
        inherited = section.parent is not None and shares[section.parent] > 1
        if inherited or any(names.is_called(name, each) for each in exact):
            shares.append(_EXACTLY_NAMED)
        else:
            words = form.split()
            shares.append(sum(word in asked for word in words) / (len(words) or 1))
    return shares


def _checksum(text: str, context: str) -> int:
    """A short text counts with its headings, less the numbers in which versions differ."""
    return zlib.crc32(
        (text if len(text) > _STANDS_ALONE else _NUMBER.sub("", context) + text).encode()
    )


def _find_snippet(
    snippet: str, texts: Sequence[str], everything: Sequence[str]
) -> tuple[list[float], bool]:
    """Each text's share of it, and whether the page has most. Engines cut and join their quotes."""
    snippet = _unmarked(snippet)
    probes = [snippet[start : start + _PROBE] for start in range(0, len(snippet), _PROBE)]
    all_text = "".join(map(_unmarked, everything)) if probes else ""
    found = [probe for probe in probes if probe in all_text]
    if not found:
        return [0] * len(texts), False
    shares = [sum(map(text.__contains__, found)) / len(probes) for text in map(_unmarked, texts)]
    return shares, 2 * len(found) >= len(probes)


def _unmarked(text: str) -> str:
    """Without white space and Markdown's marks."""
    if text.isascii():
        return text.encode().translate(None, _MARKS).decode()
    return "".join(text.split()).replace("`", "").replace("|", "").replace("\\", "")
