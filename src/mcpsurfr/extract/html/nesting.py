"""Where a walk stands among lists, tables and definitions."""

from dataclasses import dataclass

from turbohtml import Element

# Deeper lists are written at this indent.
MAX_INDENT = 24
# Lists inside more than this many others count as part of the innermost of those.
MAX_GROUPS = 12


@dataclass(slots=True)
class Numbering:
    """What marks the items of one list."""

    next_number: int | None = None  # None for bullets.
    step: int = 1

    @classmethod
    def of(cls, element: Element) -> "Numbering":
        if element.tag != "ol":
            return cls()
        if element.attr("reversed") is None:
            return cls(_integer(element.attr("start"), 1))
        count = sum(isinstance(child, Element) for child in element)
        return cls(_integer(element.attr("start"), count), -1)

    def marker(self, item: Element) -> str:
        if self.next_number is None:
            return "- "
        number = _integer(item.attr("value"), self.next_number)
        self.next_number = number + self.step
        return f"{number}. "


@dataclass(slots=True)
class Nesting:
    """What a box passes on to the blocks inside it. Each box that changes it has its own copy."""

    numbering: Numbering
    level: int = 0  # Inside a heading.
    quoted: bool = False
    in_term: bool = False
    depth: int = 0
    groups: tuple[int, ...] = ()
    # Inside <dl> or <details>: the number of the first block there.
    definitions_start: int | None = None

    def copy(self) -> "Nesting":
        return Nesting(
            self.numbering,
            self.level,
            self.quoted,
            self.in_term,
            self.depth,
            self.groups,
            self.definitions_start,
        )

    def join_group(self, number: int) -> None:
        if len(self.groups) < MAX_GROUPS:
            self.groups = (*self.groups, number)


def _integer(value: str | None, default: int) -> int:
    value = (value or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default
