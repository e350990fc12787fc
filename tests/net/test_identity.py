import asyncio
import threading
from dataclasses import replace

import pytest

from mcpsurfr import __version__
from mcpsurfr.net.http import Http
from mcpsurfr.net.messages import Request, Response
from standin.proxy import Reply

pytestmark = pytest.mark.anyio

WIKIMEDIA = ["ja.wikipedia.org", "en.wiktionary.org", "upload.wikimedia.org", "www.wikidata.org"]


async def get(http, host):
    deadline = asyncio.get_running_loop().time() + 20
    await http.send(Request(f"https://{host}/wiki/Tide"), Response(1_000), deadline=deadline)


@pytest.mark.parametrize("host", WIKIMEDIA)
async def test_wikimedias_pages_are_asked_for_under_our_name(settings, proxy, host):
    await get(Http(replace(settings, contact="me@a.example")), host)
    assert proxy.requests[0].headers["user-agent"] == f"mcpsurfr/{__version__} (me@a.example)"
    assert "sec-ch-ua" not in proxy.requests[0].headers


async def test_no_other_site_gets_the_contact(settings, proxy):
    await get(Http(replace(settings, contact="me@a.example")), "notwikipedia.org")
    assert "me@a.example" not in str(proxy.requests[0].headers)


async def test_wikimedia_gets_three_requests_at_once_over_all_its_sites(settings, web, proxy):
    released = threading.Event()
    web.hosts |= dict.fromkeys(WIKIMEDIA, lambda _: released.wait(20) and Reply("Tide"))
    http = Http(settings)
    async with asyncio.timeout(20), asyncio.TaskGroup() as group:
        for host in WIKIMEDIA * 2:
            group.create_task(get(http, host))
        while len(proxy.requests) < 3:
            await asyncio.sleep(0.005)
        await get(http, "a.example")
        at_once = len(proxy.requests) - 1
        released.set()
    assert (at_once, len(proxy.requests)) == (3, 9)
