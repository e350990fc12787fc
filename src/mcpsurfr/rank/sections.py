"""Which of a page's blocks to keep when not all of them fit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mcpsurfr.page import Block, Page
from mcpsurfr.rank.bm25 import Pool, scaled
from mcpsurfr.rank.passages import Span, smallest_parts
from mcpsurfr.rank.terms import Terms, is_english

# What a match passes to each next block of its section: more keeps sections whole, and fewer.
_SPREAD = 0.9
# What the top of the page is worth against the best match, since it says what the page is.
_LEAD = 0.5


def main_blocks(page: Page, most_bytes: int) -> list[Block]:
    """The main content, with any block over `most_bytes` divided so that no budget is stuck."""
    blocks: list[Block] = []
    for number, block in enumerate(page.blocks):
        if not block.main:
            continue
        if len(block.header.encode()) > most_bytes:
            block = replace(block, header="")
        if len((block.linked or block.text).encode()) <= most_bytes:
            blocks.append(block)
            continue
        spans = smallest_parts(page, Span(number, 0, len(block.text)))
        for text in _filled((block.text[span.start : span.end] for span in spans), most_bytes):
            text = text if block.kind == "verbatim" else text.rstrip()
            blocks.append(replace(block, text=text, linked=""))
    return blocks


def _filled(parts: Iterable[str], most_bytes: int) -> Iterator[str]:
    text, size = "", 0
    for part in parts:
        step = len(part) if len(part.encode()) <= most_bytes else most_bytes // 4
        for piece in (part[start : start + step] for start in range(0, len(part), step)):
            if size + len(piece.encode()) > most_bytes:
                yield text
                text, size = "", 0
            text, size = text + piece, size + len(piece.encode())
    yield text


def by_bearing(blocks: list[Block], question: str) -> list[int]:
    """Every block's number, those that bear most on `question` first, each after its headings."""
    texts = [block.text for block in blocks]
    terms = Terms(question, (), english=is_english(question, texts))
    pool = Pool(terms)
    pool.add(pool.count(texts, [""] * len(texts)))
    scores: list[float] = scaled(pool.scores(terms.asked)).tolist()
    scores[0] = max(scores[0], _LEAD)
    for number in range(1, len(blocks)):
        if not blocks[number].level:
            scores[number] = max(scores[number], _SPREAD * scores[number - 1])
    for number in range(len(blocks) - 1, 0, -1):
        if not blocks[number].level:
            scores[number - 1] = max(scores[number - 1], _SPREAD**2 * scores[number])

    headings: list[tuple[int, ...]] = []
    trail: tuple[int, ...] = ()
    for number, block in enumerate(blocks):
        if block.level:
            trail = (*(above for above in trail if blocks[above].level < block.level), number)
        headings.append(trail)
    best_first = sorted(range(len(blocks)), key=scores.__getitem__, reverse=True)
    return list(dict.fromkeys(n for number in best_first for n in (*headings[number], number)))
