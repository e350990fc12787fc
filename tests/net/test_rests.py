import pytest

from mcpsurfr.net.rests import Rests
from tests.clock import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def rests(clock):
    return Rests((2, 10, 60), clock=clock)


def test_each_refusal_in_a_row_earns_a_longer_rest_up_to_the_last(rests, clock):
    for seconds in (2, 10, 60, 60):
        rests.refused("a")
        assert (rests.remaining("a"), rests.remaining("b")) == (seconds, 0)
        clock.now += seconds
        assert rests.remaining("a") == 0


def test_refusals_of_requests_under_way_together_count_once(rests):
    for _ in range(5):
        rests.refused("a")
    assert rests.remaining("a") == 2


def test_an_answer_ends_the_row(rests, clock):
    rests.refused("a")
    clock.now += 5
    rests.answered("a")
    rests.refused("a")
    assert rests.remaining("a") == 2


def test_a_wish_for_longer_is_kept_to_within_a_day(rests):
    rests.refused("a", at_least=500)
    rests.refused("a")
    rests.refused("b", at_least=10**9)
    assert (rests.remaining("a"), rests.remaining("b")) == (500, 86_400)


def test_it_tells_who_has_rested_longest(rests, clock):
    for name in "ab":
        rests.refused(name)
        clock.now += 1
    assert sorted("abc", key=rests.rested) == ["b", "a", "c"]
