"""An Excel workbook's sheets, cut to size, and what is not read from them."""

import re
from dataclasses import dataclass, field
from itertools import islice

from lxml import etree

from mcpsurfr.extract.office.archive import Archive, parsed

# For all sheets together. Higher reads more rows, and each cell takes 10 µs and 2.5 kB.
MAX_CELLS = 200_000
MAX_SHEET_BYTES = 16 * 2**20
# What a sheet may have even after others have used that up, so that none is lost whole.
LEAST_SHEET_BYTES = 50_000
# More names more sheets in the gaps, and costs tokens.
MOST_GAPS = 6

_CELL = re.compile(rb"<(?:\w{1,9}:)?c[ >]")
_ROW_END = re.compile(rb"</(\w{0,9}:?)row>")
_HIDDEN = re.compile(rb"<(?:\w{1,9}:)?(?:row|col) [^<>]*?hidden=\"(?:1|true)\"")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^<>]*+><f[^<>]*+>[^<]*+</f><v(?: ?/>|></v>)</c>')


@dataclass(slots=True)
class Sheets:
    parts: dict[str, bytes] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    is_cut: bool = False


def amended_sheets(archive: Archive) -> Sheets:
    sheets = Sheets()
    relations = archive.xml("xl/_rels/workbook.xml.rels")
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    room, cells_left = MAX_SHEET_BYTES, MAX_CELLS
    for number, sheet in enumerate(archive.xml("xl/workbook.xml").iter("{*}sheet"), 1):
        target = targets.get(next((v for k, v in sheet.items() if k.endswith("}id")), None), "")
        name = target[1:] if target.startswith("/") else f"xl/{target}"
        if name not in archive.names or name in sheets.parts:
            continue
        is_hidden = sheet.get("state", "visible") != "visible"
        most = LEAST_SHEET_BYTES if is_hidden else max(room, LEAST_SHEET_BYTES)
        data = archive.read(name, most + 1)
        if one_too_many := next(islice(_CELL.finditer(data), max(cells_left, 0), None), None):
            most = max(one_too_many.start(), LEAST_SHEET_BYTES)
        if is_cut := len(data) > most:
            data, rows = _cut(data[:most])
        room -= len(data)
        cells_left -= len(_CELL.findall(data))
        sheets.parts[name] = data
        if is_hidden:
            sheets.gaps.append(f"sheet {number} is hidden, and is not read")
            continue
        if is_cut:
            sheets.is_cut = True
            sheets.gaps.append(f"sheet {number} is cut after {rows:,} rows")
        if b"hidden=" in data and _HIDDEN.search(data):
            sheets.gaps.append(f"sheet {number} has hidden rows or columns, which are not read")
        if len(_NO_RESULT.findall(data)) > len(_EMPTY_TEXT_RESULT.findall(data)):
            sheets.gaps.append(f"sheet {number} has formulas that were saved without their results")
    if len(sheets.gaps) > MOST_GAPS:
        sheets.gaps[MOST_GAPS:] = ["later sheets have gaps too"]
    return sheets


def _cut(start: bytes) -> tuple[bytes, int]:
    """A whole sheet from the start of one, and how many rows it has."""
    ends = list(_ROW_END.finditer(start))
    if not ends:
        return bytes(etree.tostring(parsed(start))), 0
    prefix = ends[-1][1]
    return start[: ends[-1].end()] + b"</%bsheetData></%bworksheet>" % (prefix, prefix), len(ends)
