"""Text with its place on a page. Lengths are in points, and `y` grows upward."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from msgspec import Struct
from msgspec.structs import replace

from mcpsurfr.text import HAN, KANA

# PDFium joins a word that was broken at a line's end, and leaves this where the hyphen was.
BROKEN = "\ufffe"
# Directions of text, besides 0, 1 and 2 right angles anticlockwise.
DOWNWARD = 3
SLANTED = 4  # As a watermark is.
# Baselines closer than this many ems are one row: higher takes in more sub- and superscripts.
SAME_ROW = 0.55
# The width of a fixed font's letter in ems, and the most spaces that are put for one gap.
_PITCH = 0.6
_MOST_SPACES = 80

LEADER = re.compile(r"\.(?: ?\.){5,}+")  # The dots that lead the eye to a page number.
UNSPACED = re.compile(f"[{HAN}{KANA}\u3001-\u303f\uff01-\uff60]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


# A long file makes and copies millions of these, which is ten times as quick for a `Struct`.
class Word(Struct, frozen=True, gc=False):
    text: str
    left: float
    right: float


class Line(Struct, eq=False):
    """Words on one baseline. Until `joined`, a wide gap ends it, as at a cell's edge."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = 0  # Its place in the order in which the page draws its text.
    fixed: bool = False
    bold: bool = False
    words: Sequence[Word] = ()
    alone: bool = False  # It is no part of a paragraph, as a form's field is not.
    table: "Table | None" = None  # Set if it only holds the place of this table.

    def part(self, word: Word) -> "Line":
        return replace(self, text=word.text, left=word.left, right=word.right)


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[str]]
    starts_bold: bool  # Its first row is bold, and its last is not.


Row = list[Line]


def rows_of(lines: Iterable[Line]) -> list[Row]:
    """From the top down, each from left to right."""
    rows: list[Row] = []
    baseline = size = 0.0
    for line in sorted(lines, key=lambda line: -line.baseline):
        is_near = baseline - line.baseline <= SAME_ROW * min(max(size, line.size), 1.6 * line.size)
        if rows and is_near and not (line.table or rows[-1][0].table):
            rows[-1].append(line)
            if line.size > size:
                baseline, size = line.baseline, line.size
        else:
            rows.append([line])
            baseline, size = line.baseline, line.size
    return [sorted(row, key=lambda line: line.left) for row in rows]


def joined(row: Row) -> Line:
    if len(row) == 1:
        return row[0]
    # A listing's comments may be in other type.
    code = takewhile(lambda line: not line.text.startswith(("#", "//", "/*")), row)
    fixed = row[0].fixed and all(line.fixed for line in code)
    parts = row[::-1] if is_right_to_left(row) else row
    text = parts[0].text
    for before, line in pairwise(parts):
        gap = max(line.left - before.right, before.left - line.right) / line.size
        if fixed:
            text += spaces(gap)
        elif abs(gap) > 0.1:
            text += " "
        text += line.text
    return replace(
        max(row, key=lambda line: len(line.text)),
        text=text,
        left=row[0].left,
        right=max(line.right for line in row),
        fixed=fixed,
        bold=all(line.bold for line in row),
        alone=any(line.alone for line in row),
    )


def spaces(ems: float) -> str:
    """As many as fill that width in a fixed font."""
    return " " * min(round(ems / _PITCH), _MOST_SPACES)


def is_right_to_left(lines: Sequence[Line]) -> bool:
    return 2 * sum(bool(_RIGHT_TO_LEFT.search(line.text)) for line in lines) > len(lines)


def first_word_width(line: Line) -> float:
    """Had there been room for it on the line before, that line was ended on purpose."""
    word = line.text.split()[0]
    return line.size * (2 if UNSPACED.match(word) else 0.6 * len(word))


def continues(before: Line, line: Line, edge: float) -> bool:
    """Whether `line` reads as the rest of a sentence that had no more room left of `edge`."""
    first = line.text.lstrip("([“‘\"'")[:1]
    is_full = edge - before.right < first_word_width(line) + line.size
    return is_full and first.isalpha() and not first.isupper()


def spans(lines: Iterable[Line], least_gap: float) -> list[tuple[float, float]]:
    """The stretches from left to right that hold text, where white strips run between them."""
    found: list[tuple[float, float]] = []
    for line in sorted(lines, key=lambda line: line.left):
        if found and line.left - found[-1][1] < least_gap:
            found[-1] = found[-1][0], max(found[-1][1], line.right)
        else:
            found.append((line.left, line.right))
    return found


def turned(x: float, y: float, turns: int) -> tuple[float, float]:
    """Where a point lies once text that runs `turns` right angles anticlockwise is upright."""
    return ((x, y), (y, -x), (-x, -y), (-y, x), (x, y))[turns]
