import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.results import Filters
from mcpsurfr.settings import Settings
from mcpsurfr.sources.query import typed_filters
from tests.sources.asking import query


@pytest.mark.parametrize(
    ("question", "text", "included", "excluded"),
    [
        ("tides site:NOAA.gov", "tides", ("noaa.gov",), ()),
        ("Site:docs.python.org/3.11/ what is new?", "what is new?", ("docs.python.org/3.11",), ()),
        ("tides -site:a.example site:.gov", "tides", ("gov",), ("a.example",)),
        ("tides (site:a.example OR site:b.example)", "tides", ("a.example", "b.example"), ()),
        ("this OR that site:a.example, please", "this OR that please", ("a.example",), ()),
        ("潮汐\u3000site:a.example", "潮汐", ("a.example",), ()),
        ("site:a.example", "a.example", ("a.example",), ()),
    ],
)
def test_a_typed_site_becomes_a_filter(question, text, included, excluded):
    filters = Filters(recency="day", include_domains=included, exclude_domains=excluded)
    assert typed_filters(question, Filters(recency="day")) == (text, filters)


@pytest.mark.parametrize(
    "question",
    [
        'what does "site:a.example" do',
        "the site: operator",
        "website:a.example",
        "site:2024",
        "mvn site:deploy fails",
    ],
)
def test_what_is_no_operator_stays(question):
    assert typed_filters(question, Filters()) == (question, Filters())


@pytest.mark.parametrize(
    ("typed", "included"),
    [
        ("docs.a.example", ("docs.a.example",)),
        ("b.example", ("b.example/docs",)),
        ("c.example", ("a.example", "b.example/docs")),
    ],
)
def test_a_typed_site_never_widens_the_domains(typed, included):
    given = Filters(include_domains=("a.example", "b.example/docs"))
    assert typed_filters(f"tides site:{typed}", given) == (
        "tides",
        Filters(include_domains=included),
    )


@given(st.lists(st.sampled_from([*' "()-\0', "site:", "a.example", "OR", "x"])).map("".join))
def test_something_is_always_left_to_search_for(question):
    text, _ = typed_filters(question, Filters())
    assert text or not question


@pytest.mark.parametrize(
    ("question", "sent"),
    [
        ("find -mtime older files", "find mtime older files"),
        ("-mtime (--force) a-b - c -- d", "mtime (force) a-b - c -- d"),
        ('"tar -x" -z', '"tar -x" z'),
        ("css !important", 'css "!important"'),
        ('"a !important" b', '"a !important" b'),
    ],
)
def test_no_word_is_sent_as_an_order(question, sent):
    assert query(Settings(), question).with_operators() == sent


def test_operators_never_shut_out_more_than_the_filters_do():
    asked = query(
        Settings(),
        "tides",
        include_domains=("a.example/x/y/z", "a.example/w"),
        exclude_domains=("a.example/x/old", "old.a.example"),
    )
    assert asked.with_operators() == "tides site:a.example -site:old.a.example"
    assert asked.with_operators(paths=True) == (
        "tides (site:a.example/x/y OR site:a.example/w) -site:old.a.example"
    )
