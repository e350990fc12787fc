"""Excel's date formats, replaced by plain ones.

anydoc shows a date as its serial number if its format has an era or a local weekday.
"""

import re
import struct

from lxml import etree

from mcpsurfr.extract.office.archive import parsed

# Excel's numbers for formats: plain ones, and those of its East Asian and Thai editions.
_DATE, _TIME, _DATE_AND_TIME = 14, 21, 22
_LOCAL_DATES = (*range(27, 32), 36, *range(50, 59), *range(71, 75), 77, 81)
_LOCAL_TIMES = (*range(32, 36), 75, 76)

_LITERAL = re.compile(r'"[^"]*+"|\[[^\[\]]*+\]|[\\_*].|general|e[+-]', re.IGNORECASE)
# In an .xls file: a FORMAT record up to its text, and an XF record up to its format's number.
_FORMAT_RECORD = re.compile(rb"\x1e\x04.[\x00-\x02](..)(.)\x00([\x00\x01])", re.DOTALL)
_STYLE_RECORD = re.compile(rb"(\xe0\x00\x14\x00..)(..)", re.DOTALL)
_NUMBER = struct.Struct("<H")


def plain_xlsx_styles(styles: bytes) -> bytes:
    root = parsed(styles)
    custom = root.iterfind("{*}numFmts/{*}numFmt")
    plain = _plain({int(each.get("numFmtId")): each.get("formatCode", "") for each in custom})
    for style in root.iter("{*}xf"):
        if number := plain.get(int(style.get("numFmtId", 0))):
            style.set("numFmtId", str(number))
    return bytes(etree.tostring(root, encoding="utf-8"))


def plain_xls(body: bytes) -> bytes:
    """Only numbers change, in their places, so that the file around them stays whole."""
    codes: dict[int, str] = {}
    for record in _FORMAT_RECORD.finditer(body):
        is_wide = record[3] == b"\x01"
        text = body[record.end() : record.end() + ord(record[2]) * (1 + is_wide)]
        code = text.decode("utf-16-le" if is_wide else "latin-1", "replace")
        codes.setdefault(_NUMBER.unpack(record[1])[0], code)
    plain = {_NUMBER.pack(old): _NUMBER.pack(new) for old, new in _plain(codes).items()}
    return _STYLE_RECORD.sub(lambda style: style[1] + plain.get(style[2], style[2]), body)


def _plain(codes: dict[int, str]) -> dict[int, int]:
    """The plain format for each that is a date's. `codes` are those that the file defines."""
    plain = dict.fromkeys(_LOCAL_DATES, _DATE) | dict.fromkeys(_LOCAL_TIMES, _TIME)
    for number, code in codes.items():
        signs = _LITERAL.sub("", code).lower()
        plain.pop(number, None)
        if re.search("[ydegb]|aaa", signs) and not re.search("[#0?]", signs):
            plain[number] = _DATE_AND_TIME if "h" in signs else _DATE
    return plain
