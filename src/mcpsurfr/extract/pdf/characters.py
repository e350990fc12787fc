"""What PDFium knows of each character of a page, by its number."""

import ctypes
import math
import re
from functools import lru_cache
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.extract.pdf.lines import SLANTED

_MOST_TILT = 0.1  # Of a right angle, as a scan may have.
_FIXED_FONT = re.compile(rb"courier|mono(?!type)|consol|menlo|cm\w?\w?tt|sftt|nimbusmon", re.I)
_BOLD_FONT = re.compile(rb"bold|black|heavy|cmbx|sfbx|-medi\b", re.I)
_FONT_NAME_BYTES = 128


def _unchecked(function: Any) -> Any:
    """Without the check of its arguments' types, which is over half of a call's time."""
    copy = ctypes.cast(function, type(function))
    copy.restype = function.restype
    return copy


_get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_get_font_info = _unchecked(raw.FPDFText_GetFontInfo)
_get_font_size = _unchecked(raw.FPDFText_GetFontSize)
_get_matrix = _unchecked(raw.FPDFText_GetMatrix)
_get_origin = _unchecked(raw.FPDFText_GetCharOrigin)
_get_number = _unchecked(raw.FPDFText_GetCharIndexFromTextIndex)
_has_map_error = _unchecked(raw.FPDFText_HasUnicodeMapError)


class Characters:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._handle = text_page.raw
        self._box = (ctypes.c_float * 4)()
        self._edges = memoryview(self._box).cast("B").cast("f")
        self._matrix = (ctypes.c_float * 6)()
        self._x, self._y = (ctypes.c_double * 1)(), (ctypes.c_double * 1)()
        self._font = ctypes.create_string_buffer(_FONT_NAME_BYTES)
        self._font_bytes = ctypes.c_ulong(_FONT_NAME_BYTES)

    def number_at(self, text_index: int) -> int:
        number: int = _get_number(self._handle, text_index)
        return number

    def box(self, number: int) -> list[float]:
        """Its left, top, right and bottom."""
        _get_box(self._handle, number, self._box)
        return self._edges.tolist()  # type: ignore[return-value]

    def origin(self, number: int) -> tuple[float, float]:
        _get_origin(self._handle, number, self._x, self._y)
        return self._x[0], self._y[0]

    def direction_and_size(self, number: int) -> tuple[int, float]:
        _get_matrix(self._handle, number, self._matrix)
        a, b, c, d = self._matrix[:4]
        return _direction_and_size(a, b, c, d, _get_font_size(self._handle, number))

    def is_fixed_and_is_bold(self, number: int) -> tuple[bool, bool]:
        self._font.value = b""
        _get_font_info(self._handle, number, self._font, self._font_bytes, None)
        return _is_fixed_and_is_bold(self._font.value)

    def is_unmapped(self, number: int) -> bool:
        """Whether its font does not say what letter it is."""
        return bool(_has_map_error(self._handle, number) == 1)


@lru_cache
def _direction_and_size(a: float, b: float, c: float, d: float, size: float) -> tuple[int, float]:
    angle = math.atan2(b * size, a * size) / (math.pi / 2)
    turns = round(angle) % 4 if abs(angle - round(angle)) < _MOST_TILT else SLANTED
    return turns, max(abs(size) * math.hypot(c, d), 1)


@lru_cache
def _is_fixed_and_is_bold(font: bytes) -> tuple[bool, bool]:
    return bool(_FIXED_FONT.search(font)), bool(_BOLD_FONT.search(font))
