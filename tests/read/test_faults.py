"""Pages that misbehave. After each, the same fetcher must still read a sound one."""

import asyncio
import gzip
import itertools
import socket
import struct
import threading
import time
import warnings
from dataclasses import replace
from ipaddress import ip_network

import psutil
import pytest
from curl_cffi import aio
from curl_cffi._asyncio_selector import AddThreadSelectorEventLoop

from mcpsurfr.extract.formats import MAX_FILE_BYTES, MAX_TEXT_BYTES
from mcpsurfr.net.http import Http
from mcpsurfr.read.fetcher import Fetcher
from mcpsurfr.settings import Settings
from standin.proxy import Reply
from tests.read.replies import HELLO, OK, PARAGRAPHS, reason, redirect

pytestmark = pytest.mark.anyio
URL = "https://a.example/"


@pytest.fixture
async def fetcher(fetcher, web):
    yield fetcher
    web.hosts["sound.example"] = Reply("Hello")
    assert (await fetcher.get("sound.example", timeout=20)).body == b"Hello"


@pytest.fixture
async def direct(direct, serve):
    yield direct
    assert (await direct.get(serve(HELLO).url, timeout=20)).body == b"<p>Hello</p>"


def drip(start):
    yield start
    while True:
        time.sleep(0.02)
        yield b" "


def then_silence(start):
    def talk(connection):
        connection.recv(65536)
        connection.sendall(start)
        connection.recv(1)

    return talk


async def test_a_dripping_page_gives_what_came_by_the_deadline(fetcher, web):
    web.pages[URL] = Reply(drip(PARAGRAPHS))
    page = await asyncio.wait_for(fetcher.get(URL, timeout=1.5), 10)
    assert page.truncated
    assert page.body.strip() == PARAGRAPHS


@pytest.mark.parametrize(
    "start",
    [
        b"",
        OK,
        OK + b"\r\n<p>Hi",
        OK + b"\r\n<html><head><script>" + b"a = 1;" * 999,
        OK + b"\r\n%PDF-1.7\n" + PARAGRAPHS,
    ],
    ids=["nothing", "half-the-headers", "a-word", "only-the-head", "half-a-pdf"],
)
async def test_a_page_that_stalls_before_anything_useful_times_out(direct, serve, start):
    server = serve(then_silence(start))
    assert await asyncio.wait_for(reason(direct, server.url, timeout=0.2), 10) == "timed out"


async def test_the_deadline_covers_all_the_hops_together(fetcher, web):
    web.hosts["a.example"] = lambda request: replace(redirect(request.url + "x"), delay=0.2)
    assert await reason(fetcher, URL, timeout=0.5) == "timed out"


async def test_a_page_that_never_ends_is_cut_at_the_limit_between_characters(fetcher, web):
    line = "猫猫\n".encode()
    web.pages[URL] = Reply(itertools.repeat(line * 9999), content_type="text/plain")
    page = await fetcher.get(URL, timeout=60)
    assert page.truncated
    assert len(page.body) == MAX_TEXT_BYTES - MAX_TEXT_BYTES % len(line)


async def test_a_page_of_just_the_limit_is_whole(fetcher, web):
    web.pages[URL] = Reply(b"a" * MAX_TEXT_BYTES)
    page = await fetcher.get(URL, timeout=60)
    assert (len(page.body), page.truncated) == (MAX_TEXT_BYTES, False)


async def test_a_page_without_a_length_is_whole_when_its_connection_ends(fetcher, web):
    web.pages[URL] = Reply([PARAGRAPHS])
    page = await fetcher.get(URL, timeout=20)
    assert (page.body, page.truncated) == (PARAGRAPHS, False)


async def test_the_limit_counts_bytes_after_decompression(fetcher, web):
    packed = gzip.compress(b"a" * 3 * MAX_TEXT_BYTES)
    assert len(packed) * 1000 < 3 * MAX_TEXT_BYTES
    web.pages[URL] = Reply(packed, headers=(("content-encoding", "gzip"),))
    page = await fetcher.get(URL, timeout=60)
    assert (len(page.body), page.truncated) == (MAX_TEXT_BYTES, True)


async def test_a_pdf_announced_as_too_large_is_refused_at_its_start(direct, serve):
    start = OK + b"Content-Length: %d\r\n\r\n%%PDF-1.7" % (MAX_FILE_BYTES + 1) + bytes(2000)
    assert await reason(direct, serve(then_silence(start)).url) == "PDF larger than 50 MB"


async def test_a_pdf_that_never_ends_is_refused_at_the_limit(fetcher, web):
    web.pages[URL] = Reply(itertools.repeat(b"%PDF-1.7" + bytes(2**20)))
    assert await reason(fetcher, URL, timeout=60) == "PDF larger than 50 MB"


@pytest.mark.parametrize(
    ("status", "declared", "words"),
    [
        (200, "image/png", "unsupported type image/png"),
        (200, "application/zip", "unsupported type application/zip"),
        (404, "text/html", "not found (HTTP 404)"),
    ],
)
async def test_an_unwanted_body_is_not_waited_for(fetcher, web, status, declared, words):
    web.pages[URL] = Reply(drip(bytes(2000)), status, declared)
    assert await asyncio.wait_for(reason(fetcher, URL, timeout=60), 20) == words


async def test_a_page_cut_off_halfway_gives_its_first_half(direct, serve):
    server = serve(OK + b"Content-Length: 99999\r\n\r\n" + PARAGRAPHS + "<p>猫".encode()[:-1])
    page = await direct.get(server.url, timeout=20)
    assert (page.body, page.truncated) == (PARAGRAPHS + b"<p>", True)


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_reset_is_not_taken_for_the_end_of_the_page(serve, proxy, scheme):
    def talk(connection):
        if scheme == "https":
            connection = proxy.context("127.0.0.1").wrap_socket(connection, server_side=True)
        connection.recv(65536)
        connection.sendall(OK + b"\r\n<p>Hi")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()

    loopback = (ip_network("127.0.0.1/32"),)
    fetcher = Fetcher(Http(Settings(allow_networks=loopback, ca_file=str(proxy.ca_file))))
    assert await reason(fetcher, f"{scheme}://127.0.0.1:{serve(talk).port}") == "connection lost"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"", "connection lost"),
        (b"220 mail server ready\r\n", "not an HTTP reply"),
        (OK + b"Content-Encoding: gzip\r\n\r\n" + PARAGRAPHS, "broken compression"),
    ],
    ids=["nothing", "not-http", "not-gzip"],
)
async def test_rubbish_has_a_reason(direct, serve, reply, words):
    assert await reason(direct, serve(reply).url) == words


async def test_redirects_that_lead_nowhere_are_given_up(fetcher, web, proxy):
    web.pages.update({URL: redirect("/b"), URL + "b": redirect("/")})
    assert await reason(fetcher, URL) == "redirect loop"
    assert len(proxy.requests) == 4
    web.hosts["b.example"] = lambda request: redirect(request.url + "x")
    assert await reason(fetcher, "b.example") == "too many redirects"


async def test_tls_failures_are_named(fetcher, direct, serve, settings):
    assert await reason(fetcher, "wrong-certificate.a.example") == "TLS certificate not trusted"
    stranger = Fetcher(Http(replace(settings, ca_file=None)))
    assert await reason(stranger, URL) == "TLS certificate not trusted"
    assert await reason(direct, f"https://127.0.0.1:{serve(HELLO).port}") == "TLS handshake failed"


async def test_cancelling_hangs_up_at_once_while_other_fetches_go_on(direct, serve):
    asked, hung_up = threading.Event(), threading.Event()

    def talk(connection):
        connection.recv(65536)
        asked.set()
        connection.recv(1)
        hung_up.set()

    other = asyncio.create_task(direct.get(serve(then_silence(OK)).url, timeout=60))
    fetch = asyncio.create_task(direct.get(serve(talk).url, timeout=60))
    assert await asyncio.to_thread(asked.wait, 20)
    fetch.cancel()
    assert await asyncio.to_thread(hung_up.wait, 20)
    assert fetch.cancelled()
    assert not other.done()
    other.cancel()
    await asyncio.wait([other])


async def test_cancelling_at_any_moment_leaves_no_task_or_socket(direct, serve):
    server, tasks = serve(HELLO), asyncio.all_tasks()
    for turns in range(60):
        fetch = asyncio.create_task(direct.get(server.url, timeout=20))
        for _ in range(turns):
            await asyncio.sleep(0)
        was_running = fetch.cancel()
        await asyncio.wait([fetch])
        assert fetch.cancelled() == was_running
    await asyncio.sleep(0.05)
    assert asyncio.all_tasks() <= tasks
    ends = [each.raddr for each in psutil.Process().net_connections()]
    assert ("127.0.0.1", server.port) not in ends


async def test_a_loop_that_needs_a_selector_thread_works_without_a_warning(settings, web):
    """What curl_cffi does for Windows's default loop, done on any system."""
    web.pages[URL] = Reply("Hello")

    async def fetch():
        selector = AddThreadSelectorEventLoop(asyncio.get_running_loop())

        def get_selector(_):
            warnings.warn("\n    Proactor event loop does not implement add_reader", stacklevel=2)
            return selector

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(aio, "get_selector", get_selector)
            try:
                return await Fetcher(Http(settings)).get(URL, timeout=20)
            finally:
                selector._selector.close()

    assert (await asyncio.to_thread(asyncio.run, fetch())).body == b"Hello"
