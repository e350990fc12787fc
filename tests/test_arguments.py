from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr import arguments
from mcpsurfr.arguments import PageSearch, Read, Research, Search, Topic
from mcpsurfr.backends import TABLE
from mcpsurfr.faults import SearchError


def search(**sent):
    return Search.parse({"query": "q"} | sent)


@pytest.mark.parametrize(
    "written",
    [["a", "b"], '["a","b"]', "['a', 'b']", "a, b", "a、b", " a\nb ", ["a", "", None, "b"]],
)
def test_a_list_is_read_however_it_is_written(written):
    assert search(keywords=written).keywords == ("a", "b")


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("keywords", "sea ice", ("sea ice",)),
        ("keywords", [2024], ("2024",)),
        ("keywords", "[[nodiscard]]", ("[[nodiscard]]",)),
        ("query", 1984, "1984"),
        ("query", " two\n\tlines\x1b ", "two lines"),
        ("max_tokens", " 500 ", 500),
        ("max_tokens", 500.0, 500),
        ("max_tokens", "５００", 500),
        ("backend", " Google ", "google"),
        ("recency", "WEEK", "week"),
        ("news", "True", True),
        ("include_domains", "https://www.a.example/, site:B.example", ("a.example", "b.example")),
        ("include_domains", "https://www.a.example/x", ("a.example/x",)),
        ("include_domains", "['a.example']", ("a.example",)),
    ],
)
def test_a_loose_value_means_the_same_as_a_clean_one(name, written, meant):
    assert getattr(search(**{name: written}), name) == meant


@pytest.mark.parametrize("blank", [None, "", " "])
def test_a_blank_optional_argument_is_left_at_its_default(blank):
    assert search(**dict.fromkeys(Search.model_fields.keys() - {"query"}, blank)) == search()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Paris, Texas", ("Paris, Texas",)),
        ("[Errno 2] No such file [sic]", ("[Errno 2] No such file [sic]",)),
        ("['a, b', 'c']", ("a, b", "c")),
        (["a", " a", "b"], ("a", "b")),
    ],
)
def test_a_search_term_is_never_split_at_its_punctuation(written, meant):
    assert Topic.parse({"search_terms": written}).search_terms == meant


def test_values_at_the_limits_are_taken():
    assert len(search(query="a" * 2_000, keywords=list(range(20))).keywords) == 20
    assert Research.parse({"search_terms": list(range(10)), "num_results_per_term": 50})


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"max_tokens": 5}, "max_tokens.*100"),
        ({"max_tokens": "many"}, "max_tokens.*integer"),
        ({"recency": "hour"}, "recency.*day.*year"),
        ({"query": ["a", "b"]}, "query.*string"),
        ({"exclude_domains": ["not a domain"]}, "exclude_domains.*example.com"),
    ],
)
def test_a_refusal_names_the_argument_and_what_it_takes(sent, message):
    with pytest.raises(SearchError, match=message) as refusal:
        search(**sent)
    assert "None" not in str(refusal.value)


def test_no_backends_means_auto():
    assert Research.parse({"search_terms": "a", "backends": []}).backends == ("auto",)


def test_every_backend_that_the_engines_have_is_accepted():
    names = {backend.chosen_as for backend in TABLE if backend.web} | {"auto"}
    assert {search(backend=name).backend for name in names} >= set(arguments.BACKENDS)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.text("[]'\",a1 \\"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize("kind", [Search, PageSearch, Research, Read])
@given(data=st.data())
def test_any_json_is_either_understood_or_refused_in_words(kind, data):
    sent = data.draw(st.dictionaries(st.sampled_from(list(kind.model_fields)), VALUES, max_size=3))
    with suppress(SearchError):
        parsed = kind.parse({"query": "q", "search_terms": "q", "url": "a.example"} | sent)
        assert parsed.model_dump_json()


def test_a_misnamed_query_is_named_beside_the_missing_one():
    with pytest.raises(SearchError, match=r"query: is empty or missing.*Unknown arguments: q\."):
        arguments.Search.parse({"q": "kiwi"})
