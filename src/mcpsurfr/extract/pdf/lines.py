"""The lines of a PDF's page, with their places and type."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.text import visible

# PDFium joins a word that was broken at a line's end, and leaves this where the hyphen was.
BROKEN = "\ufffe"
_LINE = re.compile(rf"[^\s{BROKEN}](?:[^\r\n{BROKEN}]*[^\s{BROKEN}])?{BROKEN}?")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_FIXED_FONT = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    fixed: bool


def lines_of(layer: pdfium.PdfTextPage) -> Iterator[Line]:
    text = layer.get_text_range(errors="replace")
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    position = units = 0
    for found in _LINE.finditer(text):
        # PDFium counts in UTF-16.
        start = units + found.start() - position
        position, units = found.end(), start + len(found[0].encode("utf-16-le")) // 2
        words = BROKEN.join(map(visible, found[0].split(BROKEN))).strip()
        if not words.strip(BROKEN):
            continue
        first, middle, last = (
            raw.FPDFText_GetCharIndexFromTextIndex(layer, index)
            for index in (start, units - 1 - len(found[0].split()[-1]) // 2, units - 1)
        )
        sizes, fixed = [], True
        for index in (first, middle):
            raw.FPDFText_GetMatrix(layer, index, matrix)
            sizes.append(raw.FPDFText_GetFontSize(layer, index) * abs(complex(matrix.c, matrix.d)))
            if fixed:
                raw.FPDFText_GetFontInfo(layer, index, font, len(font), None)
                fixed = bool(_FIXED_FONT.search(font.value))
        raw.FPDFText_GetLooseCharBox(layer, last, box)
        raw.FPDFText_GetCharOrigin(layer, first, x, y)
        words = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), words)
        yield Line(words, x.value, box.right, y.value, round(max(*sizes, 1), 1), fixed)
