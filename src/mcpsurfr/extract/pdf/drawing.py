"""What a page draws besides its text: rules and images."""

import ctypes
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

# More finds the rules of a larger table, and spends longer on a map or a chart.
MAX_SEGMENTS = 20_000
MAX_NESTING = 8
# A filled box this thin is a rule, in points.
THIN = 3.0

Point = tuple[float, float]
Segment = tuple[Point, Point]


@dataclass(slots=True)
class Drawing:
    paths: list[tuple[Any, pdfium.PdfMatrix]] = field(default_factory=list)
    image_area: float = 0

    def segments(self) -> list[Segment]:
        """Its straight strokes. The page must still be open."""
        found = (segment for path in self.paths for segment in _segments(*path))
        return list(islice(found, MAX_SEGMENTS))


def survey(page: pdfium.PdfPage) -> Drawing:
    """To be called before the page's text is read, some of which it uncovers."""
    drawing = Drawing()
    count = raw.FPDFPage_CountObjects(page)
    objects = (raw.FPDFPage_GetObject(page.raw, n) for n in range(count))
    _survey(objects, pdfium.PdfMatrix(), drawing, 0)
    return drawing


def _survey(objects: Iterable[Any], matrix: pdfium.PdfMatrix, drawing: Drawing, depth: int) -> None:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
            if right.value - left.value < 0.01 and not _is_embedded(item):
                _give_width(item)
        elif kind == raw.FPDF_PAGEOBJ_PATH and len(drawing.paths) < MAX_SEGMENTS:
            drawing.paths.append((item, matrix))
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            placed = _matrix_of(item).multiply(matrix)
            drawing.image_area += abs(placed.a * placed.d - placed.b * placed.c)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_NESTING:
            count = raw.FPDFFormObj_CountObjects(item)
            parts = [raw.FPDFFormObj_GetObject(item, n) for n in range(count)]
            _survey(parts, _matrix_of(item).multiply(matrix), drawing, depth + 1)


def _is_embedded(text: Any) -> bool:
    return bool(raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text)) == 1)


def _give_width(text: Any) -> None:
    """PDFium skips text with no width, which is what a column of Japanese has on a machine with
    no font for it. An outline gives it one, once a transformation has it measured again."""
    raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
    raw.FPDFPageObj_SetStrokeWidth(text, 1)
    raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)


def _matrix_of(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _segments(path: Any, outer: pdfium.PdfMatrix) -> Iterator[Segment]:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    matrix = _matrix_of(path).multiply(outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[Point]] = [[]]
    for n in range(min(raw.FPDFPath_CountSegments(path), MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, n)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    for points in outlines:
        if len(points) < 2:
            continue
        if stroke.value:
            yield from pairwise(points)
        elif fill.value:
            xs, ys = zip(*points, strict=True)
            if min(max(xs) - min(xs), max(ys) - min(ys)) < THIN:
                yield (min(xs), min(ys)), (max(xs), max(ys))
