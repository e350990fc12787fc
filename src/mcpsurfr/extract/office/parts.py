"""An office file's parts, amended where anydoc would misread them or leave text out in silence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from mcpsurfr.extract.office.archive import Archive, packed, parsed
from mcpsurfr.extract.office.date_styles import plain_xlsx_styles
from mcpsurfr.extract.office.workbook import amended_sheets

_PICTURES_AND_OBJECTS = re.compile(r"(?:^|/)(?:media|embeddings|fonts|Pictures|Thumbnails)/")
_WORD_TEXT = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_SLIDE = re.compile(r"ppt/slides/[^/]+\.xml")
_COMMENTS = re.compile(r"(?:word|xl|ppt)/comments")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_TITLE = """<p:sp xmlns:p="{p}" xmlns:a="{a}">
<p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr>
<p:spPr/><p:txBody><a:p><a:r><a:t>(untitled slide)</a:t></a:r></a:p></p:txBody></p:sp>"""


@dataclass(slots=True)
class Amended:
    body: bytes
    gaps: list[str] = field(default_factory=list)
    is_cut: bool = False


def amended(archive: Archive) -> Amended:
    sheets = amended_sheets(archive)
    parts = dict(sheets.parts)
    for name in archive.names:
        if name not in parts:
            data = b"" if _PICTURES_AND_OBJECTS.search(name) else archive.read(name)
            parts[name] = _amended_part(name, data)
    return Amended(packed(parts), [*sheets.gaps, *_gaps(parts)], sheets.is_cut)


def _amended_part(name: str, data: bytes) -> bytes:
    if name == "xl/styles.xml":
        return plain_xlsx_styles(data)
    if _WORD_TEXT.fullmatch(name) and (b"vanish" in data or b"superscript" in data):
        return _as_shown(data)
    return _titled(data) if _SLIDE.fullmatch(name) else data


def _gaps(parts: dict[str, bytes]) -> Iterator[str]:
    if any(_COMMENTS.match(name) and re.search(rb"[:<]te?x?t?[ >]", parts[name]) for name in parts):
        yield "its comments are not read"


def _as_shown(data: bytes) -> bytes:
    """Hidden text goes, and raised digits stay raised, or 10⁶ would read as 106."""
    root = parsed(data)
    for mark in list(root.iter("{*}vanish", "{*}vertAlign")):
        run = mark.getparent().getparent()
        value = next(iter(mark.values()), "true")
        is_hidden = mark.tag.endswith("vanish") and value not in ("0", "false", "off")
        for text in run.iterfind("{*}t"):
            if is_hidden:
                text.text = ""
            elif value == "superscript":
                text.text = (text.text or "").translate(_RAISED)
    return bytes(etree.tostring(root, encoding="utf-8"))


def _titled(slide: bytes) -> bytes:
    """A slide with no title would seem to be part of the one before it."""
    root = parsed(slide)
    shapes = root.find(".//{*}spTree")
    has_title = any(
        shape.find(".//{*}t") is not None and kind.get("type") in ("title", "ctrTitle")
        for shape in root.iter("{*}sp")
        for kind in shape.iter("{*}ph")
    )
    if shapes is None or has_title or not {"p", "a"} <= root.nsmap.keys():
        return slide
    shapes.insert(0, parsed(_TITLE.format(p=root.nsmap["p"], a=root.nsmap["a"]).encode()))
    return bytes(etree.tostring(root, encoding="utf-8"))
