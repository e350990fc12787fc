"""Tables whose cells are ruled."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from mcpsurfr.extract.pdf.drawing import THIN, Segment
from mcpsurfr.extract.pdf.lines import Line, rows_of, turned
from mcpsurfr.extract.pdf.tables import is_number, table_line

# With more rules than this in one direction, a page holds a drawing. Crossing them is quadratic.
MAX_RULES = 400
# With a smaller share of its cells filled, a grid is a chart's.
LEAST_FILLED = 0.2


class Rule(NamedTuple):
    at: float  # A level rule's y, or an upright one's x.
    start: float
    end: float

    def covers(self, place: float) -> bool:
        return self.start - THIN <= place <= self.end + THIN


def with_grids(lines: list[Line], segments: list[Segment], turns: int) -> list[Line]:
    """The lines, with one that holds a table in place of those in each ruled grid."""
    level, upright = [], []
    for start, end in segments:
        (x1, y1), (x2, y2) = turned(*start, turns), turned(*end, turns)
        if abs(y1 - y2) < THIN < abs(x1 - x2):
            level.append(Rule((y1 + y2) / 2, min(x1, x2), max(x1, x2)))
        elif abs(x1 - x2) < THIN < abs(y1 - y2):
            upright.append(Rule((x1 + x2) / 2, min(y1, y2), max(y1, y2)))
    level, upright = _merged(level), _merged(upright)
    if max(len(level), len(upright)) > MAX_RULES:
        return lines
    for grid in _grids(level, upright):
        inside = [line for line in lines if grid.holds(line)]
        if table := grid.table(inside):
            taken = set(inside)
            lines = [table, *(line for line in lines if line not in taken)]
    return lines


def _merged(rules: list[Rule]) -> list[Rule]:
    """Many programs draw each cell's edges by themselves, and some draw them double."""
    places = _distinct(rule.at for rule in rules)
    merged: list[Rule] = []
    for rule in sorted(rule._replace(at=places[bisect(places, rule.at) - 1]) for rule in rules):
        if merged and merged[-1].at == rule.at and merged[-1].covers(rule.start):
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return merged


def _distinct(places: Iterable[float]) -> list[float]:
    found: list[float] = []
    for place in sorted(places):
        if not found or place - found[-1] > THIN:
            found.append(place)
    return found


def _grids(level: list[Rule], upright: list[Rule]) -> Iterator["_Grid"]:
    """Each set of rules that hang together."""
    sets: list[tuple[set[Rule], list[Rule]]] = []
    for rule in upright:
        crossed = {other for other in level if rule.covers(other.at) and other.covers(rule.at)}
        crossing = [rule]
        for touched in [each for each in sets if each[0] & crossed]:
            sets.remove(touched)
            crossed |= touched[0]
            crossing += touched[1]
        sets.append((crossed, crossing))
    return (_Grid(crossed, crossing) for crossed, crossing in sets if len(crossed) > 1)


class _Grid:
    def __init__(self, level: set[Rule], upright: list[Rule]) -> None:
        # A table may be open at its sides, or at its top and foot.
        self._xs = _distinct(_edges(upright, level))
        self._ys = _distinct(_edges(level, upright))
        self._level = _by_edge(level, self._ys)
        self._upright = _by_edge(upright, self._xs)

    def holds(self, line: Line) -> bool:
        x, y = (line.left + line.right) / 2, _middle(line)
        return not line.table and self._xs[0] < x < self._xs[-1] and self._ys[0] < y < self._ys[-1]

    def table(self, lines: list[Line]) -> Line | None:
        width, height = len(self._xs) - 1, len(self._ys) - 1
        if width < 2 or height < 2:
            return None
        cells: dict[tuple[int, range], list[Line]] = defaultdict(list)
        for line in lines:
            y = _middle(line)
            for column, part in self._divided(line, y):
                cells[column, self._rows((part.left + part.right) / 2, y)].append(part)
        if len(cells) < max(3, LEAST_FILLED * width * height) or _hides_rows(cells):
            return None
        rows: list[list[list[Line]]] = [[[] for _ in range(width)] for _ in range(height)]
        # A cell that spans rows is repeated in each, so that any row can stand alone.
        for (column, spanned), parts in cells.items():
            for row in spanned:
                rows[row][column] += parts
        top, y = rows[-1], (self._ys[-2] + self._ys[-1]) / 2
        for column in range(1, width):
            # A name over several columns names each of them.
            top[column] = top[self._column(self._xs[column] + THIN, y)]
        return table_line(rows[::-1], lines)

    def _divided(self, line: Line, y: float) -> Iterator[tuple[int, Line]]:
        """Its words in each cell, by the first column that the cell spans."""
        for column, group in groupby(line.words, lambda w: self._column((w.left + w.right) / 2, y)):
            words = list(group)
            text = " ".join(word.text for word in words).strip()
            if text:
                yield column, replace(line, text=text, left=words[0].left, right=words[-1].right)

    def _column(self, x: float, y: float) -> int:
        column = min(max(bisect(self._xs, x) - 1, 0), len(self._xs) - 2)
        while column and not any(rule.covers(y) for rule in self._upright[column]):
            column -= 1
        return column

    def _rows(self, x: float, y: float) -> range:
        high = bisect(self._ys, y)
        low = high - 1
        while low and not any(rule.covers(x) for rule in self._level[low]):
            low -= 1
        while high < len(self._ys) - 1 and not any(rule.covers(x) for rule in self._level[high]):
            high += 1
        return range(low, high)


def _edges(along: Iterable[Rule], across: Iterable[Rule]) -> list[float]:
    ends = [place for rule in across for place in (rule.start, rule.end)]
    return [min(ends), max(ends), *(rule.at for rule in along)]


def _by_edge(rules: Iterable[Rule], edges: list[float]) -> list[list[Rule]]:
    found: list[list[Rule]] = [[] for _ in edges]
    for rule in rules:
        found[bisect(edges, rule.at) - 1].append(rule)
    return found


def _middle(line: Line) -> float:
    return line.baseline + 0.3 * line.size


def _hides_rows(cells: dict[tuple[int, range], list[Line]]) -> bool:
    """Whether the rules part only groups of rows, or frame a page's columns."""
    bands: dict[range, list[list[Line]]] = defaultdict(list)
    for (_, spanned), lines in cells.items():
        bands[spanned].append(lines)
    for band in bands.values():
        tall = [rows for lines in band if len(lines) > 1 and len(rows := rows_of(lines)) > 1]
        has_figures = any(all(is_number(row[0].text) for row in rows) for rows in tall)
        is_whole_body = len(bands) < 3 and sum(len(rows) > 2 for rows in tall) > 1
        if is_whole_body or (has_figures and len(tall) > 1):
            return True
    return False
