"""A PDF's text layer as headings, paragraphs and code, each with its page."""

import ctypes
import re
import statistics
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mcpsurfr.extract.dates import iso_date
from mcpsurfr.extract.markdown import escape_lines, escape_links
from mcpsurfr.extract.unspaced import unwrapped
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import MAX_BLOCKS, Block, Download, Page
from mcpsurfr.text import one_line, visible

MAX_PAGES = 500
# Type this much larger than the body's is a heading: lower finds more, and mistakes lead-ins.
HEADING_SIZE = 1.15
# Lines this much further apart than usual part paragraphs: lower splits at formulas.
PARAGRAPH_GAP = 1.25

# PDFium joins a word that was broken at a line's end, and leaves this where the hyphen was.
_BROKEN = "\ufffe"
_LINE = re.compile(rf"[^\s{_BROKEN}](?:[^\r\n{_BROKEN}]*[^\s{_BROKEN}])?{_BROKEN}?")
_BROKEN_WORD = re.compile(rf"(\w{{0,40}}){_BROKEN}\n?(\w{{0,40}})")
_MARKER = re.compile(r"(?:[•◦▪■●‣\uf0a7\uf0b7] ?|[-–*] |(\d{1,3}[.)]) )(?=\S)")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_FIXED_FONT = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
# PDFium is not safe to call from two threads.
_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    fixed: bool


def read_pdf(download: Download) -> Page:
    with _lock:
        try:
            document = pdfium.PdfDocument(download.body)
        except pdfium.PdfiumError as error:
            locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise Unreadable(Cause.ENCRYPTED if locked else Cause.BROKEN_FILE, "PDF") from None
        with closing(document):
            count = len(document)
            read = [_page_lines(document, n) for n in range(min(count, MAX_PAGES))]
            title, created = (_metadata(document, key) for key in ("Title", "CreationDate"))
    pages = [lines or [] for lines in read]
    if not any(pages):
        raise Unreadable(Cause.BROKEN_FILE if None in read else Cause.SCANNED, "PDF")
    found = _with_structure(_blocks(pages))
    blocks = tuple(islice(found, MAX_BLOCKS))
    if not any(block.main for block in blocks):
        blocks = tuple(replace(block, main=True) for block in blocks)
    return Page(
        download.url,
        title or next((block.text for block in blocks[:5] if block.kind == "heading"), ""),
        blocks,
        date=iso_date(created.removeprefix("D:")[:8]),
        truncated=download.truncated or count > MAX_PAGES or None in read or any(found),
    )


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return one_line(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _page_lines(document: pdfium.PdfDocument, number: int) -> list[_Line] | None:
    """None for a damaged page, which need not lose the others."""
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            return list(_lines(layer))
    except pdfium.PdfiumError:
        return None


def _lines(layer: pdfium.PdfTextPage) -> Iterator[_Line]:
    text = layer.get_text_range(errors="replace")
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    position = units = 0
    for found in _LINE.finditer(text):
        # PDFium counts in UTF-16.
        start = units + found.start() - position
        position, units = found.end(), start + len(found[0].encode("utf-16-le")) // 2
        words = _BROKEN.join(map(visible, found[0].split(_BROKEN))).strip()
        if not words.strip(_BROKEN):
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
        yield _Line(words, x.value, box.right, y.value, round(max(*sizes, 1), 1), fixed)


def _blocks(pages: list[list[_Line]]) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    compounds = {word.lower() for lines in pages for line in lines for word in _compounds(line)}
    edges = Counter(_shape(line) for lines in pages for line in {*lines[:1], *lines[-1:]})
    for number, lines in enumerate(pages, 1):
        for group in _paragraphs(lines):
            line = group[0]
            running = (
                len(group) == 1
                and (line is lines[0] or line is lines[-1])
                and line.size < body * HEADING_SIZE
                and edges[_shape(line)] >= (3 if line.text.isdecimal() else max(3, len(pages) / 3))
                and len(lines) > 3
            )
            yield replace(_block(group, body, compounds), page=number, main=not running)


def _with_structure(blocks: Iterator[Block]) -> Iterator[Block]:
    """A number for each run of items, and `#page=N`, as viewers take it, for the first block of a
    page and for its headings."""
    group = page = 0
    in_list = False
    for block in blocks:
        anchors = (f"page={block.page}",) if block.level or block.page != page else ()
        page = block.page
        if block.main:  # A list goes on past a running head.
            group += block.kind == "item" and not in_list
            in_list = block.kind == "item"
        yield replace(block, anchors=anchors, groups=(group,) if block.kind == "item" else ())


def _compounds(line: _Line) -> list[str]:
    return [word.strip(".,;:()") for word in line.text.split() if "-" in word]


def _shape(line: _Line) -> tuple[str, int]:
    """What a running head or foot has in common from page to page."""
    return re.sub(r"\d+", "", line.text), round(line.baseline)


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    steps = [(a.baseline - b.baseline) / b.size for a, b in pairwise(lines)]
    usual = statistics.median_low([step for step in steps if 0.8 < step < 2.6] or [1.2])
    start = 0
    for n, (before, line) in enumerate(pairwise(lines), 1):
        step = steps[n - 1]
        if before.fixed and line.fixed:
            ends = not 0 <= step < 3 * usual
        elif before.text.endswith(_BROKEN):
            ends = False
        else:
            near = lines[max(0, n - 4) : n + 3]
            column = (o for o in near if abs(o.left - before.left) < 4 * before.size)
            room = max((other.right for other in column), default=0) - before.right
            ends = (
                step > usual * PARAGRAPH_GAP
                or (step < -1 and not line.text[0].islower())
                or abs(line.size - before.size) > 0.1 * line.size
                or bool(_MARKER.match(line.text))
                or (step > 0.5 and room > _first_word_width(line) + 2 * line.size)
            )
        if ends:
            yield lines[start:n]
            start = n
    if lines:
        yield lines[start:]


def _first_word_width(line: _Line) -> float:
    """Had there been room for it on the line before, that line was ended on purpose."""
    word = line.text.split()[0]
    return line.size * (2 if unicodedata.east_asian_width(word[0]) in "WF" else 0.6 * len(word))


def _block(lines: list[_Line], body: float, compounds: set[str]) -> Block:
    if all(line.fixed for line in lines):
        margin = min(line.left for line in lines)
        indents = (min(80, round((line.left - margin) / (0.6 * line.size))) for line in lines)
        code = "\n".join(" " * n + line.text for n, line in zip(indents, lines, strict=True))
        return Block("code", code.replace(_BROKEN, "-"))

    def mend(found: re.Match[str]) -> str:
        hyphenated = f"{found[1]}-{found[2]}"
        keep = hyphenated.lower() in compounds or not found[2][:1].islower()
        return hyphenated if keep else found[1] + found[2]

    text = "\n".join(line.text for line in lines)
    if _BROKEN in text:
        text = _BROKEN_WORD.sub(mend, text)
    text = escape_links(one_line(unwrapped(text)))
    size = lines[0].size / body
    if size >= HEADING_SIZE and len(text) < 200:
        return Block("heading", text, level=1 if size > 1.6 else 2 if size > 1.3 else 3)
    if marker := _MARKER.match(text):
        return Block("item", f"{marker[1] or '-'} {escape_lines(text[marker.end() :])}")
    return Block("prose", escape_lines(text))
