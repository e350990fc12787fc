"""Chinese and Japanese letters that stand in columns, as lines that run down the page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from mcpsurfr.extract.pdf.layer import WIDE_GAP
from mcpsurfr.extract.pdf.lines import DOWNWARD, UNSPACED, Line, Row, Word, rows_of

# This many letters that touch make a column: fewer also takes a table's one-letter cells for one.
LEAST_LETTERS = 4
# The gap between a column's letters, in ems: on a page that is mostly columns, and on another,
# where a table's one-letter cells must not pass for one.
_LOOSE, _TIGHT = 0.45, 0.1
# Reading aids beside kanji are at most this share of the text's size.
_RUBY_SIZE = 0.6
_KANA = re.compile("[\u3041-\u30fc ]+")


def turn_columns(lines: dict[int, list[Line]]) -> None:
    """Moves vertical writing from the upright lines to the downward ones."""
    if not any(UNSPACED.search(line.text) for line in lines[0]):
        return
    stacks = rows_of(_turned(letter) for line in lines[0] for letter in _letters(line))
    chars = sum(len(line.text.replace(" ", "")) for line in lines[0])
    # On a vertical page, a short stack is a paragraph's last line. Elsewhere it is no column.
    if 2 * sum(len(stack) for stack in stacks if _is_column(stack, _LOOSE)) < chars:
        single = (_turned(line) for line in lines[0] if _is_narrow(line.left, line.right, line))
        stacks = [stack for stack in rows_of(single) if _is_column(stack, _TIGHT)]
    if not stacks:
        return
    moved = {letter.order for stack in stacks for letter in stack}
    lines[0] = [line for line in lines[0] if line.order not in moved]
    # Latin words lie on their side in a column, with their baseline at its left.
    sideways = [
        replace(line, baseline=line.baseline + 0.38 * line.size) for line in lines[DOWNWARD]
    ]
    columns = rows_of([*sideways, *(letter for stack in stacks for letter in stack)])
    lines[DOWNWARD] = [line for column in columns for line in _lines(column)]


def without_ruby(lines: list[Line]) -> list[Line]:
    """Readings are set between the lines, where they would cut every sentence."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    most = _RUBY_SIZE * max(sizes, key=lambda size: sizes[size], default=0)
    return [line for line in lines if line.size > most or not _KANA.fullmatch(line.text)]


def _is_narrow(left: float, right: float, line: Line) -> bool:
    return right - left < 1.4 * line.size


def _letters(line: Line) -> list[Line]:
    """Its words, if each may be a letter of another column, as when they are drawn in rows."""
    if _is_narrow(line.left, line.right, line):
        return [line]
    if not all(_is_narrow(word.left, word.right, line) for word in line.words):
        return []
    return [line.part(word) for word in line.words if word.text]


def _turned(letter: Line) -> Line:
    top = letter.baseline + 0.88 * letter.size
    middle = (letter.left + letter.right) / 2
    return replace(letter, left=-top, right=letter.size - top, baseline=middle, fixed=False)


def _is_column(stack: Row, gap: float) -> bool:
    touching = sum(
        below.left - above.right < gap * above.size
        and above.text != below.text
        and bool(UNSPACED.match(above.text))
        for above, below in pairwise(stack)
    )
    return touching >= LEAST_LETTERS - 1


def _lines(column: Row) -> Iterator[Line]:
    runs = [[column[0]]]
    for above, below in pairwise(column):
        # Twice the usual gap, since a punctuation mark may be drawn in a corner of its square.
        if below.left - above.right > 2 * WIDE_GAP * above.size:
            runs.append([])
        runs[-1].append(below)
    for run in runs:
        word = Word("".join(part.text for part in run), run[0].left, run[-1].right)
        yield replace(run[0], text=word.text, right=word.right, words=[word])
