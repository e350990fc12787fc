import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rs_bpe.bpe import openai

from mcpsurfr.faults import Cause, Fault
from mcpsurfr.page import Block
from mcpsurfr.rank.cascade import Cascade
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.ranking import Ranking
from mcpsurfr.rank.terms import Terms
from mcpsurfr.reply.answer import Budget, as_text, with_citations
from mcpsurfr.reply.offers import asks_for_a_list
from mcpsurfr.results import Results, Skipped
from tests.pages import PAGES, document, filler, heading, page

O200K = openai.o200k_base()


def reply(question, *pages, max_tokens=800, skipped=()):
    terms = Terms.of(question, english=Languages.of(question).english)
    cascade = Cascade(terms)
    cascade.search([document(made, terms) for made in pages])
    results, budget = Results(pages=pages, skipped=skipped), Budget(max_tokens, 40_000)
    return as_text(with_citations(results, Ranking(terms, cascade.ranked()), budget), budget)


def test_a_source_has_its_title_date_url_and_heading():
    made = page(heading("Size"), "A kiwi weighs 3 kg.", title="Birds", date="2024-05-01")
    assert reply("kiwi", made) == (
        "[1] Birds (2024-05-01)\nhttps://a.example/\n> ## Size\n> A kiwi weighs 3 kg."
    )


def test_a_few_keyword_hits_are_the_whole_reply():
    made = page(heading("A"), *filler(20), heading("B"), "A kiwi.", heading("C"), *filler(20, "x"))
    assert reply("kiwi", made).endswith("/\n> ## B\n> A kiwi.")


def test_a_cut_is_shown_and_falls_between_sentences():
    text = " ".join([*filler(3), "The kiwi weighs three kilograms.", *filler(3, "hill")])
    quote = reply("kiwi", page(text)).splitlines()[-1]
    assert quote.startswith("> … The ") and quote.endswith(". …")
    assert quote.strip("> …") in text


def test_rows_come_under_their_header():
    names = [f"bird number {n}" for n in range(200)] + ["kiwi"]
    rows = [Block("row", f"| {name} | 3 |", header="| Bird | Kg |") for name in names]
    lines = reply("kiwi", page(*rows)).splitlines()
    assert lines[2] == "> | Bird | Kg |" and lines[-1] == "> | kiwi | 3 |"


def test_code_keeps_its_language_and_indentation_inside_a_fence_that_it_cannot_close():
    code = Block("code", "def kiwi():\n\n    return '```'", language="python")
    assert reply("kiwi", page(code)).endswith(
        "> ````python\n> def kiwi():\n>\n>     return '```'\n> ````"
    )


def test_a_pdf_passage_names_its_page():
    assert "(page 7)\n> A kiwi." in reply("kiwi", page(Block("prose", "A kiwi.", page=7)))


def test_a_repeat_is_left_out_but_another_figure_is_not():
    said = "According to the national survey of flightless birds, an adult kiwi weighs {} kg."
    pages = [
        page(said.format(kg), url=f"https://{n}.example/") for n, kg in enumerate(["3", "3", "4"])
    ]
    text = reply("kiwi weight", *pages)
    assert (text.count("weighs 3 kg"), text.count("weighs 4 kg")) == (1, 1)


@pytest.mark.parametrize("claims", [("able", "not able"), ("not able", "able"), ("3.5", "35")])
def test_a_source_that_disagrees_by_one_word_is_no_repeat(claims):
    said = "According to the national survey of flightless birds last spring, a kiwi is {} to swim."
    pages = [page(said.format(c), url=f"https://{n}.example/") for n, c in enumerate(claims)]
    text = reply("can a kiwi swim", *pages)
    assert all(said.format(claim) in text for claim in claims)


def test_a_second_source_has_a_place_beside_one_that_could_fill_the_reply():
    sections = [
        part for n, text in enumerate(filler(30, "kiwi")) for part in (heading(f"H{n}"), text)
    ]
    other = page(*filler(1, "rare kiwi"), url="https://b.example/" + "long-address-" * 6)
    assert "b.example" in reply("kiwi", page(*sections), other, max_tokens=400)


def test_skipped_pages_are_named_while_there_is_room_and_then_counted():
    skipped = [Skipped(f"https://site{n}.example/a", Fault(Cause.BOT_CHECK)) for n in range(30)]
    line = reply("kiwi", page("A kiwi."), skipped=skipped).splitlines()[-1]
    named = line.count("https://")
    assert line.startswith("skipped: https://site0.example/a, ")
    assert line.endswith(f", {30 - named} more - blocked by a bot check")


@pytest.mark.parametrize("max_tokens", [100, 300, 800, 2000])
@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("kiwi", "The kiwi of valley {0} lays one egg in week {1}, and the male sits on it."),
        ("図書館", "第{0}図書館は{1}年に開館し、郷土資料の収集と保存に力を入れている。"),
        ("библиотека", "Библиотека номер {0} открылась в {1} году и хранит редкие книги."),
        ("kiwi", "kiwi 🥝🐦🥚 {0} ✓ → {1} ሰላም ለዓለም."),
    ],
)
def test_a_reply_fills_its_budget_and_no_more_in_any_script(question, sentence, max_tokens):
    made = page(*(sentence.format(n, 1000 + 7 * n) for n in range(400)))
    tokens = O200K.count(reply(question, made, max_tokens=max_tokens))
    assert 0.45 * max_tokens < tokens <= max_tokens


@given(PAGES, st.integers(250, 900))
def test_whatever_a_page_says_stays_quoted_and_within_the_budget(made, max_tokens):
    lines = reply("kiwi", made, max_tokens=max_tokens).splitlines()
    assert lines[:2] == ["[1] A page", "https://a.example/"]
    assert all(line.startswith(">") for line in lines[2:])
    assert O200K.count("\n".join(lines)) <= max_tokens


@given(
    st.lists(st.sampled_from(["kiwi", "moa", "heading"]), min_size=1, max_size=40),
    st.integers(150, 800),
)
def test_quotes_keep_the_pages_order_and_headings_and_show_every_cut(kinds, max_tokens):
    blocks = [
        heading(f"Part H{n}")
        if kind == "heading"
        else f"P{n} says of the {kind}: {filler(n + 1)[n][:200]}."
        for n, kind in enumerate([*kinds, "kiwi"])
    ]
    text = reply("kiwi", page(*blocks), max_tokens=max_tokens)
    last = None
    for found in re.finditer(r"P(\d+) says", text):
        number = int(found[1])
        above = [n for n in range(number) if kinds[n] == "heading"]
        assert re.findall(r"## Part H(\d+)", text[: found.start()])[-1:] == list(
            map(str, above[-1:])
        )
        if last:
            assert number > int(last[1])
            left_out = set(kinds[int(last[1]) + 1 : number]) - {"heading"}
            assert not left_out or "…" in text[last.end() : found.start()]
        last = found
    assert last


def test_a_term_that_stands_alone_names_the_text_after_it():
    blocks = [heading("Options"), Block("term", "--keep", groups=(1,)), "Keeps the kiwi."]
    blocks += [Block("term", "--sort", groups=(2,)), "Sorts the cases."]
    assert reply("kiwi", page(*blocks)).endswith("> ## Options > --keep\n> Keeps the kiwi.")


def test_a_pager_is_no_passage():
    pager = Block("row", "| Kiwi food | Home | Kiwi eggs |", header="| Prev | Up | Next |")
    assert "Prev" not in reply("kiwi", page("A kiwi.", heading("More"), pager))


def test_long_code_is_cut_between_its_functions():
    functions = [
        f"def bird_{n}(x):\n" + "    x = step(x)\n" * 9 + "    return x" for n in range(30)
    ]
    functions[15] = functions[15].replace("return x", "return kiwi")
    text = reply("kiwi", page(Block("code", "\n\n".join(functions))))
    assert "> ```\n> …\n> def bird_" in text and text.count("def ") == text.count("return ")


def test_every_entry_that_the_question_names_is_kept():
    blocks = []
    for name, default in [("pool_size", 5), ("timeout", 30), ("retries", 2)]:
        said = f"The default value is {default}."
        blocks += [Block("term", name, groups=(1,)), Block("prose", said, depth=1, groups=(1,))]
    text = reply("What is the default value of pool_size and of timeout?", page(*blocks))
    assert re.findall(r"is (\d+)", text) == ["5", "30"]


@pytest.mark.parametrize("title", ["Guide for JavaScript", "Guide for Java and Ruby"])
def test_a_heading_that_tells_two_sections_apart_stays_whatever_the_title(title):
    blocks = [heading("Java"), heading("Timeout", 3), "A kiwi waits 60 s."]
    blocks += [heading("Ruby"), heading("Timeout", 3), "It is 9 s."]
    assert "## Java > Timeout\n> A kiwi" in reply("kiwi", page(*blocks, title=title))


@pytest.mark.parametrize("codes", [("-d x", "-D x"), ("a && b", "a || b"), ("!ready", "ready")])
def test_code_that_differs_by_a_case_or_an_operator_is_no_repeat(codes):
    lines = [f"To free the kiwi, run branch {code} in the shell." for code in codes]
    pages = [page(line, url=f"https://{n}.example/") for n, line in enumerate(lines)]
    assert all(line in reply("kiwi", *pages) for line in lines)


@pytest.mark.parametrize(
    ("question", "wants_list"),
    [
        ("Which hashes are supported?", True),
        ("What do the letters in the status column mean?", True),
        ("What are the steps to upgrade?", True),
        ("What happens when a disk is full?", False),
        ("What is Kubernetes?", False),
        ("Which version of Windows added WSL?", False),
        ("How do I reverse a list in Python?", False),
    ],
)
def test_a_question_for_several_things_is_told_from_one_for_a_fact(question, wants_list):
    assert asks_for_a_list(question) is wants_list
