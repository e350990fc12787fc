"""Who is asked and when, on a fake clock."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcpsurfr.backends import NAMES
from mcpsurfr.results import Filters
from mcpsurfr.settings import Settings
from mcpsurfr.sources import choice
from mcpsurfr.sources.ledger import Standing
from mcpsurfr.sources.plan import DEADLINE_S, Ask, Attempt, Outcome, Snapshot, Stop, plan
from mcpsurfr.sources.query import Query
from tests.sources.asking import BACKENDS

FULL, SHORT, JUNK, EMPTY, FAILED = (
    (0.5, Outcome[name]) for name in ("FULL", "SHORT", "OFF_TOPIC", "EMPTY", "FAILED")
)
SILENT = (math.inf, Outcome.PENDING)
RESTING, SPENT, LOW = Standing(600, resting=True), Standing(40), Standing(low=True)
SCRAPED = ("duckduckgo", "brave", "yahoo")
SCARCE = ("you", "parallel", "tavily", "exa", "startpage")
WEB = (*SCRAPED, "keenable", *SCARCE)


def run(replies=None, standings=None, *, backend="auto", listed=(), news=False, doubted=False):
    """When each source is asked, and when the plan stops. A reply is its delay and its outcome."""
    replies, standings = replies or {}, standings or {}
    configured = Settings(backends=listed)
    tiers = choice.tiers(backend, Query.of("penguin", Filters(news=news), configured), configured)
    asked, now = {}, 0.0

    def due(name):
        return asked[name] + replies.get(name, FULL)[0]

    def attempt(name):
        outcome = replies.get(name, FULL)[1] if due(name) <= now else Outcome.PENDING
        return Attempt(BACKENDS[name], asked[name], 0.5, outcome)

    def standing(name):
        first = standings.get(name, Standing())
        if first.wait_s > now:
            return replace(first, wait_s=first.wait_s - now)
        return Standing(low=first.low)

    for _ in range(200):
        current = {each: standing(name) for name, each in BACKENDS.items()}
        step = plan(Snapshot(0, tiers, current, [*map(attempt, asked)], doubted), now)
        if isinstance(step, Stop):
            return {name: round(at, 2) for name, at in asked.items()}, round(now, 2)
        if isinstance(step, Ask):
            assert step.backend.name not in asked and not current[step.backend].wait_s
            asked[step.backend.name] = now
        else:
            assert now < step.until <= DEADLINE_S
            now = min([step.until + 1e-9, *(due(name) for name in asked if due(name) > now)])
    raise AssertionError("the plan does not end")


def every(names, value):
    return dict.fromkeys(names, value)


@pytest.mark.parametrize(
    ("standings", "asked"),
    [
        ({}, {"duckduckgo": 0, "brave": 0}),
        ({"brave": LOW}, {"duckduckgo": 0}),
        ({"duckduckgo": SPENT}, {"brave": 0}),
        ({"duckduckgo": RESTING}, {"brave": 0, "yahoo": 0}),
        ({"brave": RESTING}, {"duckduckgo": 0, "keenable": 0}),
        (every(SCRAPED, SPENT), {"keenable": 0}),
        (every(SCRAPED, RESTING), {"keenable": 0, "you": 0}),
        (every(SCRAPED, RESTING) | {"you": LOW}, {"keenable": 0, "parallel": 0}),
        (every(SCRAPED, RESTING) | every(SCARCE[:-1], LOW), {"keenable": 0}),
        (every(["brave", "yahoo", "keenable"], RESTING), {"duckduckgo": 0}),
        (every(SCRAPED, Standing(0.3, low=True)), {"duckduckgo": 0.3}),
        (every([*SCRAPED, "keenable"], RESTING), {"you": 0}),
        (every(WEB, RESTING) | {"yahoo": Standing(5)}, {"yahoo": 5}),
        (every(WEB, SPENT), {"wikipedia": 0}),
        (every(BACKENDS, RESTING), {}),
    ],
)
def test_standings_decide_who_is_asked(standings, asked):
    assert run(standings=standings)[0] == asked


@pytest.mark.parametrize(
    ("replies", "more", "ends"),
    [
        ({}, {}, 0.5),
        ({"brave": FAILED}, {}, 0.5),
        ({"brave": SILENT}, {}, 1),
        ({"brave": (0.1, Outcome.FAILED)}, {"keenable": 0.1}, 0.6),
        (every(SCRAPED, EMPTY), {}, 0.5),
        (every(SCRAPED, SHORT), {}, 0.5),
        ({"duckduckgo": EMPTY, "brave": FAILED}, {"keenable": 0.5}, 1),
        ({"duckduckgo": SHORT} | every(["brave", "keenable"], FAILED), {"keenable": 0.5}, 1),
        (every(["duckduckgo", "brave"], SILENT), {"yahoo": 1}, 2),
        (every(["duckduckgo", "brave"], JUNK), {"keenable": 0.5}, 1),
        (every(WEB, JUNK), {"keenable": 0.5, "wikipedia": 1}, 1.5),
        ({"duckduckgo": (0.1, Outcome.OFF_TOPIC), "brave": (0.9, Outcome.FULL)}, {}, 0.9),
    ],
)
def test_more_are_asked_only_after_silence_refusal_or_poor_results(replies, more, ends):
    assert run(replies) == ({"duckduckgo": 0, "brave": 0} | more, ends)


def test_scarce_sources_are_asked_one_at_a_time_and_wikipedia_last():
    asked, _ = run(every(WEB, FAILED))
    assert list(asked) == [*WEB, "wikipedia"]
    assert len({asked[name] for name in SCARCE}) == len(SCARCE)


def test_a_link_that_is_silent_draws_no_storm_of_requests():
    asked, ended = run(every(BACKENDS, SILENT))
    assert len(asked) <= 6 and ended == DEADLINE_S


@pytest.mark.parametrize("wikipedia", [EMPTY, JUNK])
def test_a_slow_engine_is_awaited_though_wikipedia_has_nothing(wikipedia):
    replies = {"yahoo": (6, Outcome.FULL), "wikipedia": wikipedia}
    assert run(replies, listed=("yahoo", "wikipedia")) == ({"yahoo": 0, "wikipedia": 2.5}, 6)


def test_another_engine_on_the_same_index_is_asked_after_junk_but_not_after_nothing():
    listed = ("duckduckgo", "yahoo")
    assert list(run({"duckduckgo": JUNK}, listed=listed)[0]) == ["duckduckgo", "yahoo"]
    assert list(run({"duckduckgo": EMPTY}, listed=listed)[0]) == ["duckduckgo"]


def test_pages_that_do_not_answer_bring_in_a_second_index_but_never_a_scarce_one():
    assert run(standings={"brave": LOW}, doubted=True)[0] == {"duckduckgo": 0, "brave": 0.5}
    assert list(run(doubted=True)[0]) == ["duckduckgo", "brave"]
    standings = every(["brave", "keenable"], RESTING)
    assert list(run(standings=standings, doubted=True)[0]) == ["duckduckgo"]


def test_a_turn_that_others_keep_taking_is_not_awaited_for_good():
    tier = choice.Tier((BACKENDS["keenable"], BACKENDS["you"]))
    snapshot = Snapshot(0, [tier], {BACKENDS["keenable"]: Standing(0.2), BACKENDS["you"]: LOW})
    assert plan(snapshot, 1).until == 1.2
    assert plan(snapshot, 9) == Ask(BACKENDS["you"])


@pytest.mark.parametrize(
    ("reply", "standing", "asked"),
    [
        (FULL, Standing(), {"google": 0}),
        (EMPTY, Standing(), {"google": 0}),
        (FULL, Standing(3), {"google": 3}),
        (FAILED, Standing(), {"google": 0, "duckduckgo": 0.5, "brave": 0.5}),
        (SILENT, Standing(), {"google": 0, "duckduckgo": 2.5, "brave": 2.5}),
        (FULL, RESTING, {"duckduckgo": 0, "brave": 0}),
        (FULL, SPENT, {"duckduckgo": 0, "brave": 0}),
    ],
)
def test_auto_stands_in_only_for_a_named_backend_that_cannot_answer(reply, standing, asked):
    assert run({"google": reply}, {"google": standing}, backend="google")[0] == asked


def test_the_listed_backends_are_asked_in_their_order():
    listed = ("mojeek", "exa", "yahoo")
    assert tuple(run(every(BACKENDS, FAILED), listed=listed)[0]) == listed


def test_the_web_is_asked_when_the_news_has_nothing():
    news = ["duckduckgo news", "yahoo news"]
    assert list(run(news=True)[0]) == news
    assert list(run(every(news, EMPTY), news=True)[0]) == [*news, "duckduckgo", "brave"]


_REPLIES = st.tuples(
    st.sampled_from([0.01, 0.5, 2, 9, math.inf]), st.sampled_from(list(Outcome)[1:])
)
_STANDINGS = st.sampled_from([Standing(), LOW, RESTING, SPENT, Standing(0.2), Standing(4)])
_NAMES = st.sampled_from([name for name in NAMES if not BACKENDS[name].needs])


@settings(max_examples=200)
@given(
    replies=st.fixed_dictionaries(every(BACKENDS, _REPLIES)),
    standings=st.fixed_dictionaries(every(BACKENDS, _STANDINGS)),
    backend=st.just("auto") | st.sampled_from(NAMES),
    listed=st.lists(_NAMES, unique=True, max_size=4).map(tuple),
    news=st.booleans(),
    doubted=st.booleans(),
)
def test_any_plan_ends_on_time_and_asks_nobody_who_rests_or_is_not_listed(
    replies, standings, backend, listed, news, doubted
):
    asked, ended = run(
        replies, standings, backend=backend, listed=listed, news=news, doubted=doubted
    )
    assert ended <= DEADLINE_S
    for name in asked:
        assert not standings[name].resting and not BACKENDS[name].needs
        if listed:
            assert BACKENDS[name].chosen_as in listed
        else:
            assert BACKENDS[name].in_auto or BACKENDS[name].chosen_as == backend
