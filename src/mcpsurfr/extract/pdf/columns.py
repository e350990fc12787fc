"""A page's lines in reading order, where some stand in columns."""

import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from mcpsurfr.extract.pdf.lines import (
    UNSPACED,
    Line,
    Row,
    continues,
    is_right_to_left,
    joined,
    rows_of,
    spans,
)

# All in ems. A narrower column is taken for a table's, and a narrower gutter for a space.
LEAST_WIDTH = 7.0
LEAST_GUTTER = 0.6
LONG_LINE = 11.0  # Few tables have two columns whose cells are all longer.
# Rows this far apart may belong to different sets of columns. Where a page is drawn row by row,
# the order of drawing gives no hint, and only the wider step counts.
BAND_STEP = 1.7
WIDE_BAND_STEP = 3.0
# Two lists of more lines than this, drawn one after the other, are not taken for a table.
LONG_LIST = 15
# More try more places for a gutter, and follow more columns within columns, at a cost in time.
MOST_GUTTERS = 12
MOST_DEPTH = 12


def regions(lines: list[Line], depth: int = 0) -> Iterator[list[Row]]:
    """The rows of each part of the page that is read from top to bottom."""
    rows = rows_of(lines)
    found = _largest_columns(rows) if depth < MOST_DEPTH and len(rows) > 1 else None
    if not found:
        if rows:
            yield rows
        return
    band, gutter = found
    sides = _sides(rows[band], gutter)
    above, below = _flat(rows[: band.start]), _flat(rows[band.stop :])
    for part in (above, *(sides[::-1] if is_right_to_left(sides[0]) else sides), below):
        yield from regions(part, depth + 1)


def _flat(rows: list[Row]) -> list[Line]:
    return [line for row in rows for line in row]


def _sides(rows: list[Row], gutter: float) -> tuple[list[Line], list[Line]]:
    lines = _flat(rows)
    return [x for x in lines if x.left < gutter], [x for x in lines if x.left >= gutter]


def _largest_columns(rows: list[Row]) -> tuple[slice, float] | None:
    """The longest run of rows that a gutter parts into columns of text, and the gutter's x."""
    lines = _flat(rows)
    em = statistics.median(line.size for line in lines)
    margin = min(line.left for line in lines)
    edges = Counter(round(line.left) for line in lines if line.left > margin + LEAST_WIDTH * em)
    gutters = [edge - 1.0 for edge, count in edges.most_common(MOST_GUTTERS) if count > 1]
    if is_right_to_left(lines):
        ends = Counter(round(line.right) for line in lines)
        gutters += [end + 1 + LEAST_GUTTER * em for end, _ in ends.most_common(MOST_GUTTERS)]
    bands = [(band, x) for x in gutters for band in _bands(rows, x, em)]
    bands.sort(key=lambda found: (found[0].start - found[0].stop, found[1]))
    return next((found for found in bands if _are_columns(rows[found[0]], found[1], em)), None)


def _bands(rows: list[Row], gutter: float, em: float) -> Iterator[slice]:
    def is_open(number: int) -> bool:
        clear_from = gutter + 1 - LEAST_GUTTER * em
        return not any(line.left < gutter and line.right > clear_from for line in rows[number])

    for opened, group in groupby(range(len(rows)), is_open):
        numbers = list(group)
        if opened and len(numbers) > 1:
            first = numbers[0]
            run = rows[first : first + len(numbers)]
            if all(_sides(run, gutter)):
                for start, stop in pairwise([0, *_breaks(run, gutter, em), len(run)]):
                    if stop - start > 1:
                        yield slice(first + start, first + stop)


def _breaks(rows: list[Row], gutter: float, em: float) -> Iterator[int]:
    """Where white space runs across, and the page has finished all that is above it."""
    by_row = _crossings(rows, gutter) >= 0.8 * len(rows)
    firsts = [min(line.order for line in row) for row in rows]
    for number in reversed(range(len(rows) - 1)):
        firsts[number] = min(firsts[number], firsts[number + 1])
    drawn = -1
    for number, (above, row) in enumerate(pairwise(rows), 1):
        drawn = max(drawn, *(line.order for line in above))
        step = (above[0].baseline - row[0].baseline) / em
        is_finished = drawn < firsts[number]
        # A running head or foot may be drawn at any time.
        is_outer = number in (1, len(rows) - 1)
        if step > WIDE_BAND_STEP and (is_finished or is_outer):
            yield number
        elif step > BAND_STEP and is_finished:
            is_lone = is_outer and len(above if number == 1 else row) == 1
            if is_lone or not by_row:
                yield number


def _crossings(rows: list[Row], gutter: float) -> int:
    """How often drawing goes from one side to the other."""
    drawn = sorted(_flat(rows), key=lambda line: line.order)
    return sum((a.left < gutter) != (b.left < gutter) for a, b in pairwise(drawn))


def _are_columns(rows: list[Row], gutter: float, em: float) -> bool:
    """Whether the two sides are read one after the other, and are not a table's cells."""
    left, right = _sides(rows, gutter)
    if not left or not right:
        return False
    left_spans, right_spans = spans(left, LEAST_GUTTER * em), spans(right, LEAST_GUTTER * em)
    strips = (
        [line for line in left if line.left >= left_spans[-1][0]],
        [line for line in right if line.left <= right_spans[0][1]],
    )
    flows = [_flows(strip, em) for strip in strips]
    crossings = _crossings(rows, gutter)
    if crossings > 2:
        # A table with wrapped cells is drawn cell by cell, and so crosses less often than rows do.
        shared = sum(row[0].left < gutter <= row[-1].left for row in rows)
        return all(flows) and (crossings >= 1.5 * shared or len(rows) > 20)
    if all(flows) or any(line.table for line in left + right):
        return True
    narrow, wide = sorted(side[-1][1] - side[0][0] for side in (left_spans, right_spans))
    are_alike = narrow > max(LEAST_WIDTH * em, 0.6 * wide)
    if any(flows):
        return are_alike or _are_staggered(rows, gutter)
    # An index, or two long lists.
    is_long = len(rows) > LONG_LIST and len(left_spans) == len(right_spans) == 1
    is_long = is_long and _is_close_set(rows, em) and not rows[0][0].bold
    return narrow > LEAST_WIDTH * em and (is_long or _are_staggered(rows, gutter))


def _is_close_set(rows: list[Row], em: float) -> bool:
    """As text is. A table has more room between its rows."""
    steps = (above[0].baseline - row[0].baseline for above, row in pairwise(rows))
    return statistics.median(steps) < BAND_STEP * em


def _are_staggered(rows: list[Row], gutter: float) -> bool:
    """Whether most lines of the shorter side have none on their baseline across the gutter."""
    left, right = ({round(line.baseline) for line in side} for side in _sides(rows, gutter))
    return 2 * len(left & right) < min(len(left), len(right))


def _flows(strip: list[Line], em: float) -> bool:
    """Whether its lines are those of paragraphs."""
    margin, edge = min(line.left for line in strip), max(line.right for line in strip)
    if edge - margin < LEAST_WIDTH * em:
        return False
    rows = [row for row in rows_of(strip) if not row[0].table]
    lines = list(map(joined, rows))
    # Each line may start a sentence, as in verse or a list of notices.
    long = sum(line.text.count(" ") > 3 and line.right - margin > LONG_LINE * em for line in lines)
    if long > 2 and long >= 0.8 * len(lines) and _is_close_set(rows, em):
        return True
    pairs = list(pairwise(lines))
    flowing = sum(
        continues(before, line, edge)
        and (before.text.count(" ") > 1 or bool(UNSPACED.search(before.text)))
        and before.baseline - line.baseline < 2.6 * line.size
        for before, line in pairs
    )
    return flowing >= max(1, 0.3 * len(pairs))
