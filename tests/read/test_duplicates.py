import pytest

from mcpsurfr.rank.document import index_page
from mcpsurfr.rank.terms import Terms
from mcpsurfr.read.duplicates import repeats
from tests.pages import filler, heading, page

TEXT = filler(40)
TERMS = Terms.of("Is the bridge open?", english=True)
OTHER = "https://b.example/"


def same(first, second):
    return repeats(second, first, TERMS)


def test_a_copy_of_the_text_on_another_site_is_the_same_page():
    assert same(page(*TEXT), page(*TEXT, "Reposted.", url=OTHER, title="Copy"))


def test_a_page_under_another_form_of_its_address_is_the_same_page():
    assert same(page(*TEXT), page("For phones.", url="https://m.a.example/?utm_source=x"))


def test_two_versions_of_a_manual_are_both_kept():
    assert not same(page(*TEXT), page(*TEXT[:30], *filler(10, "hill"), url=OTHER))


@pytest.mark.parametrize("place", [0, 20, 40])
def test_one_other_sentence_makes_another_page_whatever_its_canonical_link(place):
    first = page(*TEXT[:place], "Dogs are allowed.", *TEXT[place:])
    second = page(*TEXT[:place], "Dogs are banned.", *TEXT[place:], url=OTHER, canonical=first.url)
    assert not same(first, second)


@pytest.mark.parametrize("added", ["It is 40 m long.", "The bridge is shut."])
def test_an_added_number_or_word_of_the_question_is_no_mere_credit(added):
    assert not same(page(*TEXT), page(*TEXT, added, url=OTHER))


def test_the_same_values_under_other_headings_are_another_answer():
    first = page(*TEXT, heading("Summer"), "Open.", heading("Winter"), "Shut.")
    second = page(*TEXT, heading("Summer"), "Shut.", heading("Winter"), "Open.", url=OTHER)
    assert not same(first, second)


def test_a_shortened_form_repeats_its_page_but_not_the_other_way_round():
    short = page(*TEXT[:2], url="https://lite.example/1", canonical="https://a.example/")
    assert same(page(*TEXT), short)
    assert not same(short, page(*TEXT))


def test_a_canonical_link_does_not_hide_the_second_page_of_a_thread():
    second = page(
        *filler(9, "hill"), url="https://a.example/?page=2", canonical="https://a.example/"
    )
    assert not same(page(*TEXT), second)


def test_a_snippet_is_found_on_its_page_despite_marks_and_cuts():
    made = page("Call `sorted()` with a key function to order the words by their length.")

    def says(snippet):
        return index_page(made, TERMS, snippet).has_snippet

    assert says("... sorted() with a key function to order the words by ...")
    assert not says("Subscribers can read that the merger closed on Friday.")
