from dataclasses import fields

import pytest

from mcpsurfr.backends import TABLE
from mcpsurfr.settings import Settings

BACKENDS = {backend.name: backend for backend in TABLE}
MINUTE, HOUR, DAY = 60, 3_600, 86_400


@pytest.mark.parametrize(
    ("name", "limit", "period_s"),
    [
        ("keenable", 10, 1),
        ("keenable", 1_000, HOUR),
        ("you", 100, DAY),
        ("exa", 2, 1),
        ("exa", 50, DAY),
        ("wikipedia", 10, MINUTE),
        ("tavily with key", 100, MINUTE),
    ],
)
def test_no_period_can_reach_a_stated_limit(name, limit, period_s):
    assert min(each.burst + period_s / each.every_s for each in BACKENDS[name].allowances) < limit


def test_names_are_distinct_and_needs_are_settings():
    assert len(BACKENDS) == len(TABLE)
    assert {backend.needs for backend in TABLE} - {""} <= {each.name for each in fields(Settings)}


def test_what_the_user_set_up_goes_first():
    set_up = [bool(backend.needs) for backend in TABLE]
    assert set_up == sorted(set_up, reverse=True)
