import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from itertools import pairwise

import pytest

from mcpsurfr.results import Filters
from mcpsurfr.sources import Engines, traffic
from mcpsurfr.sources import race as race_module
from mcpsurfr.sources.ddgs import session
from standin.proxy import Reply
from standin.web import BOT_WALL
from tests.sources.scene import (
    ENABLED,
    HANG,
    HOSTS,
    QUESTION,
    REFUSAL,
    TEN,
    answer_with,
    asked,
    finished,
    links,
    listing,
    page,
    until,
)

pytestmark = pytest.mark.anyio


def wikipedia(title):
    def reply(request):
        if "search" in request.fields:
            return Reply(json.dumps(["", [title], [""], [f"https://{request.host}/wiki/{title}"]]))
        return Reply(json.dumps({"query": {"pages": {"1": {"extract": "An entry."}}}}))

    return reply


async def test_auto_asks_the_enabled_engines_and_merges_their_lists(engines, proxy):
    race = await finished(engines)
    assert asked(proxy) == ENABLED
    assert links(race) == [result["url"] for result in TEN]
    assert (race.indexes, race.warnings(), race.error()) == (2, [], None)


async def test_a_search_costs_three_requests_once_the_form_token_is_known(engines, proxy):
    await finished(engines)
    proxy.requests.clear()
    await finished(engines)
    assert len(proxy.requests) == 3
    assert [r.fields["sc"] for r in proxy.requests if r.method == "POST"] == [["0"]]


@pytest.mark.parametrize(
    "reply", [Reply("", 202), REFUSAL, Reply("", 403), Reply(BOT_WALL), Reply(BOT_WALL, 503)]
)
async def test_a_refusal_is_named_as_blocked_and_the_engine_rests(engines, web, proxy, reply):
    answer_with(web, ["duckduckgo"], reply)
    race = await finished(engines)
    assert (len(race.hits), race.warnings(), race.error()) == (10, ["blocked: duckduckgo"], None)
    await finished(engines)
    assert asked(proxy).count("duckduckgo") == 1


async def test_a_rest_ends(web, settings, proxy, monkeypatch):
    monkeypatch.setattr(traffic, "_RESTS_S", (0.01,))
    engines = Engines(settings)
    answer_with(web, ["duckduckgo"], REFUSAL)
    await finished(engines)
    await asyncio.sleep(0.05)
    await finished(engines)
    assert asked(proxy).count("duckduckgo") == 2


async def test_reserves_answer_when_the_enabled_engines_refuse(engines, web, proxy):
    answer_with(web, ENABLED, REFUSAL)
    race = await finished(engines)
    assert len(race.hits) == 10
    assert "brave" in asked(proxy)
    assert race.warnings() == ["blocked: duckduckgo, startpage, yahoo"]


async def test_a_refusal_that_leaves_one_index_brings_in_another_at_once(engines, web, proxy):
    answer_with(web, ["startpage"], REFUSAL)
    answer_with(web, ["duckduckgo", "yahoo"], HANG)
    race = engines.start(QUESTION, filters=Filters())
    await asyncio.wait_for(race.changed(), 5)
    race.close()
    assert "brave" in asked(proxy)


async def test_when_all_refuse_the_error_says_which_and_what_to_try(engines, web, proxy):
    answer_with(web, HOSTS, REFUSAL)
    race = await finished(engines)
    assert "blocked: brave, duckduckgo, google, mojeek, startpage, yahoo" in str(race.error())
    assert "Try again in" in str(race.error())
    assert {"en.wikipedia.org", "grokipedia.com"} <= {r.host for r in proxy.requests}


async def test_when_all_rest_the_one_that_has_rested_longest_is_tried(engines, web, proxy):
    answer_with(web, HOSTS, Reply("", 429, headers=(("retry-after", "600"),)))
    await finished(engines, backend="yahoo")
    proxy.requests.clear()
    race = await finished(engines)
    assert asked(proxy) == ["yahoo"]
    assert "resting: brave, duckduckgo, google, mojeek, startpage" in str(race.error())


async def test_an_honest_nothing_is_no_error_and_rests_nobody(engines, web, proxy):
    web.results = []
    for _ in range(2):
        race = await finished(engines)
        assert (race.hits, race.warnings(), race.error()) == ([], [], None)
    assert asked(proxy) == sorted(ENABLED * 2)


async def test_hits_are_not_held_back_for_an_engine_that_hangs(engines, web):
    answer_with(web, ["duckduckgo", "yahoo"], HANG)
    race = engines.start(QUESTION, filters=Filters())
    await asyncio.wait_for(race.changed(), 20)
    assert (len(race.hits), race.done) == (10, False)
    race.close()
    assert race.warnings() == []


async def test_a_cancelled_wait_loses_no_hits(engines):
    race = engines.start(QUESTION, filters=Filters())
    waiting = asyncio.create_task(race.changed())
    await asyncio.sleep(0)
    waiting.cancel()
    await asyncio.wait_for(race.changed(), 20)
    assert race.hits


async def test_silence_brings_in_a_reserve(engines, web, impatient):
    answer_with(web, ENABLED, HANG)
    race = engines.start(QUESTION, filters=Filters())
    await asyncio.wait_for(race.changed(), 20)
    assert len(race.hits) == 10
    race.close()


async def test_patience_follows_the_pace_of_the_link(engines, web, proxy, monkeypatch):
    for name in HOSTS:
        answer_with(web, [name], page(name, TEN, delay=0.6))
    await finished(engines)
    assert engines._traffic.typical_s >= 0.6
    monkeypatch.setattr(race_module, "_LEAST_PATIENCE_S", 0.01)
    for name in HOSTS:
        answer_with(web, [name], page(name, TEN, delay=0.1))
    await finished(engines)
    assert asked(proxy) == sorted(ENABLED * 2)


async def test_a_race_in_which_all_hang_ends_on_time_and_the_next_works(engines, web, monkeypatch):
    answer_with(web, HOSTS, HANG)
    with monkeypatch.context() as patch:
        patch.setattr(race_module, "DEADLINE_S", 0.3)
        race = await finished(engines)
    assert "timed out: " in str(race.error())
    assert "blocked" not in str(race.error())
    web.hosts.clear()
    assert len((await finished(engines)).hits) == 10


async def test_an_answer_that_drips_times_out(engines, web, monkeypatch):
    def drip():
        while True:
            time.sleep(0.02)
            yield b" "

    monkeypatch.setattr(session, "TIMEOUT_S", 0.5)
    answer_with(web, ["brave"], Reply(drip()))
    assert (await finished(engines, backend="brave")).warnings()[0] == "brave timed out; used auto"


def test_an_engine_that_hangs_does_not_hold_up_exit(web, proxy):
    answer_with(web, HOSTS, HANG)
    script = (
        "import asyncio, sys\n"
        "from mcpsurfr.sources import Engines\n"
        "from mcpsurfr.results import Filters\n"
        "from mcpsurfr.settings import Settings\n"
        "async def main():\n"
        "    Engines(Settings.from_environment()).start('a b c d', filters=Filters())\n"
        "    await asyncio.to_thread(sys.stdin.read)\n"
        "asyncio.run(main())\n"
    )
    command, environment = [sys.executable, "-c", script], os.environ | proxy.environment()
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as child:
        asyncio.run(until(lambda: len(asked(proxy)) >= 3))
        child.stdin.close()
        assert child.wait(session.TIMEOUT_S / 2) == 0


async def test_after_close_nobody_is_asked_but_a_late_refusal_counts(engines, web, proxy):
    closed = threading.Event()
    for name in ENABLED:
        web.hosts[HOSTS[name]] = lambda _: closed.wait(20) and REFUSAL
    race = engines.start(QUESTION, filters=Filters())
    await until(lambda: len(proxy.requests) == 3)
    race.close()
    closed.set()
    await until(lambda: all(map(engines._traffic.rests.remaining, ENABLED)))
    assert len(proxy.requests) == 3
    assert "no answer yet: duckduckgo, startpage, yahoo" in str(race.error())


@pytest.mark.parametrize("name", HOSTS)
async def test_a_named_backend_is_the_only_one_asked(engines, proxy, name):
    race = await finished(engines, backend=name)
    assert (asked(proxy), race.warnings(), race.indexes) == ([name], [], 1)


async def test_auto_stands_in_for_a_named_backend_that_refuses_or_rests(engines, web, proxy):
    answer_with(web, ["google"], Reply("", 429, headers=(("retry-after", "600"),)))
    for state in ("blocked", "resting"):
        race = await finished(engines, backend="google")
        assert (len(race.hits), race.warnings()) == (10, [f"google {state}; used auto"])
    assert asked(proxy).count("google") == 1


async def test_auto_stands_in_for_a_named_backend_that_hangs(engines, web, impatient):
    answer_with(web, ["google"], HANG)
    race = engines.start(QUESTION, backend="google", filters=Filters())
    await asyncio.wait_for(race.changed(), 20)
    race.close()
    assert race.warnings() == ["google slow; used auto"]


async def test_an_encyclopedia_entry_comes_after_every_web_result(engines, web):
    web.hosts["en.wikipedia.org"] = wikipedia("Penguin")
    for name in ENABLED:
        answer_with(web, [name], page(name, TEN, delay=0.05))
    race = await finished(engines, "penguin")
    assert links(race)[10:] == ["https://en.wikipedia.org/wiki/Penguin"]


async def test_an_unrelated_entry_is_no_hit_and_hides_no_refusal(engines, web):
    web.hosts["en.wikipedia.org"] = wikipedia("Dan")
    answer_with(web, HOSTS, REFUSAL)
    race = await finished(engines, "pydantic")
    assert race.hits == []
    assert "blocked" in str(race.error())


async def test_a_named_encyclopedia_with_no_such_title_says_why(engines, proxy):
    race = await finished(engines, backend="wikipedia")
    assert (race.error(), race.warnings()) == (None, ["wikipedia matches titles only"])


async def test_simultaneous_races_get_their_own_hits_without_a_burst(engines, web, monkeypatch):
    sent, send = {}, traffic.Traffic.send

    def recorded(self, engine, *rest):
        sent.setdefault(engine.name, []).append(time.monotonic())
        send(self, engine, *rest)

    monkeypatch.setattr(traffic.Traffic, "send", recorded)
    web.results = lambda query: listing(*(f"https://s{n}.example/{query[0]}" for n in range(10)))
    races = await asyncio.gather(*(finished(engines, f"{n} {QUESTION}") for n in range(6)))
    assert [links(race)[0] for race in races] == [f"https://s0.example/{n}" for n in range(6)]
    assert set(sent) == set(ENABLED)
    gaps = [later - earlier for times in sent.values() for earlier, later in pairwise(times)]
    assert min(gaps) >= traffic.SPACING_S


async def test_a_lone_search_after_another_is_not_spaced(engines, proxy, monkeypatch):
    monkeypatch.setattr(traffic, "SPACING_S", 600)
    for _ in range(2):
        assert (await finished(engines)).indexes == 2


async def test_races_wait_for_a_thread_when_none_is_left(engines, web, proxy, monkeypatch):
    monkeypatch.setattr(traffic, "_MOST_THREADS", 1)
    answer_with(web, HOSTS, HANG)
    first = engines.start(QUESTION, filters=Filters())
    await until(lambda: proxy.requests)
    first.close()
    monkeypatch.setattr(race_module, "DEADLINE_S", 0.2)
    assert "Too many searches" in str((await finished(engines)).error())
    assert len(proxy.requests) == 1


async def test_a_probe_tells_each_engines_state(engines, web):
    answer_with(web, ["google"], REFUSAL)
    probes = {p.name: (p.outcome, p.results, p.disabled) for p in await engines.probe("penguin")}
    assert set(probes) == {*HOSTS, "wikipedia", "grokipedia"}
    assert probes["yahoo"] == ("answered", 7, False)
    assert probes["google"] == ("blocked", 0, True)
    assert probes["wikipedia"] == ("empty", 0, False)
