"""What is filled into a form or typed onto a page, which its text layer does not hold."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.extract.pdf.lines import Line, Word, turned
from mcpsurfr.text import one_line

# More reads all of a denser form. Each field is compared with each of the page's lines.
MAX_FIELDS = 1_000
# How far a printed label may be from its field, in ems: to the left, and beside a box or above.
LABEL_REACH = 25.0
NEAR = 2.0
_SIZE = 10.0  # Of a field's text, on a page with no other.

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


@dataclass(frozen=True, slots=True)
class Field:
    value: str
    name: str  # For when no label is printed beside it.
    is_box: bool
    corners: tuple[tuple[float, float], tuple[float, float]]


def fields_of(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[Field]:
    box = raw.FS_RECTF()
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        try:
            subtype = raw.FPDFAnnot_GetSubtype(note)
            if subtype == raw.FPDF_ANNOT_WIDGET and document.formenv:
                value, name, is_box = _filled(document.formenv.raw, note)
            elif subtype == raw.FPDF_ANNOT_FREETEXT:
                value, name, is_box = (
                    _text(raw.FPDFAnnot_GetStringValue, note, b"Contents"),
                    "",
                    False,
                )
            else:
                continue
            is_seen = not raw.FPDFAnnot_GetFlags(note) & _UNSEEN
            if is_seen and raw.FPDFAnnot_GetRect(note, box):
                yield Field(value, name, is_box, ((box.left, box.bottom), (box.right, box.top)))
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _filled(form: Any, widget: Any) -> tuple[str, str, bool]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _text(raw.FPDFAnnot_GetFormFieldName, form, widget)
    if kind in _BOXES:
        if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
            name += ": " + _text(raw.FPDFAnnot_GetFormFieldExportValue, form, widget)
        return "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else "[ ]", name, True
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in (*_CHOICES, raw.FPDF_FORMFIELD_TEXTFIELD) or is_secret:
        return "", name, False
    # A choice's value is a code, and its option has the words that are shown.
    chosen = [
        _text(raw.FPDFAnnot_GetOptionLabel, form, widget, option)
        for option in range(raw.FPDFAnnot_GetOptionCount(form, widget) if kind in _CHOICES else 0)
        if raw.FPDFAnnot_IsOptionSelected(form, widget, option)
    ]
    return ", ".join(chosen) or _text(raw.FPDFAnnot_GetFormFieldValue, form, widget), name, False


def _text(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", "replace"))


class _Place(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    def is_level(self, line: Line) -> bool:
        return self.bottom - 0.3 * line.size < line.baseline < self.top - 0.2 * line.size


def with_fields(lines: list[Line], fields: list[Field], turns: int) -> list[Line]:
    """Each value joins its label's line, or has a line of its own where its field is."""
    places = [_place(field, turns) for field in fields]
    added = []
    for field, place in zip(fields, places, strict=True):
        if not field.value:
            continue
        before, after, above = _labels(lines, place)
        is_nearer = after and not (before and place.left - before.right < after.left - place.right)
        if field.is_box and after and is_nearer:
            after.text, after.left, after.alone = f"{field.value} {after.text}", place.left, True
            after.words = [Word(field.value, place.left, place.right), *after.words]
        # Several fields beside one label are a table's row.
        elif before and (_has_colon(before) or sum(x.is_level(before) for x in places) == 1):
            word = _word(field.value, place, before.size)
            before.text += f" {word.text}" if _has_colon(before) else f": {word.text}"
            before.right, before.alone, before.words = word.right, True, [*before.words, word]
        else:
            added.append(_own_line(field, place, before, above))
    return lines + added


def _place(field: Field, turns: int) -> _Place:
    (x1, y1), (x2, y2) = (turned(*corner, turns) for corner in field.corners)
    return _Place(min(x1, x2), max(x1, x2), min(y1, y2), max(y1, y2))


def _labels(lines: list[Line], place: _Place) -> tuple[Line | None, Line | None, Line | None]:
    """The nearest text before the field, after it and above it."""
    level = [line for line in lines if place.is_level(line)]
    before = (x for x in level if -x.size < place.left - x.right < LABEL_REACH * x.size)
    after = (x for x in level if -x.size < x.left - place.right < NEAR * x.size)
    over = (x for x in lines if x.left < place.right and place.left < x.right)
    return (
        max(before, key=lambda line: line.right, default=None),
        min(after, key=lambda line: line.left, default=None),
        next((x for x in over if -x.size < x.baseline - place.top < NEAR * x.size), None),
    )


def _has_colon(label: Line) -> bool:
    return label.text.endswith((":", "：", "?", "？"))


def _word(text: str, place: _Place, size: float) -> Word:
    return Word(text, place.left, min(place.right, place.left + len(text) * size / 2))


def _own_line(field: Field, place: _Place, before: Line | None, above: Line | None) -> Line:
    label, text = before or above, field.value
    if field.name and not label:
        text = f"{text} {field.name}" if field.is_box else f"{field.name}: {text}"
    size, order = (label.size, label.order) if label else (_SIZE, 0)
    word = _word(text, place, size)
    baseline = before.baseline if before else place.top - size
    return Line(text, word.left, word.right, baseline, size, order, words=[word], alone=True)
