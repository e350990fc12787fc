from mcpsurfr.results import Hit
from mcpsurfr.sources.merge import merge
from tests.sources.asking import BACKENDS


def order(**lists):
    hits = {
        BACKENDS[name]: [Hit(f"https://{site}.example/", site, "") for site in sites]
        for name, sites in lists.items()
    }
    return "".join(hit.title for hit in merge(hits))


def test_agreement_outweighs_a_single_higher_rank():
    assert order(duckduckgo="abc", startpage="dec") == "cadbe"


def test_agreement_within_one_index_counts_for_less():
    assert order(duckduckgo="ab", yahoo="a", startpage="cb") == "bac"


def test_an_engine_that_repeats_a_page_votes_once():
    assert order(duckduckgo="abbb") == "ab"


def test_a_page_keeps_its_first_url_and_its_longest_snippet():
    first = Hit("https://www.a.example/page", "First", "short")
    second = Hit("http://a.example/page/", "Second", "much longer", "2024-01-02")
    merged = merge({BACKENDS["yahoo"]: [first], BACKENDS["brave"]: [second]})
    assert merged == [Hit(first.url, "First", "much longer", "2024-01-02")]
