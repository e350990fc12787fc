import pytest

from mcpsurfr.rank import versions
from mcpsurfr.rank.names import found_in, names_in
from mcpsurfr.results import Hit


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Which version added `itertools.batched`?", ["itertools.batched"]),
        ('What does "max_idle" do with --no-verify?', ["max_idle", "--no-verify"]),
        (
            "Is TimeoutStopSec like max-idle-time or `prune`?",
            ["TimeoutStopSec", "max-idle-time", "prune"],
        ),
        ('ERROR: relation "my_table" does not exist', []),
        ("Is a state-of-the-art YouTube-famous notes.txt in /var/my_app?", []),
    ],
)
def test_exact_names_are_told_from_words_and_the_askers_own(question, names):
    assert names_in(question) == names


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("itertools.batched", "itertools: batched(iterable, n)", True),
        ("--no-verify", "--[no-]verify", True),
        ("MAX_IDLE", "Set max_idle to 3.", True),
        ("max_idle", "max_idle_time and pool_max_idle", False),
    ],
)
def test_a_name_is_found_only_whole(name, text, found):
    assert found_in(text, f"What is {name}?") == ([name] if found else [])


@pytest.mark.parametrize(
    ("question", "paths", "wanted"),
    [
        ("Python 3.11 pickle", ["3/a", "3.11/a", "3.1/a"], ["3.11/a"]),
        ("Django 3.2.25 forms", ["en/3.2/a", "en/stable/a"], ["en/3.2/a"]),
        ("PostgreSQL 15 limits", ["docs/current/a", "docs/15/a"], ["docs/15/a"]),
        ("Node v18 fetch", ["latest-v18.x/a", "latest-v20.x/a"], ["latest-v18.x/a"]),
        ("top 12 films", ["news/12/a", "news/05/b", "issues/12", "issues/13"], []),
    ],
)
def test_the_version_that_a_question_names_is_found_by_its_address(question, paths, wanted):
    hits = {Hit(f"https://a.example/{path}", "A page", ""): path for path in paths}
    assert [hits[hit] for hit in versions.asked_for(question, list(hits))] == wanted
