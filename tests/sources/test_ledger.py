"""Allowances and rests, on a fake clock and between real processes."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock

from mcpsurfr.faults import Cause, Fault
from mcpsurfr.sources.ledger import Ledger, default_path
from tests.clock import Clock
from tests.sources.asking import BACKENDS

ENGINE, KEENABLE = BACKENDS["duckduckgo"], BACKENDS["keenable"]
MINUTE, HOUR, DAY = 60, 3_600, 86_400
# It spends what it can of 30 requests that do not refill, once it is told to start.
SPENDER = """
import sys
from mcpsurfr.backends import Allowance, Backend
from mcpsurfr.sources import ledger

ledger._LOCK_WAIT_S = 30  # A loaded machine must not pass for a process that is stuck.
backend = Backend("toy", "", "toy", (Allowance(30, 3_600),))
shared = ledger.Ledger(ledger.default_path())
print(flush=True)
sys.stdin.read()
print(sum(shared.spend(backend) for _ in range(25)))
"""


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(state_file, clock):
    return Ledger(state_file, clock)


@pytest.fixture
def other(state_file, clock):
    """Another process's."""
    return Ledger(state_file, clock)


def standing(ledger, backend=ENGINE):
    return ledger.standings([backend])[backend]


def fail(ledger, cause=Cause.RATE_LIMITED, took_s=0, retry_after=0):
    """The rest that it earns."""
    ledger.failed(ENGINE, Fault(cause), took_s=took_s, retry_after=retry_after)
    return standing(ledger).wait_s if standing(ledger).resting else 0


def granted(ledger, clock, seconds, backend=ENGINE):
    """To one who asks whenever it is allowed."""
    count, end = 0, clock.now + seconds
    while clock.now < end:
        count += ledger.spend(backend)
        clock.now += standing(ledger, backend).wait_s + 0.001
    return count


def test_it_is_in_the_platforms_state_folder(state_file):
    assert default_path() == state_file


def test_an_allowance_is_a_burst_and_then_a_pace(ledger, clock):
    assert (standing(ledger).low, standing(ledger).left) == (False, 60)
    assert ledger.spend(ENGINE) and not ledger.spend(ENGINE)
    assert granted(ledger, clock, 2) == 2
    assert standing(ledger).low and not standing(ledger).resting
    assert 140 <= granted(ledger, clock, HOUR) <= 150
    clock.now += HOUR
    assert (standing(ledger).low, standing(ledger).left) == (False, 60)


def test_a_refund_gives_the_request_back(ledger):
    before = standing(ledger)
    ledger.spend(ENGINE)
    ledger.refund(ENGINE)
    assert standing(ledger) == before


@pytest.mark.parametrize(
    ("cause", "rests"),
    [
        (Cause.BOT_CHECK, [HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, 16 * HOUR, DAY, DAY]),
        (Cause.RATE_LIMITED, [3 * MINUTE, 6 * MINUTE, 12 * MINUTE]),
        (Cause.SERVER_ERROR, [0, 30, 60, 120, 240, 480, 900, 900]),
        (Cause.KEY_REFUSED, [0, 30, 60, 120, 240, 480, 900, 900]),
    ],
)
def test_a_rest_doubles_with_each_repeat(ledger, clock, cause, rests):
    for rest in rests:
        assert fail(ledger, cause) == rest
        assert not rest or not ledger.spend(ENGINE)
        clock.now += rest + 1


@pytest.mark.parametrize(("asked", "rest"), [(5, 180), (900, 900), (10**9, DAY)])
def test_retry_after_is_obeyed_up_to_a_day(ledger, asked, rest):
    assert fail(ledger, retry_after=asked) == rest


def test_requests_that_were_out_together_are_one_refusal(ledger, clock):
    fail(ledger)
    clock.now += 1
    assert fail(ledger, took_s=2) == 180


def test_an_answer_ends_a_row_of_failures_but_not_a_rest(ledger, clock):
    fail(ledger, Cause.SERVER_ERROR)
    ledger.answered(ENGINE)
    assert not fail(ledger, Cause.SERVER_ERROR)
    fail(ledger)
    ledger.answered(ENGINE)
    assert standing(ledger).resting


def test_a_refusal_halves_the_pace_until_it_is_forgotten(ledger, clock):
    usual = granted(ledger, clock, 2 * MINUTE)
    clock.now += HOUR
    clock.now += fail(ledger)
    assert granted(ledger, clock, 2 * MINUTE) <= usual / 2
    clock.now += 2 * HOUR
    assert granted(ledger, clock, 2 * MINUTE) == usual


def test_another_process_sees_what_was_spent_and_who_rests(ledger, other):
    ledger.spend(KEENABLE)
    fail(other)
    assert standing(other, KEENABLE).left == 699
    assert standing(ledger).resting and not ledger.spend(ENGINE)


def test_processes_that_spend_at_once_get_one_allowance_between_them():
    command, pipe = [sys.executable, "-c", SPENDER], subprocess.PIPE
    spenders = [subprocess.Popen(command, stdin=pipe, stdout=pipe) for _ in range(3)]
    for spender in spenders:
        spender.stdout.readline()
    for spender in spenders:
        spender.stdin.close()
    total = 0
    for spender in spenders:
        with spender:
            total += int(spender.stdout.read())
    assert total == 30


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\x00\xff",
        b'{"duckduckgo": {"rest_un',
        b"[]",
        b'{"duckduckgo": {"rest_until": "never"}}',
        b'{"duckduckgo": {"rest_until": 1e300}}',
        b'{"duckduckgo": {"rest_until": 1e999}}',
        b'{"duckduckgo": {"spent": [1e300, 1e300, 1e300]}}',
        b'{"duckduckgo": {"spent": [1]}}',
        b'{"duckduckgo": {"refusals": -5, "failures": 100000000000}}',
        pytest.param(b'{"duckduckgo": {"new": ' + b"[" * 100_000, id="nested"),
    ],
)
def test_a_damaged_file_is_replaced(ledger, other, state_file, content):
    state_file.parent.mkdir()
    state_file.write_bytes(content)
    assert ledger.spend(ENGINE)
    assert standing(other).left == 59


def test_a_rest_outlasts_the_loss_of_the_file(ledger, state_file):
    fail(ledger)
    state_file.unlink()
    assert standing(ledger).resting


def test_without_a_folder_a_process_goes_by_what_it_has_seen(ledger, state_file):
    state_file.parent.write_bytes(b"")
    assert ledger.spend(ENGINE) and not ledger.spend(ENGINE)
    assert fail(ledger) and not ledger.shared


def test_a_read_only_file_is_still_read(ledger, other, monkeypatch):
    def refuse(*_):
        raise PermissionError

    fail(other)
    monkeypatch.setattr(Path, "write_bytes", refuse)  # Permissions would not stop root.
    assert not ledger.spend(ENGINE)
    assert ledger.spend(KEENABLE) and standing(ledger, KEENABLE).left == 699
    assert not ledger.shared


def test_a_lock_that_is_never_released_holds_up_nobody(ledger, state_file):
    state_file.parent.mkdir()
    with FileLock(state_file.with_suffix(".lock")):
        started = time.monotonic()
        assert ledger.spend(ENGINE)
        assert time.monotonic() - started < 5


def test_a_clock_that_is_set_back_keeps_nobody_away(ledger, other, clock):
    ledger.spend(ENGINE)
    clock.now -= DAY
    assert ledger.spend(ENGINE)
    assert standing(other).left == 59


def test_the_file_holds_only_names_and_numbers(ledger, state_file):
    ledger.spend(ENGINE)
    ledger.failed(ENGINE, Fault(Cause.BLOCKED, "a detail"), took_s=0, retry_after=0)
    [(name, record)] = json.loads(state_file.read_bytes()).items()
    assert name == "duckduckgo"
    assert all(isinstance(each, int | float) for each in [*record.pop("spent"), *record.values()])
