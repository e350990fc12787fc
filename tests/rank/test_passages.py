import time
from typing import NamedTuple

import pytest
from hypothesis import given

from mcpsurfr.page import Block
from mcpsurfr.rank.document import trail
from mcpsurfr.rank.passages import PASSAGE_BYTES
from mcpsurfr.rank.spans import Span, smallest_parts, text_of
from mcpsurfr.rank.terms import Terms
from tests.pages import PAGES, document, filler, heading, page


class Split(NamedTuple):
    spans: tuple
    headings: tuple
    text: str
    first: Block


def split(made):
    indexed = document(made, Terms.of("kiwi", english=True))
    return [
        Split(
            passage.spans,
            tuple(section.name for section in trail(indexed.index.sections, passage.section)),
            indexed.text(number),
            made.blocks[passage.spans[0].block],
        )
        for number, passage in enumerate(indexed.index.passages)
    ]


def sentences(text):
    made = page(text)
    return [text_of(made, span).strip() for span in smallest_parts(made, Span(0, 0, len(text)))]


@pytest.mark.parametrize(
    "expected",
    [
        ["It flew.", "Did it land?", "Yes!"],
        ["Dr. Lee met J. R. Smith in the U.S. on Jan. 3.", "It cost 3.50, e.g. for tea."],
        ['He said "stop."', "They did."],
        ["1. Open the lid.", "Pour."],
        ["雨が降った。", "「行くよ。」と彼は言った。", "本当？"],
        ["长城很长。", "你去过吗？"],
        ["यह घर है।", "वह पेड़ है।"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    unspaced = expected[0].endswith("。")
    assert sentences(("" if unspaced else " ").join(expected)) == expected


def test_a_passage_carries_the_headings_above_it():
    made = page(heading("Birds", 1), heading("Kiwi"), "Small.", heading("Moa"), "Tall.")
    assert [(p.headings, p.text) for p in split(made)] == [
        (("Birds", "Kiwi"), "Small."),
        (("Birds", "Moa"), "Tall."),
    ]


def test_a_heading_with_nothing_under_it_is_not_lost():
    texts = [p.text for p in split(page(heading("Kiwi"), heading("Moa"), "Tall."))]
    assert texts == ["Kiwi", "Tall."]


def test_rows_stay_whole_and_carry_their_header():
    rows = [Block("row", f"| {n} | {'Long. ' * 90}|", header="| Id | Note |") for n in range(5)]
    assert [p.text for p in split(page(*rows))] == [f"| Id | Note | {row.text}" for row in rows]


def test_short_code_stays_with_the_sentence_that_announces_it():
    code = Block("code", "\n".join(f"step_{n}(argument)" for n in range(30)))
    last = split(page(*filler(1), "Run it like this:", code))[-1]
    assert last.text.endswith(f"Run it like this: {code.text}")


def test_long_code_is_split_only_between_lines():
    made = page(Block("code", "".join(f"    call({n}). Next. More\n" for n in range(200))))
    parts = [text_of(made, span) for passage in split(made) for span in passage.spans]
    assert len(split(made)) > 5
    assert all(part.startswith("    call(") and part.endswith("More\n") for part in parts)


def test_a_passage_stays_on_one_page_of_a_pdf():
    made = page(Block("prose", "One.", page=1), Block("prose", "Two.", page=2))
    assert [(p.first.page, p.text) for p in split(made)] == [(1, "One."), (2, "Two.")]


@pytest.mark.parametrize("unit", ["a", "word ", "鳥", ". ", ".", "。」", "A. ", "\n", " \n", "ก "])
def test_a_megabyte_with_no_structure_is_split_small_and_in_linear_time(unit):
    started = time.process_time()
    passages = split(page("x" + unit * (1_000_000 // len(unit.encode())) + "x"))
    assert max(len(p.text.encode()) for p in passages) <= 6 * PASSAGE_BYTES
    assert time.process_time() - started < 5


@given(PAGES)
def test_every_block_is_in_the_passages_once_and_in_order(made):
    passages = split(made)
    spans = [span for passage in passages for span in passage.spans]
    assert spans == sorted(spans)
    headings = {text for passage in passages for text in passage.headings}
    for number, block in enumerate(made.blocks):
        kept = "".join(text_of(made, span) for span in spans if span.block == number)
        assert kept == block.text or (block.level and not kept and block.text in headings)
