"""Which of a page's blocks to keep when not all of them fit."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from mcpsurfr import structure
from mcpsurfr.extract.markdown import markdown
from mcpsurfr.page import Block, Page
from mcpsurfr.rank import bm25
from mcpsurfr.rank.document import trail
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.passages import innermost
from mcpsurfr.rank.spans import Span, smallest_parts
from mcpsurfr.rank.terms import Terms
from mcpsurfr.text import CUT

# What a match passes to each next block of its section: more keeps sections whole, and fewer.
_SPREAD = 0.9
# What the top of the page is worth against the best match, since it says what the page is.
_LEAD = 0.5


def json_size(value: object) -> int:
    """In UTF-8 bytes, so that a dense script, which costs more tokens, counts for more."""
    return len(json.dumps(value, ensure_ascii=False).encode())


def within(page: Page, query: str, most_bytes: int) -> tuple[str, bool]:
    """The page's text, in no more than `most_bytes` of JSON, and whether it had to be cut."""
    if sum(len(block.text) for block in page.blocks if block.main) <= most_bytes:
        text = markdown((block for block in page.blocks if block.main), links=False)
        if json_size(text) <= most_bytes:
            return text, False
    blocks = main_blocks(page, most_bytes // 2)
    order = _by_relevance(blocks, query)
    order = order[: bisect_right(list(accumulate(len(blocks[n].text) for n in order)), most_bytes)]
    count = bisect_right(
        range(1, len(order) + 1), most_bytes, key=lambda n: json_size(_excerpt(blocks, order[:n]))
    )
    return _excerpt(blocks, order[:count]), True


def _excerpt(blocks: list[Block], numbers: list[int]) -> str:
    numbers = sorted(numbers)
    while len(numbers) > 1 and blocks[numbers[-1]].kind in ("heading", "term"):
        numbers.pop()
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    texts = (markdown((blocks[number] for _, number in run), links=False) for _, run in runs)
    return f"\n\n[{CUT}]\n\n".join(texts)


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


def _by_relevance(blocks: list[Block], question: str) -> list[int]:
    """Every block's number, the most relevant to `question` first, each after its headings."""
    texts = [block.text for block in blocks]
    terms = Terms.of(question, english=Languages.of(question, texts).results_in_english)
    counts = bm25.count(terms, texts)
    scores: list[float] = bm25.scaled(bm25.scores(counts, terms, terms.asked)).tolist()
    scores[0] = max(scores[0], _LEAD)
    for number in range(1, len(blocks)):
        if not blocks[number].level:
            scores[number] = max(scores[number], _SPREAD * scores[number - 1])
    for number in range(len(blocks) - 1, 0, -1):
        if not blocks[number].level:
            scores[number - 1] = max(scores[number - 1], _SPREAD**2 * scores[number])

    sections = structure.sections(blocks)
    holders = innermost(sections, len(blocks))

    def with_names(number: int) -> list[int]:
        above = trail(sections, holders[number])
        return [*(n for section in above for n in range(section.start, section.body)), number]

    best_first = sorted(range(len(blocks)), key=scores.__getitem__, reverse=True)
    return list(dict.fromkeys(n for number in best_first for n in with_names(number)))
