"""An Excel workbook's parts: its sheets cut to size, and its dates in a form that anydoc knows."""

import re
from dataclasses import dataclass, field

from lxml import etree

from mcpsurfr.extract.office.archive import Archive, parsed

# Of XML, for all sheets: about 300,000 cells. Higher reads more rows, at 0.25 s and 35 MB an MB.
MAX_SHEET_BYTES = 10 * 2**20
# What a sheet may have even after others have used that up, so that none is lost whole.
LEAST_SHEET_BYTES = 50_000
# More names more sheets in the gaps, and costs tokens.
MOST_GAPS = 6

_ROW_END = re.compile(rb"</(\w{0,9}:?)row>")
_HIDDEN = re.compile(rb"<(?:\w{1,9}:)?(?:row|col) [^<>]*?hidden=\"(?:1|true)\"")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^<>]*+><f[^<>]*+>[^<]*+</f><v(?: ?/>|></v>)</c>')
_LITERAL = re.compile(r'"[^"]*+"|\[[^\[\]]*+\]|[\\_*].|general|e[+-]', re.I)
# The numbers that East Asian and Thai editions of Excel have for their own dates and times.
_LOCAL_DATES = {*range(27, 32), 36, *range(50, 59), *range(71, 75), 77, 81}
_LOCAL_TIMES = {*range(32, 36), 75, 76}
_DATE, _TIME, _DATE_AND_TIME = "14", "21", "22"


@dataclass(slots=True)
class Sheets:
    parts: dict[str, bytes] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    is_cut: bool = False


def amended_sheets(archive: Archive) -> Sheets:
    sheets = Sheets()
    relations = archive.xml("xl/_rels/workbook.xml.rels")
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    room = MAX_SHEET_BYTES
    for number, sheet in enumerate(archive.xml("xl/workbook.xml").iter("{*}sheet"), 1):
        target = targets.get(next((v for k, v in sheet.items() if k.endswith("}id")), None), "")
        name = target[1:] if target.startswith("/") else f"xl/{target}"
        if name not in archive.names or name in sheets.parts:
            continue
        is_hidden = sheet.get("state", "visible") != "visible"
        most = LEAST_SHEET_BYTES if is_hidden else max(room, LEAST_SHEET_BYTES)
        data = archive.read(name, most + 1)
        room -= len(data)
        if is_cut := len(data) > most:
            data, rows = _cut(data)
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


def with_plain_dates(styles: bytes) -> bytes:
    """anydoc shows a date as its serial number if its format has an era or a local weekday."""
    root = parsed(styles)
    plain = {str(n): _DATE for n in _LOCAL_DATES} | {str(n): _TIME for n in _LOCAL_TIMES}
    for custom in root.iterfind("{*}numFmts/{*}numFmt"):
        code = _LITERAL.sub("", custom.get("formatCode", "")).lower()
        plain.pop(custom.get("numFmtId"), None)
        if re.search("[ydegb]|aaa", code) and not re.search("[#0?]", code):
            plain[custom.get("numFmtId")] = _DATE_AND_TIME if "h" in code else _DATE
    for style in root.iter("{*}xf"):
        if style.get("numFmtId") in plain:
            style.set("numFmtId", plain[style.get("numFmtId")])
    return bytes(etree.tostring(root, encoding="utf-8"))
