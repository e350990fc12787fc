"""Which pages are read and for how long, on a fake clock. A typical download takes a second."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcpsurfr.rank.evidence import Evidence
from mcpsurfr.read.waiting import Decision, Result, Snapshot, State, decide

READ, LOST, STUCK = (1, State.READ), (0.5, State.LOST), (math.inf, State.READ)


def run(fates, evidence=Evidence.SOME, *, chance=None, width=3, returned=None, **traits):
    """When each result is started, and when the wait ends.

    A fate is a delay and a final state. `evidence` holds once a page is read, and `traits` are
    those of the last result.
    """
    started, now = {}, 0.0

    def due(number):
        return started[number] + fates[number][0]

    def result(number):
        own = traits if number == len(fates) - 1 else {}
        if number not in started:
            return Result(str(number), **own)
        state = fates[number][1] if due(number) <= now else State.DOWNLOADING
        return Result(str(number), state, started[number], **own)

    for _ in range(200):
        results = [result(number) for number in range(len(fates))]
        so_far = evidence if any(r.state is State.READ for r in results) else Evidence.NONE
        decision = decide(Snapshot(results, width, 0, 1, so_far, returned, chance=chance), now)
        if decision.until is None:
            assert not decision.start
            return started, now
        assert decision.until > now
        for number in map(int, decision.start):
            assert number not in started
            started[number] = now
        if not decision.start:
            now = min([decision.until, *(due(n) for n in started if due(n) > now)])
            assert now < math.inf
    raise AssertionError("the wait does not end")


def test_only_the_best_are_read_and_the_wait_ends_when_they_have_come():
    assert run([READ] * 6) == ({0: 0, 1: 0, 2: 0}, 1)


def test_no_results_need_no_wait():
    assert run([]) == ({}, 0)


def test_a_page_that_fails_is_replaced_at_once():
    assert run([READ, LOST, READ, READ, READ]) == ({0: 0, 1: 0, 2: 0, 3: 0.5}, 1.5)


def test_a_page_that_is_overdue_gets_company():
    assert run([READ, STUCK, READ, READ], Evidence.WEAK)[0][3] == 2.5


@pytest.mark.parametrize(
    ("evidence", "traits", "ends"),
    [
        (Evidence.SOME, {"chance": 0.5, "match": 0.2}, 1),
        (Evidence.SOME, {"chance": 0.01}, 3.8),
        (Evidence.SOME, {}, 2.5),
        (Evidence.WEAK, {"chance": 0.05, "match": 0}, 3.8),
        (Evidence.SOME, {"is_pdf": True}, 6.25),
        (Evidence.SOME, {"chance": 0.5, "match": 0.2, "asked_for": True}, 10),
    ],
)
def test_a_stuck_page_is_awaited_for_as_long_as_it_may_matter(evidence, traits, ends):
    assert run([READ, READ, STUCK], evidence, **traits)[1] == pytest.approx(ends)


def test_the_wait_grows_with_a_pages_match_and_place_and_shrinks_with_the_answer_in_hand():
    def ends(place=3, match=0.8, chance=0.2):
        return run([READ] * (place - 1) + [STUCK], chance=chance, width=place, match=match)[1]

    assert ends(match=0.6) < ends() < ends(match=1)
    assert ends(place=4) < ends() < ends(place=2)
    assert ends(chance=0.4) < ends() < ends(chance=0.1)


@pytest.mark.parametrize(("evidence", "ends"), [(Evidence.SOME, 3.8), (Evidence.WEAK, 10)])
def test_the_first_result_is_awaited_longer(evidence, ends):
    assert run([STUCK, READ, READ], evidence)[1] == pytest.approx(ends)


def test_an_unlikely_page_that_replaces_a_lost_one_does_not_prolong_the_wait():
    assert run([READ, READ, LOST, STUCK], chance=0.5, match=0.2) == ({0: 0, 1: 0, 2: 0, 3: 0.5}, 1)


@pytest.mark.parametrize(
    ("evidence", "ranking", "now", "doubts"),
    [
        (Evidence.WEAK, False, 2, False),
        (Evidence.WEAK, False, 2.5, True),
        (Evidence.WEAK, True, 2.5, False),
        (Evidence.SOME, False, 2.5, False),
    ],
)
def test_results_that_do_not_answer_are_doubted_while_a_stuck_page_is_awaited(
    evidence, ranking, now, doubts
):
    results = [Result("0", State.DOWNLOADING), Result("1", State.READ)]
    decision = decide(Snapshot(results, 2, 0, 1, evidence, ranking=ranking), now)
    assert decision.until > now and decision.doubt == doubts


def test_the_doubt_does_not_wait_for_a_pdf_to_be_overdue():
    results = [Result("0", State.DOWNLOADING, is_pdf=True), Result("1", State.READ)]
    assert decide(Snapshot(results, 2, 0, 1, Evidence.WEAK), 1).until == 2.5


def test_with_nothing_read_a_slow_page_is_awaited():
    assert run([(20, State.READ), LOST])[1] == 20


def test_a_job_that_returns_pages_waits_for_those_and_not_for_its_spare():
    assert run([READ, READ, STUCK], Evidence.SOME, returned=2)[1] == 1
    assert run([READ, (8, State.READ)], Evidence.SOME, returned=2)[1] == 8


def test_a_page_that_has_come_is_given_time_to_be_parsed_however_fast_the_link():
    results = [Result("0", State.READ), Result("1", State.PARSING, 0.1)]
    assert decide(Snapshot(results, 2, 0, 0.05, Evidence.SOME), 1).until > 1


@pytest.mark.parametrize(
    ("count", "evidence", "flags", "waits"),
    [
        (10, Evidence.SOME, {"expecting": True}, False),
        (10, Evidence.WEAK, {"expecting": True}, True),
        (2, Evidence.SOME, {"expecting": True}, True),
        (10, Evidence.WEAK, {}, False),
        (10, Evidence.SOME, {"unheard": True}, True),
        (10, Evidence.WEAK, {"ranking": True}, True),
        (10, Evidence.SOME, {"ranking": True}, True),
        (10, Evidence.SOME, {"ranking": True, "chance": 0.3}, False),
    ],
)
def test_another_source_is_awaited_only_if_it_may_matter(count, evidence, flags, waits):
    results = [Result(str(number), State.READ) for number in range(count)]
    decision = decide(Snapshot(results, 10, 0, 1, evidence, **flags), 1)
    weak = evidence is Evidence.WEAK
    waiting = Decision(until=2.5 if weak else math.inf)
    assert decision == (waiting if waits else Decision(doubt=weak))


_FATES = st.tuples(
    st.sampled_from([0.01, 0.5, 1, 3, 12, math.inf]), st.sampled_from([State.READ, State.LOST])
)


@settings(max_examples=200)
@given(
    fates=st.lists(_FATES, max_size=14),
    evidence=st.sampled_from(Evidence),
    width=st.integers(1, 10),
    returned=st.none() | st.integers(1, 5),
    chance=st.none() | st.floats(0.001, 0.999),
    match=st.floats(0, 1),
    is_pdf=st.booleans(),
    asked_for=st.booleans(),
)
def test_any_wait_ends_and_starts_no_page_twice(fates, evidence, width, returned, **traits):
    started, _ = run(fates, evidence, width=width, returned=returned, **traits)
    assert not fates or started[0] == 0
    assert sum(fates[number][1] is State.READ for number in started) <= 3 * width
