"""The plan carried out, against stand-in engines and APIs."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time

import pytest

from mcpsurfr.results import Listing
from mcpsurfr.sources import asker, ledger, plan
from mcpsurfr.sources.ddgs import connection
from standin.apis import SEARXNG_URL, json_reply
from standin.proxy import Reply
from standin.web import BOT_WALL
from tests.sources.asking import BACKENDS, QUESTION
from tests.sources.scene import (
    APIS,
    FIRST_TWO,
    HANG,
    HOSTS,
    JUNK,
    REFUSAL,
    SCRAPED,
    TEN,
    WEB,
    answer_with,
    asked,
    links,
    listing,
    page,
    until,
)

pytestmark = pytest.mark.anyio

IN_AUTO = "brave, duckduckgo, exa, keenable, parallel, startpage, tavily, yahoo, you"


def entry(title):
    return json_reply({"query": {"search": [{"title": title, "snippet": "An entry."}]}})


async def test_auto_asks_two_indexes_and_merges_their_lists(paced, proxy):
    found = await paced.finished()
    assert (asked(proxy), len(proxy.requests)) == (FIRST_TWO, 2)
    assert links(found) == [result["url"] for result in TEN]
    assert (found.warnings, found.error, found.apis, found.lasting) == ((), "", (), True)


@pytest.mark.parametrize(
    "reply", [Reply("", 202), REFUSAL, Reply("", 403), Reply(BOT_WALL), Reply(BOT_WALL, 503)]
)
async def test_a_refusal_is_named_as_blocked_and_the_engine_rests(racing, web, proxy, reply):
    answer_with(web, ["duckduckgo"], reply)
    found = await racing.finished()
    assert (len(found.hits), found.warnings, found.error) == (10, ("blocked: duckduckgo",), "")
    await racing.finished()
    assert asked(proxy).count("duckduckgo") == 1


@pytest.mark.parametrize(
    "body",
    [
        '<div class="new-layout"><a href="https://site0.example/">Emperor penguins</a></div>',
        '<div id="root"></div><script src="/app.js"></script>',
        page("duckduckgo", listing("https://duckduckgo.com/y.js?ad_domain=shop.example")).body,
    ],
    ids=["changed layout", "script shell", "only ads"],
)
async def test_a_page_without_results_or_a_sign_of_none_is_a_failure(racing, web, body):
    answer_with(web, ["duckduckgo"], Reply(body))
    found = await racing.finished()
    assert (len(found.hits), found.warnings) == (10, ("failed: duckduckgo",))
    racing.configure(backends=("duckduckgo",))
    assert "unreadable reply: duckduckgo" in (await racing.finished()).error


async def test_a_rest_ends(racing, web, proxy, monkeypatch):
    monkeypatch.setattr(ledger, "_REFUSAL_REST_S", 0.01)
    answer_with(web, ["duckduckgo"], REFUSAL)
    await racing.finished()
    await until(lambda: not racing.resting())
    await racing.finished()
    assert asked(proxy).count("duckduckgo") == 2


async def test_an_api_answers_when_the_scraped_engines_refuse(racing, web, proxy):
    answer_with(web, SCRAPED, REFUSAL)
    found = await racing.finished()
    assert (len(found.hits), found.apis) == (10, ("keenable",))
    assert asked(proxy) == sorted([*SCRAPED, "keenable"])
    assert found.warnings == ("blocked: brave, duckduckgo, yahoo",)


async def test_a_refusal_that_leaves_one_index_brings_in_another_at_once(racing, web):
    answer_with(web, ["brave"], REFUSAL)
    answer_with(web, ["duckduckgo", "yahoo"], HANG)
    race = racing.start()
    async with asyncio.timeout(asker.TIMEOUT_S - 1):
        await until(lambda: race.listing.hits)
    assert race.listing.apis == ("keenable",)


async def test_when_all_refuse_the_error_says_which_and_what_to_try(racing, web, proxy):
    answer_with(web, WEB, REFUSAL)
    found = await racing.finished()
    assert f"blocked: {IN_AUTO}." in found.error and "Try again in 3 min" in found.error
    assert "wikipedia" in asked(proxy)


async def test_when_all_rest_none_is_asked_even_by_name_or_by_another_process(racing, web, proxy):
    answer_with(web, HOSTS, Reply("", 429, headers=(("retry-after", "600"),)))
    await racing.finished()
    proxy.requests.clear()
    racing.configure()
    for backend in ("auto", "yahoo"):
        found = await racing.finished(backend=backend)
        assert f"resting: {IN_AUTO}." in found.error and "Try again in 10 min" in found.error
    assert not proxy.requests


async def test_an_honest_nothing_is_no_error_and_rests_nobody(racing, web, proxy):
    web.results = []
    for _ in range(2):
        found = await racing.finished()
        assert (found.hits, found.warnings, found.error) == ((), (), "")
    assert asked(proxy) == sorted(FIRST_TWO * 2)


async def test_hits_are_not_held_back_for_an_engine_that_hangs(racing, web):
    answer_with(web, ["duckduckgo"], HANG)
    race = racing.start()
    await until(lambda: race.listing.hits)
    assert (len(race.listing.hits), race.listing.expecting, race.listing.warnings) == (10, True, ())


async def test_silence_brings_in_another_source(racing, web, impatient):
    answer_with(web, FIRST_TWO, HANG)
    race = racing.start()
    await until(lambda: race.listing.hits)


async def test_patience_follows_the_pace_of_the_link(racing, web):
    answer_with(web, ["yahoo"], page("yahoo", TEN, delay=1.1))
    await racing.finished(backend="yahoo")
    assert racing.asker.typical_s(BACKENDS["yahoo"]) >= 1.1


async def test_a_race_in_which_all_hang_ends_on_time_and_the_next_works(racing, web, monkeypatch):
    answer_with(web, HOSTS, HANG)
    with monkeypatch.context() as patch:
        patch.setattr(plan, "DEADLINE_S", 0.5)
        found = await racing.finished()
    assert "slow: brave, duckduckgo" in found.error and "blocked" not in found.error
    web.hosts.clear()
    assert len((await racing.finished()).hits) == 10


async def test_an_answer_that_drips_times_out(racing, web, monkeypatch):
    def drip():
        while True:
            time.sleep(0.02)
            yield b" "

    monkeypatch.setattr(connection, "TIMEOUT_S", 1.5)
    answer_with(web, ["brave"], Reply(drip()))
    assert (await racing.finished(backend="brave")).warnings[0] == "brave timed out; used auto"


def test_an_engine_that_hangs_does_not_hold_up_exit(web, proxy):
    answer_with(web, HOSTS, HANG)
    script = (
        "import asyncio, sys\n"
        "from mcpsurfr.net.http import Http\n"
        "from mcpsurfr.results import Question\n"
        "from mcpsurfr.settings import Settings\n"
        "from mcpsurfr.sources.discovery import Discovery, Sources\n"
        "async def main():\n"
        "    settings = Settings.from_environment()\n"
        "    Discovery(Sources(settings, Http(settings)), Question('a b c d'), lambda: None)\n"
        "    await asyncio.to_thread(sys.stdin.read)\n"
        "asyncio.run(main())\n"
    )
    command, environment = [sys.executable, "-c", script], os.environ | proxy.environment()
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as child:
        asyncio.run(until(lambda: len(asked(proxy)) >= 2))
        child.stdin.close()
        assert child.wait(connection.TIMEOUT_S / 2) == 0


async def test_after_close_nobody_is_asked_but_a_late_refusal_counts(racing, web, proxy):
    closed = threading.Event()
    for name in FIRST_TWO:
        web.hosts[HOSTS[name]] = lambda _: closed.wait(20) and REFUSAL
    race = racing.start()
    await until(lambda: len(proxy.requests) == 2)
    race.close()
    closed.set()
    await until(lambda: racing.resting() == FIRST_TWO)
    assert len(proxy.requests) == 2


@pytest.mark.parametrize("name", WEB)
async def test_a_named_backend_is_the_only_one_asked(racing, proxy, name):
    found = await racing.finished(backend=name)
    assert (asked(proxy), found.warnings) == ([name], ())
    assert found.apis == ((name,) if name in APIS else ())


@pytest.mark.parametrize("results", [[], JUNK], ids=["nothing", "off-topic"])
async def test_a_named_backends_answer_stands(racing, web, proxy, results):
    answer_with(web, ["mojeek"], page("mojeek", results))
    found = await racing.finished(backend="mojeek")
    assert (len(found.hits), found.warnings, found.error) == (len(results), (), "")
    assert asked(proxy) == ["mojeek"]


async def test_auto_stands_in_for_a_named_backend_that_refuses_or_rests(racing, web, proxy):
    answer_with(web, ["google"], Reply("", 429, headers=(("retry-after", "600"),)))
    for state in ("blocked", "resting for 10 min"):
        found = await racing.finished(backend="google")
        assert (len(found.hits), found.warnings) == (10, (f"google {state}; used auto",))
    assert asked(proxy).count("google") == 1


@pytest.mark.parametrize(("reply", "state"), [(HANG, "slow"), (Reply("", 503), "failed")])
async def test_a_stand_in_for_a_backend_that_may_be_back_is_not_kept(
    racing, web, impatient, reply, state
):
    answer_with(web, ["google"], reply)
    race = racing.start(backend="google")
    await until(lambda: race.listing.hits and f"google {state}; used auto" in race.listing.warnings)
    assert not race.listing.lasting


@pytest.mark.parametrize("backend", ["auto", "google", "keenable", "wikipedia"])
@pytest.mark.parametrize("news", [False, True])
async def test_nothing_outside_the_listed_backends_is_ever_asked(racing, web, proxy, backend, news):
    racing.configure(backends=("brave", "mojeek"), searxng_url=SEARXNG_URL)
    answer_with(web, HOSTS, REFUSAL)
    assert (await racing.finished(backend=backend, news=news)).error
    assert {request.host for request in proxy.requests} == {HOSTS["brave"], HOSTS["mojeek"]}


@pytest.mark.parametrize(
    ("backends", "backend", "why"),
    [
        (("yahoo",), "google", "is not in MCPSURFR_BACKENDS"),
        ((), "brave-api", "needs MCPSURFR_BRAVE_API_KEY"),
    ],
)
async def test_auto_stands_in_for_a_backend_that_may_not_be_asked(racing, backends, backend, why):
    racing.configure(backends=backends)
    found = await racing.finished(backend=backend)
    assert found.hits and found.warnings == (f"{backend} {why}; used auto",)


async def test_what_the_user_set_up_goes_first_and_says_how_to_mend_it(racing, web, proxy):
    racing.configure(searxng_url=SEARXNG_URL)
    answer_with(web, ["searxng"], Reply("", 403))
    found = await racing.finished()
    assert found.warnings == ("json is not in its search.formats (HTTP 403): searxng",)
    web.hosts.clear()
    proxy.requests.clear()
    await racing.finished()
    assert asked(proxy) == ["duckduckgo", "searxng"]


async def test_a_key_that_has_reached_its_limit_is_not_dropped_to_get_round_it(racing, web, proxy):
    racing.configure(tavily_api_key="key")
    answer_with(web, WEB, REFUSAL)
    await racing.finished(backend="tavily")
    assert asked(proxy).count("tavily") == 1


async def test_wikipedia_is_asked_only_when_no_web_source_answers(racing, web, proxy):
    answer_with(web, ["wikipedia"], entry("Penguin"))
    assert len((await racing.finished("penguin")).hits) == 10
    assert "wikipedia" not in asked(proxy)
    answer_with(web, WEB, REFUSAL)
    found = await racing.finished("penguin")
    assert links(found) == ["https://en.wikipedia.org/wiki/Penguin"] and not found.lasting
    assert "no web engine answered; searched only wikipedia.org" in found.warnings


async def test_an_unrelated_entry_is_no_hit_and_hides_no_refusal(racing, web):
    answer_with(web, ["wikipedia"], entry("Dan"))
    answer_with(web, WEB, REFUSAL)
    found = await racing.finished("pydantic")
    assert not found.hits and "blocked" in found.error


async def test_wikipedia_speaks_for_itself_when_it_is_all_that_was_wanted(racing, web):
    found = await racing.finished(backend="wikipedia")
    assert (found.hits, found.error, found.warnings) == ((), "", ())
    racing.configure(backends=("wikipedia",))
    assert await racing.finished() == Listing(counts={"auto": 0})
    answer_with(web, ["wikipedia"], entry("Penguin"))
    found = await racing.finished("penguin")
    assert found.hits and found.lasting and not found.warnings
    answer_with(web, ["wikipedia"], REFUSAL)
    assert "blocked: wikipedia" in (await racing.finished()).error


async def test_junk_is_named_and_left_out(racing, web):
    answer_with(web, ["duckduckgo"], page("duckduckgo", JUNK))
    found = await racing.finished()
    assert links(found) == [result["url"] for result in TEN]
    assert found.warnings == ("off-topic results: duckduckgo",)


async def test_junk_is_the_last_resort_and_is_not_kept(racing, web):
    racing.configure(backends=("duckduckgo",))
    web.results = JUNK
    found = await racing.finished()
    assert (len(found.hits), found.lasting) == (10, False)
    assert found.warnings == ("off-topic results: duckduckgo",)


async def test_results_in_other_words_are_on_topic_if_two_indexes_agree(racing, proxy):
    found = await racing.finished("コウテイペンギンはどこまで潜れますか")
    assert (len(found.hits), found.warnings, asked(proxy)) == (10, (), FIRST_TWO)


async def test_simultaneous_races_get_their_own_hits_without_a_burst(paced, web, proxy):
    web.results = lambda query: listing(*(f"https://s{n}.example/{query[:2]}" for n in range(10)))
    numbers = range(10, 22)
    found = await asyncio.gather(*(paced.finished(f"{n} {QUESTION}") for n in numbers))
    assert [links(each)[0] for each in found] == [f"https://s0.example/{n}" for n in numbers]
    assert set(asked(proxy)) <= {*SCRAPED, "keenable"}
    assert all(asked(proxy).count(name) <= 4 for name in SCRAPED)


async def test_no_network_rests_nobody_and_spends_nothing(paced):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        paced.configure(proxies={"all": f"http://127.0.0.1:{deaf.getsockname()[1]}"})
        for _ in range(3):
            assert "HTTPS_PROXY" in (await paced.finished()).error
    assert not paced.resting()
    assert (paced.standing("exa").left, paced.standing("duckduckgo").left) == (35, 60)


async def test_a_network_that_swallows_every_request_rests_nobody(racing, web, monkeypatch):
    monkeypatch.setattr(asker, "TIMEOUT_S", 0.1)
    answer_with(web, HOSTS, HANG)
    for _ in range(3):
        assert "timed out" in (await racing.finished()).error
    assert not racing.resting()


@pytest.mark.parametrize(("slept_s", "resting"), [(0, ["brave"]), (3_600, [])])
async def test_a_source_that_breaks_off_rests_unless_the_machine_slept(
    racing, web, monkeypatch, slept_s, resting
):
    def break_off(_):
        monkeypatch.setattr(time, "time", lambda before=time.time: before() + slept_s)
        return Reply([b"<html>"], headers=(("content-length", "9999"),))

    web.hosts[HOSTS["brave"]] = break_off
    for _ in range(2):
        await racing.finished(backend="brave")
    assert racing.resting() == resting
