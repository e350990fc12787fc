"""Cells as HTML tables. A sheet is one grid, which may hold titles, notes and several tables."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

# More finds a taller header, and takes more rows of words for one.
MOST_HEADER_ROWS = 3

_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[^\w<]{0,3}\d[\d\s.,:/%)-]*+\W?")


class Cell(NamedTuple):
    html: str
    columns: int = 1
    rows: int = 1


Row = list[Cell | None]  # None where a merged cell reaches.


def table_html(rows: list[Row], header_rows: int) -> str:
    head = "".join(_row_html(row, "th") for row in rows[:header_rows])
    body = "".join(_row_html(row, "td") for row in rows[header_rows:])
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def sheet_html(rows: list[Row]) -> str:
    return "".join(html for table in _tables(rows) for html in _with_titles(table))


def _row_html(row: Row, tag: str) -> str:
    cells = (
        f"<{tag}>{cell.html}"
        if cell.columns == cell.rows == 1
        else f"<{tag} colspan={cell.columns} rowspan={cell.rows}>{cell.html}"
        for cell in row
        if cell
    )
    return "<tr>" + "".join(cells)


def _texts(row: Row) -> list[str]:
    return [cell.html for cell in row if cell and cell.html]


def _has_figure(row: Row) -> bool:
    return any(map(_FIGURE.fullmatch, _texts(row)))


def _is_blank(row: Row) -> bool:
    return all(cell and not cell.html for cell in row)


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """An empty row ends a table only if a header follows it, and not more of the same rows."""
    table: list[Row] = []
    has_figures = False
    for is_blank, group in groupby(rows, _is_blank):
        if is_blank:
            continue
        part = list(group)
        wide = [row for row in part if len(_texts(row)) > 1]
        starts_anew = len(wide) > 1 and not _has_figure(wide[0])
        is_other_width = bool(table and wide) and _reach(wide[0]) != max(map(_reach, table[:9]))
        if table and starts_anew and (is_other_width or (has_figures and _has_figure(wide[-1]))):
            yield table
            table, has_figures = [], False
        table += part
        has_figures = has_figures or any(map(_has_figure, part))
    if table:
        yield table


def _reach(row: Row) -> int:
    return max((n + cell.columns for n, cell in enumerate(row) if cell and cell.html), default=0)


def _with_titles(rows: list[Row]) -> Iterator[str]:
    """Lone cells above the table are paragraphs."""
    start = next((n for n, row in enumerate(rows) if len(_texts(row)) > 1), len(rows))
    yield from (f"<p>{text}</p>" for row in rows[:start] for text in _texts(row))
    if rows := rows[start:]:
        width = max(map(_reach, rows))
        margin = next(n for n in range(width) if any(_holds(row, n) for row in rows))
        rows = [row[margin:width] for row in rows]
        yield table_html(rows, _header_rows(rows))


def _holds(row: Row, column: int) -> bool:
    return column < len(row) and not _is_blank([row[column]])


def _header_rows(rows: list[Row]) -> int:
    """A name over several columns has their own names in the next row."""
    if len(rows) < 2 or _are_values(rows[0]):
        return 0
    count = 1
    while count < min(MOST_HEADER_ROWS, len(rows) - 1) and not _has_figure(rows[count]):
        if not any(cell and cell.html and cell.columns > 1 for cell in rows[count - 1]):
            break
        count += 1
    return count


def _are_values(row: Row) -> bool:
    """Columns may be named by dates, as a schedule's are."""
    figures = [text for text in _texts(row) if _FIGURE.fullmatch(text)]
    are_dates = len(figures) > 1 and all(re.match(r"\d{4}-\d\d", text) for text in figures)
    return bool(figures) and not are_dates
