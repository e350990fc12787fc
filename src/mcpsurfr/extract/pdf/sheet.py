"""One page of a PDF as lines in reading order, and what is missing from them."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec.structs import replace

from mcpsurfr.extract.links import MAX_LINKS, MAX_URL
from mcpsurfr.extract.pdf.columns import regions
from mcpsurfr.extract.pdf.drawing import Drawing, survey
from mcpsurfr.extract.pdf.forms import MAX_FIELDS, Field, fields_of, with_fields
from mcpsurfr.extract.pdf.grids import with_grids
from mcpsurfr.extract.pdf.layer import UNKNOWN, Layer, read_layer
from mcpsurfr.extract.pdf.lines import DOWNWARD, SLANTED, Line
from mcpsurfr.extract.pdf.tables import with_tables
from mcpsurfr.extract.pdf.vertical import turn_columns, without_ruby

# A page that is mostly images is a scan if it has no more text than a stamp or a page number.
STAMP_CHARS = 60
# With no text and this many shapes, a page's letters are drawn as outlines.
OUTLINE_PATHS = 50
# Fewer unreadable letters on a page, or lone ones, are bullets or a formula's signs, which are
# only marked in the text.
LEAST_UNMAPPED = 8


class Loss(Enum):
    """Each has its words for one page, and for several."""

    DAMAGED = "is damaged", "are damaged"
    SCANNED = "has no text layer", "have no text layer"
    UNMAPPED = "uses a font with no character map", "use a font with no character map"
    FIELDS = "has more form fields than are read", "have more form fields than are read"


@dataclass(frozen=True, slots=True)
class Sheet:
    lines: list[Line] = field(default_factory=list)
    references: list[tuple[str, str]] = field(default_factory=list)  # Links, with their texts.
    loss: Loss | None = None


def read_sheet(document: pdfium.PdfDocument, number: int) -> Sheet:
    """`number` counts from 1. A damaged page need not lose the others, and so never raises."""
    try:
        with closing(document[number - 1]) as page:
            drawing = survey(page)
            with closing(page.get_textpage()) as text_page:
                layer = read_layer(text_page)
                references = list(islice(_references(document, page, text_page), MAX_LINKS))
            fields = list(islice(fields_of(document, page), MAX_FIELDS + 1))
            lines = list(_in_order(layer, drawing, fields[:MAX_FIELDS]))
            width, height = page.get_size()
    except pdfium.PdfiumError:
        return Sheet(loss=Loss.DAMAGED)
    for line in lines:
        line.words = ()  # They have served, and are most of what a long PDF would keep in memory.
    chars = sum(map(layer.chars, layer.lines))
    is_scan = chars < STAMP_CHARS and 2 * drawing.image_area > width * height
    in_words = sum(length for length in layer.unmapped if length > 1)
    if in_words >= LEAST_UNMAPPED or 4 * len(layer.unmapped) > chars:
        readable = [line for line in lines if line.table or line.text.strip(UNKNOWN + " ")]
        return Sheet(readable, references, Loss.UNMAPPED)
    if is_scan or (not lines and (drawing.image_area or len(drawing.paths) > OUTLINE_PATHS)):
        return Sheet(lines, references, Loss.SCANNED)
    return Sheet(lines, references, Loss.FIELDS if len(fields) > MAX_FIELDS else None)


def _in_order(layer: Layer, drawing: Drawing, fields: list[Field]) -> Iterator[Line]:
    """The direction that most of the text has comes first, unless a title stands over it."""
    turn_columns(layer.lines)
    segments = drawing.segments()
    directions = sorted(layer.lines.keys() - {SLANTED}, key=lambda turns: -layer.chars(turns))
    main = directions[0]
    if main == DOWNWARD and _has_title_above(layer):
        directions.sort(key=bool)
    for turns in directions:
        lines = without_ruby(layer.lines[turns])
        if turns == main:
            lines = with_fields(lines, fields, turns)
        for rows in regions(with_grids(lines, segments, turns) if lines else []):
            yield from with_tables(rows)
    if slanted := layer.lines[SLANTED]:
        yield replace(slanted[0], text=" ".join(line.text for line in slanted), alone=True)


def _has_title_above(layer: Layer) -> bool:
    top = -min(line.left for line in layer.lines[DOWNWARD])
    return any(line.baseline > top for line in layer.lines[0])


def _references(
    document: pdfium.PdfDocument, page: pdfium.PdfPage, layer: pdfium.PdfTextPage
) -> Iterator[tuple[str, str]]:
    """The address of each link that has one, and the text under it."""
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    address = ctypes.create_string_buffer(MAX_URL)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(document, action, address, len(address)) if action else 0
        if 1 < size <= len(address) and raw.FPDFLink_GetAnnotRect(link, box):
            left, right = sorted((box.left, box.right))
            bottom, top = sorted((box.bottom, box.top))
            text = layer.get_text_bounded(left, bottom, right, top)
            yield address.value.decode(errors="replace"), text
