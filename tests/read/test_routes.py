import asyncio
import shutil
import socket
import ssl
import threading
from dataclasses import replace
from ipaddress import ip_address, ip_network

import pytest
import trustme

from mcpsurfr.faults import Cause
from mcpsurfr.net import routes
from mcpsurfr.net.http import Http
from mcpsurfr.read.fetcher import Fetcher
from mcpsurfr.settings import Settings
from standin.proxy import Reply
from tests.read.replies import HELLO, OK, reason, redirect

pytestmark = pytest.mark.anyio
LOOPBACK = (ip_network("127.0.0.0/8"),)


@pytest.fixture
def stuck():
    """A look-up that ends only with the test."""
    over = threading.Event()
    yield lambda: over.wait(60) and []
    over.set()


@pytest.fixture
def socks(serve):
    """A SOCKS5 proxy that notes where it was asked to go, and answers there itself."""

    def talk(connection):
        connection.recv(257)
        connection.sendall(b"\5\0")
        asked = connection.recv(512)
        server.asked.append(asked[5:-2].decode() if asked[3] == 3 else str(ip_address(asked[4:-2])))
        connection.sendall(b"\5\0\0\1" + bytes(6))
        connection.recv(65536)
        connection.sendall(HELLO)

    server = serve(talk)
    server.asked = []
    return server


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1", "2130706433", "own.example"])
async def test_loopback_is_refused_by_default_before_any_connection(serve, dns, host):
    server = serve(HELLO)
    dns["own.example"] = ["127.0.0.1"]
    assert (
        await reason(Fetcher(Http(Settings())), f"http://{host}:{server.port}/")
        == Cause.NOT_PUBLIC.words
    )
    assert server.connections == 0


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("::1", "[::1]"),
        ("127.0.0.2", "0177.0.0.2"),
        ("127.0.0.2", "[::ffff:127.0.0.2]"),
        ("127.0.0.2", "own.example"),
    ],
)
async def test_a_redirect_is_checked_like_a_link(serve, dns, direct, address, host):
    barred = serve(HELLO, address)
    dns["own.example"] = [address]
    front = serve(f"HTTP/1.1 302 Found\r\nLocation: //{host}:{barred.port}/\r\n\r\n".encode())
    assert await reason(direct, front.url) == Cause.NOT_PUBLIC.words
    assert (front.connections, barred.connections) == (1, 0)


async def test_files_are_not_read_by_link_or_by_redirect(fetcher, web, tmp_path):
    (tmp_path / "notes.txt").write_text("private", encoding="utf-8")
    link = (tmp_path / "notes.txt").as_uri()
    web.hosts["a.example"] = redirect(link)
    assert await reason(fetcher, link) == "the URL's scheme is not http or https"
    assert await reason(fetcher, "a.example") == "redirect to something other than an http(s) URL"


@pytest.mark.parametrize("name", ["own.example", "own.example.", "日本語.example"])
async def test_the_connection_goes_to_the_address_that_was_checked(serve, dns, direct, name):
    checked = serve(HELLO)
    barred = serve(HELLO, "127.0.0.2", checked.port)
    answers = iter([["127.0.0.2", "127.0.0.1"], ["127.0.0.2"]])
    dns["own.example"] = dns["xn--wgv71a119e.example"] = lambda: next(answers)
    url = f"http://{name}:{checked.port}/"
    assert (await direct.get(url, timeout=20)).body == b"<p>Hello</p>"
    assert await reason(direct, url) == Cause.NOT_PUBLIC.words
    assert (checked.connections, barred.connections) == (1, 0)


async def test_requests_under_way_together_keep_their_own_pins(serve, dns):
    one = serve(OK + b"\r\none")
    serve(OK + b"\r\ntwo", "127.0.0.2", one.port)
    dns.update({"one.example": ["127.0.0.1"], "two.example": ["127.0.0.2"]})
    fetcher = Fetcher(Http(Settings(allow_networks=LOOPBACK)))
    names = ["one", "two"] * 2
    pages = [fetcher.get(f"http://{name}.example:{one.port}", timeout=20) for name in names]
    assert [page.body.decode() for page in await asyncio.gather(*pages)] == names


async def test_a_pinned_connection_checks_the_certificate_against_the_name(serve, dns, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("own.example").configure_cert(context)
    authority.cert_pem.write_to_path(str(tmp_path / "ca.pem"))

    def talk(connection):
        with context.wrap_socket(connection, server_side=True) as secure:
            secure.recv(65536)
            secure.sendall(HELLO)

    port = serve(talk).port
    dns["own.example"] = dns["other.example"] = ["127.0.0.1"]
    fetcher = Fetcher(Http(Settings(allow_networks=LOOPBACK, ca_file=str(tmp_path / "ca.pem"))))
    assert (await fetcher.get(f"own.example:{port}", timeout=20)).body == b"<p>Hello</p>"
    assert await reason(fetcher, f"other.example:{port}") == "TLS certificate not trusted"


async def test_an_unknown_name_is_said_to_be_so(direct):
    assert await reason(direct, "nowhere.example") == "host not found"


async def test_stuck_look_ups_hold_up_nothing_else(serve, dns, direct, stuck):
    names = [f"stuck{n}.example" for n in range(70)]
    dns.update(dict.fromkeys(names, stuck), **{"own.example": ["127.0.0.1"]})
    reasons = await asyncio.gather(*(reason(direct, name, timeout=0.2) for name in names * 2))
    assert set(reasons) == {"timed out"}
    page = await direct.get(f"http://own.example:{serve(HELLO).port}", timeout=20)
    assert page.body == b"<p>Hello</p>"
    assert await asyncio.wait_for(asyncio.to_thread(int, "1"), 20) == 1
    assert len(dns.asked) == len(set(dns.asked))


async def test_the_standard_variables_name_a_company_proxy_and_its_ca(proxy, web, monkeypatch):
    web.hosts["a.example"] = Reply("Hello")
    for name, value in proxy.environment().items():
        monkeypatch.setenv(name, value)
    settings = Settings.from_environment()
    assert (await Fetcher(Http(settings)).get("https://a.example", timeout=20)).body == b"Hello"
    assert (await Fetcher(Http(settings)).get("http://a.example", timeout=20)).body == b"Hello"


async def test_the_ca_file_may_have_any_name(settings, web, tmp_path):
    web.hosts["a.example"] = web.hosts["wrong-certificate.a.example"] = Reply("Hello")
    copy = shutil.copy(settings.ca_file, tmp_path / "証明書.pem")
    fetcher = Fetcher(Http(replace(settings, ca_file=str(copy))))
    assert (await fetcher.get("a.example", timeout=20)).body == b"Hello"
    assert await reason(fetcher, "wrong-certificate.a.example") == "TLS certificate not trusted"


async def test_only_the_settings_choose_the_proxy(serve, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url)
    settings = Settings(proxies={"all": proxy.url, "no": "127.0.0.1"}, allow_networks=LOOPBACK)
    assert (await Fetcher(Http(settings)).get(serve(HELLO).url, timeout=20)).body == b"<p>Hello</p>"
    assert proxy.requests == []


async def test_a_proxy_is_not_asked_for_a_name_known_to_be_private(fetcher, proxy, dns):
    dns["own.example"] = ["127.0.0.1"]
    assert await reason(fetcher, "own.example") == Cause.NOT_PUBLIC.words
    assert proxy.requests == []


async def test_behind_a_proxy_a_silent_resolver_is_waited_for_once(
    fetcher, web, dns, stuck, monkeypatch
):
    for name, wait in [("a.example", 0.05), ("b.example", 60)]:
        monkeypatch.setattr(routes, "_PROXIED_WAIT_S", wait)
        dns[name], web.hosts[name] = stuck, Reply("Hello")
        assert (await fetcher.get(name, timeout=20)).body == b"Hello"


async def test_with_socks5h_no_look_up_is_made(socks, dns):
    fetcher = Fetcher(Http(Settings(proxies={"all": f"socks5h://127.0.0.1:{socks.port}"})))
    await fetcher.get("http://a.example", timeout=20)
    assert await reason(fetcher, f"http://localhost:{socks.port}") == Cause.NOT_PUBLIC.words
    assert (socks.asked, dns.asked) == (["a.example"], [])


async def test_socks5_is_given_the_checked_address_or_else_the_name(socks, dns):
    dns["own.example"] = ["127.0.0.2"]
    proxies = {"all": f"socks5://127.0.0.1:{socks.port}"}
    fetcher = Fetcher(Http(Settings(proxies=proxies, allow_networks=LOOPBACK)))
    for name in ["own.example", "own.example.", "unknown.example"]:
        await fetcher.get(f"http://{name}:{socks.port}", timeout=20)
    assert socks.asked == ["127.0.0.2", "127.0.0.2", "unknown.example"]


async def test_a_proxys_failure_is_named_without_its_password(serve):
    async def through(port):
        settings = Settings(proxies={"all": f"http://me:secret@127.0.0.1:{port}"})
        return await reason(Fetcher(Http(settings)), "a.example")

    asking = serve(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
    assert await through(asking.port) == "the proxy wants a password (HTTP 407)"
    denying = serve(b"HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n")
    assert await through(denying.port) == "the proxy would not connect (HTTP 403)"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    assert await through(port) == "could not connect to the proxy"
