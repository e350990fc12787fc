import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr import fragments
from mcpsurfr.faults import Cause, Fault, SearchError
from mcpsurfr.page import Block
from mcpsurfr.reply import part as parting
from mcpsurfr.reply.data import of_pages
from mcpsurfr.reply.header import Ceiling, Header
from mcpsurfr.results import Results, Skipped
from tests.pages import PAGES, filler, heading, page


def reply(*pages, max_bytes=4_000, skipped=(), query="kiwi"):
    results = Results(pages=pages, skipped=skipped)
    return of_pages(results, query, include_urls=True, max_bytes=max_bytes)


def part(made, url, offset, warnings, *, max_bytes):
    ceiling = Ceiling(max_bytes)
    header = Header(made, url, warnings, ceiling)
    return parting.part(made, fragments.select(made, url), header, offset, ceiling).text


def parts(made, max_bytes):
    offset = "0"
    while offset:
        text = part(made, made.url, int(offset), [], max_bytes=max_bytes)
        yield text
        header = text.partition("\n\n")[0]
        offset = next(iter(re.findall(r"offset=(\d+)", header)), None)


def test_a_short_page_passes_its_share_to_a_long_one():
    long, short = reply(page(*filler(50)), page("Brief."))["content"]
    assert short["text"] == "Brief." and "truncated" not in short
    assert len(long["text"]) > 3_300 and long["truncated"]


def test_a_cut_page_keeps_the_sections_on_the_query_in_order_and_in_whole_blocks():
    blocks = [heading("Top"), *filler(30), heading("Eggs"), "A kiwi lays one.", heading("Other")]
    blocks += [*filler(30, "hill"), heading("Food"), "A kiwi eats worms, kiwi worms."]
    text = reply(page(*blocks))["content"][0]["text"]
    assert re.search(
        r"## Eggs\n\nA kiwi lays one\..*\[…\].*## Food\n\nA kiwi eats", text, re.DOTALL
    )
    assert all(block in [*blocks, "[…]"] or block[:3] == "## " for block in text.split("\n\n"))


def test_pages_that_find_no_room_are_said_to_be_left_out():
    pages = [page(*filler(3), url=f"https://{n}.example/") for n in range(50)]
    made = reply(*pages, max_bytes=2_000)
    unlisted = int(made["warnings"][0].split()[0])
    assert len(made["content"]) + len(made["skipped"]) + unlisted == 50


@given(st.lists(PAGES, max_size=4), st.integers(2_000, 9_000), st.integers(0, 30))
def test_the_whole_reply_fits(pages, max_bytes, failures):
    skipped = [
        Skipped(f"https://{n}.example/", Fault(Cause.BOT_CHECK), "鳥" * 900)
        for n in range(failures)
    ]
    made = reply(*pages, max_bytes=max_bytes, skipped=skipped)
    assert len(json.dumps(made, ensure_ascii=False).encode()) <= max_bytes
    assert all(entry["text"] for entry in made["content"])


def test_every_part_of_a_table_has_its_header():
    rows = [Block("row", f"| {n} | kiwi |", header="| Id | Bird |") for n in range(500)]
    texts = list(parts(page(*rows), 2_000))
    assert len(texts) > 3
    assert all("\n\n| Id | Bird |\n|---|---|\n" in text for text in texts)
    assert re.findall(r"\| (\d+) \|", "".join(texts)) == [str(n) for n in range(500)]


def test_a_text_file_in_parts_joins_to_the_file():
    source = '{"k":"' + "v" * 9_000 + '"}\n\n  indented\n'
    bodies = [text.partition("\n\n")[2] for text in parts(page(Block("verbatim", source)), 2_000)]
    assert "".join(bodies) == source


def test_the_header_gives_the_title_once_and_the_address_if_it_has_changed():
    made = page(heading("Kiwi care", 1), "Feed it.", title="Kiwi care | Zoo", date="2024-05-01")
    assert next(parts(made, 2_000)) == "# Kiwi care | Zoo\ndate: 2024-05-01\n\nFeed it."
    assert "\nurl: https://a.example/\n" in part(
        made, "https://old.example/", 0, [], max_bytes=2_000
    )


def test_an_offset_past_the_end_says_where_the_end_is():
    with pytest.raises(SearchError, match="which is at 5"):
        part(page("Brief"), "", 99, [], max_bytes=2_000)


@given(PAGES, st.integers(2_000, 5_000))
def test_parts_fit_and_lose_nothing(made, max_bytes):
    texts = list(parts(made, max_bytes))
    assert all(len(text.encode()) <= max_bytes for text in texts)
    for mark in "x🥝鳥":
        assert "".join(t.partition("\n\n")[2] for t in texts).count(mark) == sum(
            block.text.count(mark) for block in made.blocks
        )
