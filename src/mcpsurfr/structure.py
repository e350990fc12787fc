"""A page's sections, lists and tables, as its blocks give them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcpsurfr.page import Block


@dataclass(frozen=True, slots=True)
class Section:
    """What stands under a heading, or a definition with its terms. Numbers are those of blocks."""

    name: str
    anchor: str
    start: int  # Its heading, or its first term.
    body: int  # The first block after its heading or its terms.
    end: int  # The first block that is not part of it.
    parent: int | None  # The number of the section that holds it.
    is_definition: bool


def sections(blocks: Sequence[Block]) -> list[Section]:
    """In page order, so that a section comes before those that it holds."""
    found: list[Section] = []
    open_ones: list[int] = []
    interruptions = _interruptions(blocks)
    for number, block in enumerate(blocks):
        if found and _is_another_term(blocks, found[-1], number):
            last = found[-1]
            found[-1] = replace(last, anchor=last.anchor or _anchor(block), body=number + 1)
            continue
        while open_ones:
            section = found[open_ones[-1]]
            opening = blocks[section.start]
            if (opening.main and number in interruptions) or not _ends(opening, block):
                break
            if _stands_alone(blocks, section) and _goes_on(opening, block):
                break
            closed = open_ones.pop()
            found[closed] = replace(found[closed], end=number)
        if block.level or block.kind == "term":
            section = Section(
                name=_name(block),
                anchor=_anchor(block),
                start=number,
                body=number + 1,
                end=len(blocks),
                parent=open_ones[-1] if open_ones else None,
                is_definition=block.kind == "term",
            )
            open_ones.append(len(found))
            found.append(section)
    return found


def extents(blocks: Sequence[Block]) -> dict[int, range]:
    """The blocks of each list, table and list of definitions, by its number in `Block.groups`."""
    found: dict[int, range] = {}
    for number, block in enumerate(blocks):
        for group in block.groups:
            start = found[group].start if group in found else number
            found[group] = range(start, number + 1)
    return found


def _interruptions(blocks: Sequence[Block]) -> set[int]:
    """The furniture that stands in the middle of a section, such as a box of related articles."""
    found = set()
    text_resumes = False
    for number in reversed(range(len(blocks))):
        if blocks[number].main:
            text_resumes = not blocks[number].level
        elif text_resumes:
            found.add(number)
    return found


def _name(block: Block) -> str:
    words = block.text.split()
    if block.kind == "verbatim":
        # Less the marks of a Markdown heading, and any `{#anchor}`.
        words = [word for word in words if word.strip("#") and not word.startswith("{#")]
    return " ".join(words)


def _anchor(block: Block) -> str:
    return block.anchors[0] if block.anchors else ""


def _is_another_term(blocks: Sequence[Block], last: Section, number: int) -> bool:
    """Terms in a row share the description that follows them, as `-h` and `--help` do."""
    if not last.is_definition or last.body != number:
        return False
    first, block = blocks[last.start], blocks[number]
    return block.kind == "term" and (block.depth, block.groups) == (first.depth, first.groups)


def _stands_alone(blocks: Sequence[Block], section: Section) -> bool:
    """Whether its terms are all that their list holds: manuals then describe them after it."""
    groups = blocks[section.start].groups
    beside = [*blocks[section.start - 1 : section.start], *blocks[section.body : section.body + 1]]
    return (
        section.is_definition and bool(groups) and not any(groups[-1] in b.groups for b in beside)
    )


def _goes_on(term: Block, block: Block) -> bool:
    """Whether `block` still describes a term that stands alone."""
    around = term.groups[:-1]
    is_text = not block.level and block.kind != "term" and block.main == term.main
    return is_text and block.depth == term.depth and block.groups[: len(around)] == around


def _ends(opening: Block, block: Block) -> bool:
    """Whether `block` is past the section that `opening` starts."""
    if block.main and not opening.main:
        return True
    if opening.kind == "term":
        return block.depth <= opening.depth
    if block.depth != opening.depth:
        return block.depth < opening.depth
    return 0 < block.level <= opening.level
