"""Rendering, in the machine's own browser. Most of these are skipped without one."""

import asyncio
import importlib.util
import socket
import subprocess
import sys
import time
from ipaddress import ip_network

import psutil
import pytest

from mcpsurfr.faults import Cause
from mcpsurfr.read.browser import programs
from standin.proxy import Reply
from standin.web import BOT_WALL
from tests.read.replies import html, redirect, text_of

pytestmark = pytest.mark.anyio
needs_browser = pytest.mark.skipif(
    not (importlib.util.find_spec("playwright") and programs.find("auto")),
    reason="needs the extra `browser` and a browser",
)
SITE = "https://app.example"
URL = f"{SITE}/"
FILLER = "The ferry leaves from the north pier, and tickets are sold on board. " * 4
SHOW = f"const show = text => root.innerHTML = `<h1>Ferry</h1><p>${{text}}. {FILLER}</p>`;"


def app(script, body=""):
    return html(f'<div id="root"></div>{body}<script>{SHOW}{script}</script>')


def script(source):
    return Reply(source, content_type="text/javascript")


def plain(text, *headers):
    return Reply(text, content_type="text/plain", headers=headers)


def browser_processes(parent):
    found = []
    for child in parent.children(recursive=True):
        try:
            if "python" not in child.name().lower() and is_alive(child):
                found.append(child)
        except psutil.NoSuchProcess:
            pass
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def eventually(condition, seconds=40):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.fixture
def render(read):
    return lambda url=URL, **changes: read(url, **{"browser": "auto", "seconds": 60} | changes)


@pytest.fixture
def listeners(serve):
    """A TCP and a UDP port of our own, and a function that says whether anything reached them."""
    tcp = serve(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nsecret")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)

        def reached():
            try:
                return bool(tcp.connections or udp.recv(1))
            except BlockingIOError:
                return False

        yield tcp.port, udp.getsockname()[1], reached


async def test_without_the_extra_the_reason_says_how_to_get_it(render, web, monkeypatch):
    web.pages[URL] = app("show('Hello')")
    monkeypatch.setitem(sys.modules, "playwright", None)
    fault = await render()
    assert fault.cause is Cause.NO_BROWSER_EXTRA and "`browser` extra" in str(fault)


async def test_a_search_and_a_bot_check_get_no_browser(render, web, monkeypatch):
    monkeypatch.setattr(programs, "find", lambda _: pytest.fail("a browser was looked for"))
    web.pages |= {URL: app("show('Hello')"), f"{SITE}/wall": Reply(BOT_WALL)}
    assert (await render(as_search=True)).cause is Cause.NEEDS_SCRIPT
    assert (await render(f"{SITE}/wall")).cause is Cause.BOT_CHECK


@needs_browser
async def test_an_app_is_rendered_through_our_client_and_the_browser_goes(render, web, proxy):
    web.pages |= {
        URL: html('<div id="root"></div><img src="/a.png"><script src="/old.js"></script>'),
        f"{SITE}/old.js": redirect("https://cdn.example/app.js"),
        "https://cdn.example/app.js": script(
            f"{SHOW} fetch('/session').then(() => new Worker('/w.js').onmessage = e=>show(e.data))"
        ),
        f"{SITE}/session": plain("", ("set-cookie", "a=1"), ("set-cookie", "b=2")),
        f"{SITE}/w.js": script(
            "fetch('/times', {method: 'POST', body: 'pier'}).then(r => r.text()).then(postMessage)"
        ),
        f"{SITE}/times": lambda r: plain(f"At 09:40 from {r.body} with {r.headers['cookie']}"),
    }
    assert "At 09:40 from pier with a=1; b=2" in text_of(await render())
    assert {request.host for request in proxy.requests} == {"app.example", "cdn.example"}
    assert not any(request.url.endswith(".png") for request in proxy.requests)
    await eventually(lambda: not browser_processes(psutil.Process()))


@needs_browser
async def test_an_apps_routes_are_different_pages_in_fresh_profiles(render, web):
    web.pages[URL] = app("show(`Route ${location.hash} ${localStorage.x}`); localStorage.x = 1")
    for route in ("#/a", "#/b", "#/a"):
        assert f"Route {route} undefined" in text_of(await render(URL + route))


@needs_browser
@pytest.mark.parametrize(
    "source",
    [
        f"root.attachShadow({{mode: 'open'}}).innerHTML = '<p>At 09:40. {FILLER}</p>'",
        "root.innerHTML = '<iframe src=https://b.example/></iframe>'",
        "setTimeout(() => show('At 09:40'), 1500)",
        "location = '/moved'",
    ],
    ids=["shadow", "frame", "late", "moved"],
)
async def test_text_is_found_wherever_the_script_puts_it(render, web, source):
    web.pages |= {URL: app(source), f"{SITE}/moved": redirect("https://b.example/")}
    web.hosts["b.example"] = app("show('At 09:40')")
    assert "At 09:40" in text_of(await render())


def attempts(tcp, udp):
    """Every way that a page has to reach a port."""
    near = f"127.0.0.1:{tcp}"
    anywhere = f"""
        const attempt = act => {{ try {{ Promise.resolve(act()).catch(() => 0) }} catch {{}} }};
        attempt(() => fetch('http://{near}/', {{mode: 'no-cors'}}));
        attempt(() => fetch('http://localhost:{tcp}/', {{keepalive: true}}));
        attempt(() => fetch('/bounce'));
        attempt(() => new WebSocket('ws://{near}/'));
        attempt(() => new EventSource('http://{near}/'));
        attempt(() => new WebTransport('https://127.0.0.1:{udp}/').ready);
    """
    in_page = f"""
        attempt(() => navigator.sendBeacon('http://{near}/'));
        attempt(() => open('http://{near}/'));
        attempt(() => new Worker('/w.js'));
        attempt(() => new SharedWorker('/w.js'));
        attempt(() => navigator.serviceWorker.register('/w.js'));
        attempt(async () => {{
            const turn = {{urls: 'turn:{near}?transport=tcp', username: 'a', credential: 'b'}};
            const iceServers = [{{urls: 'stun:127.0.0.1:{udp}'}}, turn];
            const peer = new RTCPeerConnection({{iceServers}});
            peer.createDataChannel('a');
            await peer.setLocalDescription(await peer.createOffer());
        }});
        document.body.insertAdjacentHTML('beforeend', `<link rel=preconnect href=http://{near}>
            <link rel=prefetch href=http://{near}/p><iframe src=http://{near}/f></iframe>`);
    """
    return anywhere, in_page


@needs_browser
@pytest.mark.parametrize("allowed", [(), (ip_network("127.0.0.1/32"),)], ids=["closed", "allowed"])
async def test_a_public_page_reaches_no_private_port(render, web, proxy, listeners, allowed):
    tcp, udp, reached = listeners
    anywhere, in_page = attempts(tcp, udp)
    framed = "document.body.insertAdjacentHTML('beforeend', '<iframe src=/inner></iframe>');"
    web.pages |= {
        URL: app(f"{anywhere}{in_page}{framed} setTimeout(() => show('Done'), 2000)"),
        f"{SITE}/inner": app(anywhere + in_page),
        f"{SITE}/w.js": script(f"{anywhere} fetch('/from-worker')"),
        f"{SITE}/bounce": redirect(f"http://127.0.0.1:{tcp}/"),
    }
    assert "Done" in text_of(await render(allow_networks=allowed))
    assert not reached()
    assert {request.host for request in proxy.requests} == {"app.example"}
    assert f"{SITE}/from-worker" in [request.url for request in proxy.requests]


@needs_browser
async def test_what_we_do_not_relay_goes_nowhere(render, web, proxy, listeners, monkeypatch):
    """From loopback and with WebRTC left in, so that only the switches stand in the way."""
    from mcpsurfr.read.browser import session

    monkeypatch.setattr(session, "_WITHOUT_WEBRTC", "")
    tcp, udp, reached = listeners
    anywhere, in_page = attempts(tcp, udp)
    web.pages[f"{proxy.url}/"] = app(f"{anywhere}{in_page} setTimeout(() => show('Done'), 2000)")
    web.pages[f"{proxy.url}/w.js"] = script(anywhere)
    page = await render(f"{proxy.url}/", allow_networks=(ip_network("127.0.0.1/32"),))
    assert "Done" in text_of(page) and not reached()


@needs_browser
async def test_a_refusal_in_the_browser_is_final(render, web, proxy):
    check = '<script src="/cdn-cgi/challenge-platform/c.js"></script>'
    web.pages |= {URL: app("location = '/gate'", check), f"{SITE}/gate": Reply("No", 403)}
    assert (await render()).cause is Cause.BLOCKED
    assert not any("challenge" in request.url for request in proxy.requests)


@needs_browser
async def test_a_script_that_never_ends_is_left_on_time(render, web):
    web.pages[URL] = app("while (true);")
    started = time.monotonic()
    assert (await render(seconds=8)).cause is Cause.BROWSER_TOO_SLOW
    assert time.monotonic() - started < 10
    await eventually(lambda: not browser_processes(psutil.Process()))


@needs_browser
async def test_the_browser_goes_when_we_are_killed(web, proxy, environment):
    web.pages |= {URL: app("fetch('/slow')"), f"{SITE}/slow": Reply(delay=60)}
    command = [sys.executable, "-m", "mcpsurfr", "read", URL]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            await eventually(lambda: any(r.url.endswith("/slow") for r in proxy.requests))
            started = browser_processes(psutil.Process(server.pid))
        finally:
            server.kill()
    assert len(started) > 2
    await eventually(lambda: not any(map(is_alive, started)))
