"""Where each block of a document stands: in which section, and in which lists and tables."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from mcpsurfr import structure
from mcpsurfr.rank.document import Document, trail
from mcpsurfr.rank.passages import innermost
from mcpsurfr.rank.spans import Span
from mcpsurfr.rank.terms import words
from mcpsurfr.structure import Section


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """A list, a procedure, a table or a list of definitions."""

    kind: Literal["items", "steps", "rows", "definitions"]
    blocks: range
    members: list[int]  # The first block of each of its own items, rows or definitions.
    lead_in: Span | None


class Layout:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.page = document.page
        self.blocks = document.page.blocks
        self.sections = document.index.sections
        self.holders = innermost(self.sections, len(self.blocks))
        self._groups: dict[int, Group] = {}

    def trail(self, block: int) -> list[Section]:
        return trail(self.sections, self.holders[block])

    def is_name(self, block: int) -> bool:
        """Whether it is the heading or a term of a section that has text."""
        holder = self.holders[block]
        return holder is not None and block < self.sections[holder].body < self.sections[holder].end

    def group(self, number: int) -> Group:
        if number not in self._groups:
            self._groups[number] = self._read_group(number)
        return self._groups[number]

    def groups_of(self, block: int) -> list[Group]:
        """Outermost first."""
        return [self.group(number) for number in self.blocks[block].groups]

    def is_in_title(self, section: Section) -> bool:
        """As whole words: Java is not in a title about JavaScript."""
        name, title = (" ".join(words(text)) for text in (section.name, self.page.title))
        return f" {name} " in f" {title} "

    def is_ambiguous(self, names: list[Section]) -> bool:
        """Whether another section's trail ends in the same names."""
        return self._endings[tuple(section.name for section in names[-2:])] > 1

    @cached_property
    def _endings(self) -> Counter[tuple[str, ...]]:
        endings: Counter[tuple[str, ...]] = Counter()
        for section in self.sections:
            endings[(section.name,)] += 1
            if section.parent is not None:
                endings[self.sections[section.parent].name, section.name] += 1
        return endings

    @cached_property
    def _extents(self) -> dict[int, range]:
        return structure.extents(self.blocks)

    def _read_group(self, number: int) -> Group:
        extent, lead_in = self._extents[number], self.document.index.lead_ins.get(number)
        own = [n for n in extent if self.blocks[n].groups[-1:] == (number,)]
        if members := [n for n in own if self.blocks[n].kind == "item"]:
            numbered = self.blocks[members[0]].text.lstrip()[:1].isdigit()
            return Group("steps" if numbered else "items", extent, members, lead_in)
        if members := [n for n in own if self.blocks[n].kind == "row"]:
            return Group("rows", extent, members, lead_in)
        terms = [n for n in own if self.blocks[n].kind == "term"]
        firsts = [
            n for n in terms if (h := self.holders[n]) is not None and self.sections[h].start == n
        ]
        return Group("definitions", extent, firsts, lead_in)


class Layouts(dict[Document, Layout]):
    """Each is made when it is first needed."""

    def __missing__(self, document: Document) -> Layout:
        self[document] = Layout(document)
        return self[document]
