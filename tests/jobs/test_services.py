"""What a server holds before its first call, when it is idle, and once it is closed."""

import asyncio
import threading
import weakref
from dataclasses import replace

import psutil
import pytest

from mcpsurfr.arguments import Search
from mcpsurfr.client import Client
from mcpsurfr.jobs import services
from mcpsurfr.rank import models
from tests.server.scene import ANSWER, QUESTION, URL, fetches, publish_answer, until

pytestmark = pytest.mark.anyio


@pytest.fixture
def encoders(monkeypatch):
    alive, load = weakref.WeakSet(), models.CrossEncoder

    def noted(*arguments):
        alive.add(encoder := load(*arguments))
        return encoder

    monkeypatch.setattr(models, "CrossEncoder", noted)
    return alive


@pytest.fixture
async def client(settings, web, model_folders, unpaced):
    publish_answer(web)
    client = Client(replace(settings, download=False))
    yield client
    await client.close()


def children():
    return set(psutil.Process().children())


async def search(client):
    reply = await client.run(Search.parse({"query": QUESTION}), lambda _: asyncio.sleep(0))
    assert ANSWER in reply.text and "keywords only" not in reply.text


async def test_nothing_starts_before_a_call(client, encoders):
    processes, threads = children(), set(threading.enumerate())
    client.warm_up()
    await asyncio.sleep(0.1)
    assert children() <= processes and set(threading.enumerate()) <= threads and not encoders


async def test_an_idle_server_lets_go_and_the_next_search_is_whole(
    client, encoders, proxy, monkeypatch
):
    monkeypatch.setattr(services, "IDLE_S", 0.05)
    before = children()
    for count in (1, 2):
        await search(client)
        assert children() - before and encoders and fetches(proxy, URL) == count
        await until(lambda: children() <= before and not encoders)


async def test_a_call_under_way_is_not_idleness(client, encoders, monkeypatch):
    monkeypatch.setattr(services, "IDLE_S", 0)
    with client.services.in_use():
        await search(client)
        await asyncio.sleep(0.1)
        assert encoders


async def test_closing_leaves_no_timer_or_ranking_thread(client, monkeypatch):
    loop, timers = asyncio.get_running_loop(), []
    threads, call_later = set(threading.enumerate()), loop.call_later

    def noted(delay, callback, *arguments, **options):
        timer = call_later(delay, callback, *arguments, **options)
        if callback.__module__ in ("mcpsurfr.cache", "mcpsurfr.jobs.services"):
            timers.append(timer)
        return timer

    monkeypatch.setattr(loop, "call_later", noted)
    await search(client)
    await client.close()
    assert timers and all(timer.cancelled() or timer.when() < loop.time() for timer in timers)
    assert not [thread for thread in set(threading.enumerate()) - threads if "rank" in thread.name]
