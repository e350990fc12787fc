import asyncio
import threading

import pytest

from mcpsurfr.faults import Cause, Fault
from mcpsurfr.net.http import Http
from mcpsurfr.read.reader import Reader, cited_as
from mcpsurfr.workers import Workers
from standin.proxy import Reply
from tests.server.scene import HANG, URL, fetches, publish_answer, until

pytestmark = pytest.mark.anyio


@pytest.fixture
async def reader(web, settings):
    publish_answer(web)
    workers = Workers()
    yield Reader(Http(settings), workers)
    await workers.close()


async def read(reader, url=URL):
    with reader.reading(url) as reading:
        return await asyncio.shield(reading.outcome)


async def test_calls_share_a_download_that_outlasts_the_one_that_began_it(reader, web, proxy):
    go = threading.Event()
    web.pages[URL] = lambda _, page=web.pages[URL]: go.wait(30) and page
    first, second = (asyncio.create_task(read(reader)) for _ in range(2))
    await until(lambda: proxy.requests)
    first.cancel()
    await asyncio.wait([first])
    go.set()
    assert (await second).title == "Emperor penguins" and fetches(proxy, URL) == 1


async def test_a_download_that_nobody_wants_is_stopped_and_can_be_begun_again(reader, web, proxy):
    page, web.pages[URL] = web.pages[URL], HANG
    with reader.reading(URL) as reading:
        await until(lambda: proxy.requests)
    web.pages[URL] = page
    assert (await read(reader)).url == URL and reading.outcome.cancelled()


async def test_a_page_is_kept_without_the_fragment_that_first_asked_for_it(reader, proxy):
    pages = [await read(reader, url) for url in (f"{URL}#a", URL, f"{URL}?utm_source=x")]
    assert [page.url for page in pages] == [URL] * 3 and len(proxy.requests) == 1
    assert cited_as(pages[0], f"{URL}#/b").url == f"{URL}#/b"


@pytest.mark.parametrize(("status", "lasting"), [(404, True), (503, False)])
async def test_a_fault_is_a_value_that_says_whether_it_will_last(reader, web, status, lasting):
    web.pages[URL] = Reply("", status)
    with reader.reading(URL) as reading:
        assert (await reading.outcome).detail == status and reading.lasting == lasting


async def test_a_refresh_is_followed_but_not_for_ever(reader, web):
    def refresh(url):
        return Reply(f'<meta http-equiv="refresh" content="0; url={url}">')

    old, ping, pong = (f"https://{name}.example/" for name in ("old", "ping", "pong"))
    web.pages |= {old: refresh(URL), ping: refresh(pong), pong: refresh(ping)}
    assert (await read(reader, old)).url == URL
    assert await read(reader, ping) == Fault(Cause.REDIRECT_LOOP)
