"""Tables that only the alignment of their cells shows, and any table's cells as text."""

import re
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from mcpsurfr.extract.pdf.lines import (
    BROKEN,
    LEADER,
    Line,
    Row,
    Table,
    continues,
    first_word_width,
    joined,
    rows_of,
    spans,
)

# All in ems. Rows further apart are not one table's: higher joins more neighbouring tables.
MAX_ROW_STEP = 3.6
# Lines further apart are not one cell's.
MAX_LINE_STEP = 1.6
# Two rows make a table only with gaps this wide, since justified lines may agree by chance.
CLEAR_GAP = 1.5
# The share of cells that may reach over several columns before the columns count as chance.
MOST_SPANNING = 0.2
# With this share of its cells in a fixed font it is a listing, whose spaces keep its columns.
LISTING = 0.75
# A table goes on past this many lines with only a first cell, such as the titles of its parts.
MOST_LONE_LINES = 8

_NUMBER = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%-]*+(?:[^\w\s]|\s?[^\W\d]){0,3}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MARKER = re.compile(r"[^\w\s]|[(\[]?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)\]]|\d{1,2}(?:\.\d+)*")

Span = tuple[float, float]
Cells = list[list[Line]]  # One row's, each as its lines.


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text[:40])) and not _YEAR.fullmatch(text)


def with_tables(rows: list[Row]) -> Iterator[Line]:
    """A line for each row, or one for all the rows of a table."""
    start = 0
    while start < len(rows):
        end = _end_of_run(rows, start)
        if table := _table(rows[start:end]):
            yield table
        else:
            yield from map(joined, rows[start:end])
        start = end


def table_line(rows: list[Cells], lines: list[Line]) -> Line:
    """What holds a table's place among the page's lines."""
    rows = [row for row in rows if any(row)]
    used = [n for n in range(len(rows[0])) if any(row[n] for row in rows)]
    texts = [[_cell_text(row[n]) for n in used] for row in rows]
    if any(a and a == b for a, b in pairwise(rows[0])) and len(rows) > 1:
        texts[:2] = _two_top_rows(*texts[:2])
    first, last = (all(line.bold for cell in row for line in cell) for row in (rows[0], rows[-1]))
    return replace(
        max(lines, key=lambda line: line.baseline),
        left=min(line.left for line in lines),
        right=max(line.right for line in lines),
        fixed=False,
        table=Table(texts, starts_bold=first and not last),
    )


def _cell_text(lines: list[Line]) -> str:
    if len(lines) == 1:
        return lines[0].text
    return "\n".join(joined(row).text for row in rows_of(lines))


def _two_top_rows(first: list[str], second: list[str]) -> list[list[str]]:
    """A cell over several columns starts each one's name, if their own names follow."""
    is_title = len(set(first)) == 1
    if not is_title and not any(map(is_number, second)):
        names = zip(first, second, strict=True)
        return [[" ".join(dict.fromkeys(filter(None, name))) for name in names]]
    return [[text if text != left else "" for left, text in pairwise(["", *first])], second]


def _end_of_run(rows: list[Row], start: int) -> int:
    """The end of the rows from `start` on that may be one table's."""
    if len(rows[start]) < 2 or (start == 0 and _is_running_head(rows[:3])):
        return start + 1
    end = start + 1
    taken = spans(rows[start], 0)
    for number in range(start + 1, len(rows)):
        row, above = rows[number], rows[number - 1]
        step = (above[0].baseline - row[0].baseline) / min(row[0].size, above[0].size)
        if step > MAX_ROW_STEP or row[0].table or row[0].size > 1.15 * rows[start][0].size:
            break
        if len(row) > 1:
            if end - start > 2 and _starts_another(rows[start], rows[end - 2 : end], row, taken):
                break
            if len(row) >= len(taken):
                taken = spans(row, 0)
            end = number + 1
        elif len(_overlapped(row[0], taken)) > 1 or number - end > MOST_LONE_LINES:
            break
        elif row[0].left < taken[0][0] - row[0].size and row[0].bold:
            break  # A heading.
        elif end == number and (step < MAX_LINE_STEP or row[0].left > taken[0][1]):
            # The rest of a cell.
            end = number + 1
    return end


def _starts_another(header: Row, last_two: list[Row], row: Row, taken: list[Span]) -> bool:
    """Whether `row` is the header of a second table, a little below the first."""
    before, last = (each[0].baseline for each in last_two)
    if last - row[0].baseline < max(1.3 * (before - last), 2 * row[0].size) or _has_number(row):
        return False
    has_other_columns = not all(_overlapped(line, taken) for line in row)
    follows_figures = all(map(_has_number, last_two)) and len(row) >= len(header)
    return follows_figures or (has_other_columns and len(row) != len(header))


def _is_running_head(rows: list[Row]) -> bool:
    """Whether the first row is two items that stand well clear of the rows under them."""
    if len(rows) < 3 or len(rows[0]) > 2:
        return False
    first, second = (above[0].baseline - row[0].baseline for above, row in pairwise(rows))
    em = rows[0][0].size
    is_numbered = any(line.text.isdecimal() for line in rows[0])
    is_out_of_line = all(abs(line.left - rows[0][1].left) > 3 * em for line in rows[1])
    return first > 2 * em and (first > 1.6 * second or (is_numbered and is_out_of_line))


def _overlapped(line: Line, columns: list[Span]) -> list[int]:
    first = bisect(columns, line.left, key=lambda span: span[1])
    return list(range(first, bisect_left(columns, line.right, key=lambda span: span[0])))


def _table(rows: list[Row]) -> Line | None:
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2:
        return None
    lines = [line for row in rows for line in row]
    is_listing = sum(line.fixed for line in lines) >= LISTING * len(lines)
    if is_listing or any(LEADER.search(line.text) for line in lines):
        return None
    if all(len(row) == 2 and _MARKER.fullmatch(row[0].text) for row in full):
        return None
    gaps = sorted((b.left - a.right) / a.size for row in full for a, b in pairwise(row))
    if len(full) < 4 and gaps[len(gaps) // 2] < CLEAR_GAP:
        return None
    columns = _columns(rows)
    spanning = sum(not _divided(line, columns) for line in lines)
    if len(columns) < 2 or spanning > MOST_SPANNING * len(lines):
        return None
    grid = [_cells(row, columns, is_first=not n) for n, row in enumerate(rows)]
    # Formulas and a figure's labels are scattered.
    if sum(sum(bool(cells[n]) for cells in grid) > 1 for n in range(len(columns))) < 2:
        return None
    return table_line(_unwrapped(grid, columns), lines)


def _columns(rows: list[Row]) -> list[Span]:
    columns: list[Span] = []
    users: list[set[int]] = []  # For each column, the rows that have a cell in it.
    # The narrowest first, so that a cell that spans two columns finds them both there.
    numbered = ((number, line) for number, row in enumerate(rows) for line in row)
    for number, line in sorted(numbered, key=lambda each: each[1].right - each[1].left):
        overlapped = _overlapped(line, columns)
        used = {number}.union(*(users[n] for n in overlapped))
        are_one = number and len(used) > sum(len(users[n]) for n in overlapped)
        if len(overlapped) > 1 and not are_one:
            continue
        start = overlapped[0] if overlapped else bisect(columns, (line.left, line.right))
        place = slice(start, start + len(overlapped))
        edges = [line.left, line.right, *(edge for span in columns[place] for edge in span)]
        columns[place], users[place] = [(min(edges), max(edges))], [used]
    return _with_names_joined(columns, rows)


def _with_names_joined(columns: list[Span], rows: list[Row]) -> list[Span]:
    """A name at its column's left does not stand over figures at its right."""
    named = {n for line in rows[0] for n in _overlapped(line, columns)}
    filled = {n for row in rows[1:] for line in row for n in _overlapped(line, columns)}
    for n in sorted(named - filled, reverse=True):
        for other in (n + 1, n - 1):
            if other in filled - named and other > 0:
                low = min(n, other)
                columns[low : low + 2] = [(columns[low][0], columns[low + 1][1])]
                named.add(other)
                break
    return columns


def _cells(row: Row, columns: list[Span], is_first: bool) -> Cells:
    cells: Cells = [[] for _ in columns]
    for line in row:
        if parts := _divided(line, columns):
            for column, part in parts.items():
                cells[column].append(part)
        else:
            # A name over several columns names each of them.
            overlapped = _overlapped(line, columns)
            for column in overlapped if is_first else overlapped[:1]:
                cells[column].append(line)
    return cells


def _divided(line: Line, columns: list[Span]) -> dict[int, Line]:
    """Its part in each column, for cells that stand as close as words do. Nothing if it is one
    cell that spans several columns."""
    overlapped = _overlapped(line, columns)
    if len(overlapped) < 2:
        return {min(bisect(columns, line.left, key=lambda span: span[1]), len(columns) - 1): line}
    parts: dict[int, Line] = {}
    column = overlapped[0]
    for word in line.words:
        part = line.part(word)
        column = next(iter(_overlapped(part, columns)), column)
        if before := parts.get(column):
            part = replace(part, text=f"{before.text} {word.text}", left=before.left)
        parts[column] = part
    is_aligned = all(
        min(abs(part.left - columns[n][0]), abs(part.right - columns[n][1])) < 0.15 * line.size
        for n, part in parts.items()
    )
    has_words = all(part.text.strip() for part in parts.values())
    return parts if is_aligned and has_words and len(parts) > 1 else {}


def _unwrapped(grid: list[Cells], columns: list[Span]) -> list[Cells]:
    """One row for the lines that wrapped cells share."""
    drawn = sorted((x.order, n) for cells in grid for n, cell in enumerate(cells) for x in cell)
    by_cell = sum(a[1] != b[1] for a, b in pairwise(drawn)) > len(columns)
    cells_drawn = Counter(order for order, _ in drawn)  # More than one where a line was divided.
    baselines = [next(cell[0].baseline for cell in cells if cell) for cells in grid]
    longest_step = max(above - below for above, below in pairwise(baselines))
    # Whether each line of the grid is in one row with the line before it.
    tied = [False] * len(grid)
    for n, (_, edge) in enumerate(columns):
        limit = columns[n + 1][0] if n + 1 < len(columns) else edge
        filled = [number for number, cells in enumerate(grid) if cells[n]]
        for upper, lower in pairwise(filled):
            before, line = grid[upper][n][-1], grid[lower][n][0]
            step = before.baseline - line.baseline
            had_room = limit - before.right > first_word_width(line) + 2 * line.size
            is_short = had_room and before.text.count(" ") < 3
            if step > MAX_LINE_STEP * line.size or (is_short and step > 0.9 * longest_step):
                continue
            goes_on = before.text.endswith(BROKEN) or continues(before, line, edge)
            # A line by itself in the first column may be the title of the rows under it.
            is_title = n == 0 and not any(grid[upper][1:]) and not goes_on
            is_whole = cells_drawn[before.order] == cells_drawn[line.order] == 1
            is_drawn_next = by_cell and is_whole and line.order == before.order + 1
            is_figure = is_number(line.text) and is_number(before.text)
            is_rest = goes_on and not grid[lower][0] and not any(map(_has_number, grid[lower]))
            if (is_drawn_next and not is_title and not is_figure) or is_rest:
                tied[upper + 1 : lower + 1] = [True] * (lower - upper)
    rows: list[Cells] = []
    for cells, is_tied in zip(grid, tied, strict=True):
        if is_tied:
            for cell, rest in zip(rows[-1], cells, strict=True):
                cell += rest
        else:
            rows.append([list(cell) for cell in cells])
    return rows


def _has_number(cell: list[Line]) -> bool:
    return any(is_number(line.text) for line in cell)
