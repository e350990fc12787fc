"""What is filled into a form or typed onto a page, which its text layer does not hold."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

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
            if value and is_seen and raw.FPDFAnnot_GetRect(note, box):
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


def with_fields(lines: list[Line], fields: list[Field], turns: int) -> list[Line]:
    """Each value joins its label's line, or has a line of its own where the field is."""
    lines = list(lines)
    printed = list(lines)
    for field in fields:
        (x1, y1), (x2, y2) = (turned(*corner, turns) for corner in field.corners)
        left, right, bottom, top = min(x1, x2), max(x1, x2), min(y1, y2), max(y1, y2)
        level = [x for x in printed if bottom - 0.3 * x.size < x.baseline < top - 0.2 * x.size]
        before = [x for x in level if -x.size < left - x.right < LABEL_REACH * x.size]
        after = [x for x in level if -x.size < x.left - right < NEAR * x.size]
        above = [
            x
            for x in printed
            if -x.size < x.baseline - top < NEAR * x.size and x.left < right and left < x.right
        ]
        label = max(before, key=lambda line: line.right, default=None)
        if field.is_box and after and not (label and left - label.right < after[0].left - right):
            label = min(after, key=lambda line: line.left)
            label.text, label.left, label.alone = f"{field.value} {label.text}", left, True
            label.words = [Word(field.value, left, right), *label.words]
        elif label and label.text.endswith((":", "：")):
            end = min(right, left + len(field.value) * label.size / 2)
            label.text, label.right, label.alone = f"{label.text} {field.value}", end, True
            label.words = [*label.words, Word(field.value, left, end)]
        else:
            text = field.value
            if field.name and not (label or above):
                text = f"{text} {field.name}" if field.is_box else f"{field.name}: {text}"
            model = label or (above[0] if above else Line("", 0, 0, 0, _SIZE))
            end = min(right, left + len(text) * model.size / 2)
            baseline = label.baseline if label else top - model.size
            value = Line(text, left, end, baseline, model.size, model.order, alone=True)
            lines.append(replace(value, words=[Word(text, left, end)]))
    return lines
