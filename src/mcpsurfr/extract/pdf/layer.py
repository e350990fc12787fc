"""A page's text layer as lines, by the direction in which they run."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.extract.pdf.lines import BROKEN, SLANTED, Line, Word, turned
from mcpsurfr.text import HAN, KANA, visible

# A gap of this many ems ends a line: lower finds tighter tables, and cuts more justified text.
WIDE_GAP = 0.8
UNKNOWN = "\ufffd"  # Stands for letters whose font does not say what they are.
_MOST_TILT = 0.1  # Of a right angle, as a scan may have.
_WIDEST_LETTER = 1.1  # As a share of its height.

_WORD = re.compile(rf"[^ \t\r\n\xa0\u3000{BROKEN}]++{BROKEN}?")
_LETTER = re.compile(f"(?!ー)[{HAN}{KANA}]")  # Other signs may be turned in a column.
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\ufe10-\ufe19\ufe30-\ufe48]")
_FIXED_FONT = re.compile(rb"courier|mono(?!type)|consol|menlo|cm\w?\w?tt|sftt|nimbusmon", re.I)
_BOLD_FONT = re.compile(rb"bold|black|heavy|cmbx|sfbx|-medi\b", re.I)

_Box = tuple[float, float, float, float]  # Left, bottom, right and top.


class _Placed(NamedTuple):
    """A word, and the box around it on the page."""

    text: str
    first: int  # PDFium's numbers for its first and last characters.
    last: int
    left: float
    bottom: float
    right: float
    top: float
    stacked: bool = False  # One letter of a word that runs down the page.


@dataclass(slots=True)
class Layer:
    # By the right angles that their text is turned anticlockwise.
    lines: dict[int, list[Line]] = field(default_factory=lambda: defaultdict(list))
    unmapped: list[int] = field(default_factory=list)  # The lengths of the unreadable words.

    def chars(self, turns: int) -> int:
        return sum(len(line.text) for line in self.lines[turns])


def read_layer(text_page: pdfium.PdfTextPage) -> Layer:
    return _LayerReader(text_page).read()


class _LayerReader:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._handle = text_page.raw
        self._text: str = text_page.get_text_range(errors="replace")
        self._numbers_agree = len(self._text) == text_page.count_chars()
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)

    def read(self) -> Layer:
        layer = Layer()
        runs = list(self._runs())
        unmapped = {word for _, run in runs for word in self._unmapped(run)}
        if _reads_as_latin("".join(word.text for word in unmapped)):
            unmapped.clear()
        layer.unmapped = [len(word.text) for word in unmapped]
        for order, (turns, run) in enumerate(runs):
            words = (
                [w._replace(text=UNKNOWN) if w in unmapped else w for w in run] if unmapped else run
            )
            line = self._line(words, turns, order)
            if line.text.strip(BROKEN + " "):
                layer.lines[turns].append(line)
        return layer

    def _unmapped(self, run: list[_Placed]) -> list[_Placed]:
        """Its words whose font does not say what their letters are. A sample clears most runs."""

        def is_unmapped(number: int) -> bool:
            return bool(raw.FPDFText_HasUnicodeMapError(self._handle, number) == 1)

        if not any(map(is_unmapped, (run[0].first, run[len(run) // 2].first, run[-1].last))):
            return []
        return [
            word
            for word in run
            if 2 * sum(map(is_unmapped, range(word.first, word.last + 1))) > len(word.text)
        ]

    def _words(self) -> Iterator[_Placed]:
        handle, box, get_box = self._handle, self._box, raw.FPDFText_GetLooseCharBox
        position = units = 0
        for found in _WORD.finditer(self._text):
            text = found[0]
            if self._numbers_agree:
                first, last = found.start(), found.end() - 1
            else:
                # PDFium counts in UTF-16, and counts characters that it leaves out of the text.
                start = units + found.start() - position
                position, units = found.end(), start + len(text.encode("utf-16-le")) // 2
                first = raw.FPDFText_GetCharIndexFromTextIndex(handle, start)
                last = raw.FPDFText_GetCharIndexFromTextIndex(handle, units - 1)
            get_box(handle, first, box)
            left, bottom, right, top = box.left, box.bottom, box.right, box.top
            get_box(handle, last, box)
            end_left, end_bottom, end_right, end_top = box.left, box.bottom, box.right, box.top
            height = max(top - bottom, end_top - end_bottom)
            is_level = abs(top - end_top) < 0.6 * height
            if is_level and abs(end_left - left) < _WIDEST_LETTER * height * len(text):
                left, right = min(left, end_left), max(right, end_right)
                yield _Placed(
                    text, first, last, left, min(bottom, end_bottom), right, max(top, end_top)
                )
            else:
                yield from self._parts(text, first)

    def _parts(self, text: str, first: int) -> Iterator[_Placed]:
        """Of what is not plainly one upright word. It may be turned, or a column of Japanese, or
        cells that stand above one another, between which PDFium may put no space."""
        letters = list(self._letters(text, first))
        unspaced = _LETTER.search(text)
        turns, size = self._type(letters[unspaced.start() if unspaced else 0].first)
        if turns == SLANTED:
            yield _word(letters)
            return
        parts = [[letters[0]]]
        for before, letter in pairwise(letters):
            if not _follows(_upright(before, turns), _upright(letter, turns), size):
                parts.append([])
            parts[-1].append(letter)
        for part in parts:
            word = _word(part)
            if unspaced and not turns and len(part) < 3 and len(_LETTER.findall(word.text)) < 2:
                yield from (letter._replace(stacked=True) for letter in part)
            else:
                yield word

    def _letters(self, text: str, first: int) -> Iterator[_Placed]:
        box = self._box
        for letter in text:
            raw.FPDFText_GetLooseCharBox(self._handle, first, box)
            yield _Placed(letter, first, first, box.left, box.bottom, box.right, box.top)
            first += len(letter.encode("utf-16-le")) // 2

    def _runs(self) -> Iterator[tuple[int, list[_Placed]]]:
        """Words that follow one another closely, with their direction."""
        run: list[_Placed] = []
        turns, size = 0, 0.0
        reach = (0.0, 0.0, 0.0, 0.0)  # The run's length, at its first word's height.
        for word in self._words():
            box = _upright(word, turns)
            is_alike = box[3] - box[1] < 4 * size and not word.stacked
            if run and is_alike and not run[-1].stacked and _follows(reach, box, size):
                run.append(word)
                reach = min(reach[0], box[0]), reach[1], max(reach[2], box[2]), reach[3]
            else:
                if run:
                    yield turns, run
                run = [word]
                turns, size = self._type(word.first)
                turns = 0 if word.stacked else turns
                reach = _upright(word, turns)
        if run:
            yield turns, run

    def _type(self, number: int) -> tuple[int, float]:
        """A character's direction and size."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._handle, number, matrix)
        size = raw.FPDFText_GetFontSize(self._handle, number)
        angle = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
        turns = round(angle) % 4 if abs(angle - round(angle)) < _MOST_TILT else SLANTED
        return turns, max(abs(size) * math.hypot(matrix.c, matrix.d), 1)

    def _line(self, run: list[_Placed], turns: int, order: int) -> Line:
        # Two samples, since a line may start with a footnote's number or a word in other type.
        samples = (run[0].first, (run[-1].first + run[-1].last) // 2)
        sizes = [self._type(number)[1] for number in samples]
        fonts = [self._font_name(number) for number in samples]
        raw.FPDFText_GetCharOrigin(self._handle, samples[sizes[1] > sizes[0]], self._x, self._y)
        words = []
        for word in run:
            left, _, right, _ = _upright(word, turns)
            words.append(Word(word.text, left, right))
        text = " ".join(word.text for word in words)
        if not (text.isascii() and text.isprintable()):
            words = [word._replace(text=_cleaned(word.text)) for word in words]
            text = " ".join(word.text for word in words if word.text)
        size = round(max(sizes), 1)
        left, right = min(word.left for word in words), max(word.right for word in words)
        if run[0].stacked:
            # Its box is too wide if the font is missing, and its origin's height depends on the
            # font's writing mode.
            left, right = self._x.value, self._x.value + size
            baseline = (run[0].top + run[0].bottom) / 2 - 0.38 * size
        else:
            baseline = turned(self._x.value, self._y.value, turns)[1]
        fixed, bold = (all(map(kind.search, fonts)) for kind in (_FIXED_FONT, _BOLD_FONT))
        return Line(text, left, right, baseline, size, order, fixed, bold, words)

    def _font_name(self, number: int) -> bytes:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._handle, number, self._font, len(self._font), None)
        return self._font.value


def _word(letters: list[_Placed]) -> _Placed:
    return _Placed(
        "".join(letter.text for letter in letters),
        letters[0].first,
        letters[-1].last,
        min(letter.left for letter in letters),
        min(letter.bottom for letter in letters),
        max(letter.right for letter in letters),
        max(letter.top for letter in letters),
    )


def _follows(before: _Box, box: _Box, size: float) -> bool:
    """Whether they are close together on one line, in either order."""
    (start, low, end, high), (left, bottom, right, top) = before, box
    is_level = min(top, high) - max(bottom, low) >= 0.4 * min(top - bottom, high - low)
    return is_level and max(left - end, start - right) < WIDE_GAP * size


def _upright(word: _Placed, turns: int) -> _Box:
    if not turns:
        return word.left, word.bottom, word.right, word.top
    (x1, y1), (x2, y2) = turned(word.left, word.bottom, turns), turned(word.right, word.top, turns)
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


def _cleaned(text: str) -> str:
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), visible(text))


def _reads_as_latin(text: str) -> bool:
    """Old TeX fonts have no character map, but number their letters as ASCII does."""
    letters = re.findall("[a-z]", text)
    vowels = sum(letter in "aeiou" for letter in letters)
    return 2 * len(letters) > len(text) and 0.28 < vowels / len(letters) < 0.55
