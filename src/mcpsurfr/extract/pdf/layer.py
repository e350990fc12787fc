"""A page's text layer as lines, by the direction in which they run."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import pypdfium2 as pdfium
from msgspec import Struct
from msgspec.structs import replace

from mcpsurfr.extract.pdf.characters import Characters
from mcpsurfr.extract.pdf.lines import BROKEN, SLANTED, Line, Word, turned
from mcpsurfr.text import HAN, KANA, visible

# A gap of this many ems ends a line: lower finds tighter tables, and cuts more justified text.
WIDE_GAP = 0.8
UNKNOWN = "\ufffd"  # Stands for letters whose font does not say what they are.
_WIDEST_LETTER = 1.1  # As a share of its height.

_WORD = re.compile(rf"[^ \t\r\n\xa0\u3000{BROKEN}]++{BROKEN}?")
_LETTER = re.compile(f"(?!ー)[{HAN}{KANA}]")  # Other signs may be turned in a column.
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\ufe10-\ufe19\ufe30-\ufe48]")

_Box = tuple[float, float, float, float]  # Left, bottom, right and top.


class _Placed(Struct, frozen=True, gc=False):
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
        self._characters = Characters(text_page)
        self._text: str = text_page.get_text_range(errors="replace")
        self._numbers_agree = len(self._text) == text_page.count_chars()

    def read(self) -> Layer:
        layer = Layer()
        runs = list(self._runs())
        unmapped = {word for _, _, run in runs for word in self._unmapped(run)}
        if _reads_as_latin("".join(word.text for word in unmapped)):
            unmapped.clear()
        layer.unmapped = [len(word.text) for word in unmapped]
        for order, (turns, size, run) in enumerate(runs):
            words = (
                [replace(w, text=UNKNOWN) if w in unmapped else w for w in run] if unmapped else run
            )
            line = self._line(words, turns, size, order)
            if line.text.strip(BROKEN + " "):
                layer.lines[turns].append(line)
        return layer

    def _unmapped(self, run: list[_Placed]) -> list[_Placed]:
        """Its words whose font does not say what their letters are. A sample clears most runs."""
        is_unmapped = self._characters.is_unmapped
        if not any(map(is_unmapped, (run[0].first, run[len(run) // 2].first, run[-1].last))):
            return []
        return [
            word
            for word in run
            if 2 * sum(map(is_unmapped, range(word.first, word.last + 1))) > len(word.text)
        ]

    def _words(self) -> Iterator[_Placed]:
        characters = self._characters
        position = units = 0
        for found in _WORD.finditer(self._text):
            text = found[0]
            if self._numbers_agree:
                first, last = found.start(), found.end() - 1
            else:
                # PDFium counts in UTF-16, and counts characters that it leaves out of the text.
                start = units + found.start() - position
                position, units = found.end(), start + len(text.encode("utf-16-le")) // 2
                first = characters.number_at(start)
                last = characters.number_at(units - 1)
            left, top, right, bottom = characters.box(first)
            end_left, end_top, end_right, end_bottom = characters.box(last)
            # Nearly every word is like this, and needs none of the comparisons below.
            is_even = top == end_top and bottom == end_bottom and right <= end_right
            if is_even and 0 <= end_left - left < _WIDEST_LETTER * (top - bottom) * len(text):
                yield _Placed(text, first, last, left, bottom, end_right, top)
                continue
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
        turns, size = self._characters.direction_and_size(
            letters[unspaced.start() if unspaced else 0].first
        )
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
                yield from (replace(letter, stacked=True) for letter in part)
            else:
                yield word

    def _letters(self, text: str, first: int) -> Iterator[_Placed]:
        for letter in text:
            left, top, right, bottom = self._characters.box(first)
            yield _Placed(letter, first, first, left, bottom, right, top)
            first += len(letter.encode("utf-16-le")) // 2

    def _runs(self) -> Iterator[tuple[int, float, list[_Placed]]]:
        """Words that follow one another closely, with the first one's direction and size."""
        run: list[_Placed] = []
        turns, size = 0, 0.0
        start = low = end = high = 0.0  # The run's length, at its first word's height.
        for word in self._words():
            left, bottom, right, top = box = _upright(word, turns)
            is_alike = run and top - bottom < 4 * size and not word.stacked and not run[-1].stacked
            if is_alike and _follows((start, low, end, high), box, size):
                run.append(word)
                if left < start:
                    start = left
                if right > end:
                    end = right
            else:
                if run:
                    yield turns, size, run
                run = [word]
                turns, size = self._characters.direction_and_size(word.first)
                turns = 0 if word.stacked else turns
                start, low, end, high = _upright(word, turns)
        if run:
            yield turns, size, run

    def _line(self, run: list[_Placed], turns: int, size: float, order: int) -> Line:
        # Two samples, since a line may start with a footnote's number or a word in other type.
        first, late = run[0].first, (run[-1].first + run[-1].last) // 2
        _, late_size = self._characters.direction_and_size(late)
        x, y = self._characters.origin(late if late_size > size else first)
        size = round(max(size, late_size), 1)
        fixed, bold = self._characters.is_fixed_and_is_bold(first)
        if fixed or bold:
            ends_fixed, ends_bold = self._characters.is_fixed_and_is_bold(late)
            fixed, bold = fixed and ends_fixed, bold and ends_bold
        words = _upright_words(run, turns)
        text = " ".join([word.text for word in words])
        if not (text.isascii() and text.isprintable()) and _cleaned(text) != text:
            words = [replace(word, text=_cleaned(word.text)) for word in words]
            text = " ".join(word.text for word in words if word.text)
        if run[0].stacked:
            # Its box is too wide if the font is missing, and its origin's height depends on the
            # font's writing mode.
            left, right = x, x + size
            baseline = (run[0].top + run[0].bottom) / 2 - 0.38 * size
        else:
            left, right = min([word.left for word in words]), max([word.right for word in words])
            baseline = turned(x, y, turns)[1]
        return Line(text, left, right, baseline, size, order, fixed, bold, words)


def _upright_words(run: list[_Placed], turns: int) -> list[Word]:
    if not turns:
        return [Word(word.text, word.left, word.right) for word in run]
    boxes = ((word.text, _upright(word, turns)) for word in run)
    return [Word(text, left, right) for text, (left, _, right, _) in boxes]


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
    if left - end >= WIDE_GAP * size or start - right >= WIDE_GAP * size:
        return False
    if low == bottom <= top == high:
        return True
    return min(top, high) - max(bottom, low) >= 0.4 * min(top - bottom, high - low)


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
