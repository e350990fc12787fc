"""Which tables hold data, and their cells laid out in rows."""

from dataclasses import dataclass, field
from itertools import islice

from msgspec import Struct
from turbohtml import Element

from mcpsurfr.extract.html.drafts import Draft
from mcpsurfr.extract.markdown import escape_lines, row_text

# A cell with more text than this holds a page's column, not a value.
MAX_CELL_CHARS = 2_000
# No table that people read is wider; spans beyond it are not laid out.
MAX_SPAN = 64
# What merged cells may add to a page, in characters, before they stop being repeated.
SPAN_BUDGET = 2_000_000


class Cell(Struct, frozen=True, gc=False):
    text: str = ""
    linked: str = ""
    link_chars: int = 0
    heads: bool = False
    columns: int = 1
    rows: int = 1


_EMPTY = Cell()


def holds_data(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none"):
        return False
    rows = (
        row
        for part in table
        if isinstance(part, Element)
        for row in (part if part.tag != "tr" else [part])
        if isinstance(row, Element) and row.tag == "tr"
    )
    sample = [[cell for cell in row if isinstance(cell, Element)] for row in islice(rows, 20)]
    if max(map(len, sample), default=0) < 2:
        return False
    cells = [cell for row in sample for cell in row]
    headed = any(cell.tag == "th" for cell in cells)
    if not headed and table.select_one("table, pre, h1, h2, blockquote, form, article"):
        return False
    if not headed and len(sample) == 1 and table.select_one("p, div, ul, br"):
        return False
    return not any(
        len(text := cell.text) > MAX_CELL_CHARS
        and len(" ".join(text.split())) > MAX_CELL_CHARS * (3 if headed else 1)
        and cell.select_one("p, div, br")
        for cell in cells
    )


def span(cell: Element, name: str, zero: int = 1) -> int:
    value = (cell.attr(name) or "").strip()
    return int(value[:9]) or zero if value.isdecimal() else 1


@dataclass(slots=True)
class Grid:
    """Lays out a table's rows as they come. A cell that spans rows is repeated in each, so that
    any row can stand alone."""

    budget: int
    heads: list[list[Cell]] = field(default_factory=list)
    width: int = 0
    started: bool = False
    # By column: the cell that reaches down into it, and the last row that it covers.
    above: dict[int, tuple[Cell, int]] = field(default_factory=dict)
    count: int = 0

    def add(self, cells: list[Cell], in_head: bool) -> list[Cell] | None:
        """The row, unless it is empty or part of the header."""
        self.count += 1
        if not any(cell.text for cell in cells) and all(cell.rows == 1 for cell in cells):
            return None
        heads = (
            not self.started
            and len(self.heads) < 4
            and (in_head or all(cell.heads or not cell.text for cell in cells))
            and (len(cells) > 1 or bool(self.heads))
            and (in_head or bool(self.heads) or cells[-1].heads)
        )
        row = self._laid_out(cells, heads)
        self.width = max(self.width, len(row))
        if heads:
            self.heads.append(row)
            return None
        # A lone cell above the header is the table's title.
        self.started = self.started or len(cells) > 1 or bool(self.heads) or self.count > 1
        return row if any(cell.text for cell in row) else None

    def _laid_out(self, cells: list[Cell], heads: bool) -> list[Cell]:
        if not self.above and all(cell.rows == cell.columns == 1 for cell in cells):
            return cells
        row: list[Cell] = []
        for cell in cells:
            self._fill(row)
            for n in range(min(cell.columns, MAX_SPAN)):
                if n and self.budget <= 0:
                    break
                shown = cell if heads or not n else _EMPTY
                if cell.rows > 1 and len(row) < MAX_SPAN:
                    self.above[len(row)] = shown, self.count + cell.rows - 1
                self.budget -= len(shown.text) + 3 if n else 0
                row.append(shown)
        last = max((n for n, (_, until) in self.above.items() if until >= self.count), default=-1)
        while len(row) <= last and self.budget > 0:
            if not self._fill(row):
                row.append(_EMPTY)
                self.budget -= 3
        return row

    def _fill(self, row: list[Cell]) -> bool:
        before = len(row)
        while self.budget > 0 and (held := self.above.get(len(row))) and held[1] >= self.count:
            row.append(held[0])
            self.budget -= len(held[0].text) + len(held[0].linked) + 3
        return len(row) > before

    def header(self) -> str:
        """The header rows as one, each column named from the top down."""
        names = (
            " ".join(
                dict.fromkeys(row[n].text for row in self.heads if row[n : n + 1] and row[n].text)
            )
            for n in range(self.width)
        )
        return row_text(names) if self.heads else ""


def row_draft(row: list[Cell], box: int, is_title: bool) -> Draft:
    link_chars = sum(cell.link_chars for cell in row)
    if is_title:
        return Draft(
            "prose", escape_lines(row[0].text), escape_lines(row[0].linked), link_chars, box
        )
    linked = row_text([c.linked or c.text for c in row]) if any(c.linked for c in row) else ""
    return Draft("row", row_text([cell.text for cell in row]), linked, link_chars, box)
