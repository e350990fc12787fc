import json
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import anyio
import psutil
import pytest
from mcp import Client, types
from starlette.datastructures import Headers

from mcpsurfr.server import connections
from mcpsurfr.server.http import Gate, listen
from mcpsurfr.settings import TOOLS, SettingError, Settings
from standin.proxy import Reply
from standin.web import framed

MODERN, LEGACY = "2026-07-28", "2025-11-25"
ERAS = pytest.mark.parametrize("era", [MODERN, LEGACY])
POSIX = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
COMMAND = [sys.executable, "-m", "mcpsurfr"]
PAGE, SLOW = "https://birds.example/kiwi", "https://slow.example/kiwi"
ARTICLE = "<p>The kiwi lays an egg that weighs a fifth as much as the bird that lays it.</p>"
PATIENCE_S = 30


class Replica(ExitStack):
    def __init__(self, environment):
        super().__init__()
        self.process = self.enter_context(
            subprocess.Popen(
                [*COMMAND, "--http", "--port", "0"],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
        )
        self.callback(self.process.kill)
        self.url = self.process.stdout.readline().split()[-1]

    def send(self, method, path, body=None, headers=()):
        connection = HTTPConnection(self.url.split("/")[2], timeout=PATIENCE_S)
        self.enter_context(closing(connection)).request(method, path, body, dict(headers))
        return connection

    def response(self, *request):
        return self.enter_context(self.send(*request).getresponse())

    def start(self, era, tool, arguments, *, headers=(), path="/mcp", **params):
        sent = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": era,
        }
        params |= {"name": tool, "arguments": arguments}
        if era == MODERN:
            sent |= {"Mcp-Method": "tools/call", "Mcp-Name": tool}
            params["_meta"] = {
                types.PROTOCOL_VERSION_META_KEY: era,
                types.CLIENT_CAPABILITIES_META_KEY: {"elicitation": {"form": {}}},
            }
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return self.send("POST", path, json.dumps(body), sent | dict(headers))

    def call(self, *request, **options):
        return result_of(self.start(*request, **options))

    def output(self):
        """All that it wrote after its first line."""
        self.process.wait(PATIENCE_S)
        return self.process.stdout.read()


def result_of(connection):
    with connection.getresponse() as response:
        assert response.getheader("mcp-session-id") is None
        message = json.loads(response.read().decode().rpartition("data: ")[2])
    return message.get("result") or message["error"]


def text_of(result):
    return result["content"][0]["text"]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def replica(environment, web):
    web.publish(PAGE, "Kiwi", ARTICLE)
    with ExitStack() as stack:
        yield lambda **variables: stack.enter_context(Replica(environment | variables))


class HeldPage:
    def __init__(self):
        self.asked, self.released, self.dropped = (threading.Event() for _ in range(3))

    def __call__(self, request):
        return Reply(self._body())

    def _body(self):
        self.asked.set()
        try:
            while not self.released.wait(0.05):
                yield b" "
        except GeneratorExit:
            self.dropped.set()
            raise
        yield framed("Kiwi", ARTICLE).encode()


@pytest.fixture
def held(web):
    web.pages[SLOW] = HeldPage()
    return web.pages[SLOW]


def status(settings, **headers):
    raw = [(k.encode(), v.encode()) for k, v in ({"host": "localhost"} | headers).items()]
    refusal = Gate(settings).refusal(Headers(raw=raw))
    return refusal.status_code if refusal else 200


@pytest.mark.parametrize("host", ["localhost", "LocalHost:8000", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_hosts_and_origins_are_known(host):
    assert status(Settings(), host=host, origin=f"http://{host}") == 200


@pytest.mark.parametrize("host", ["", "a.example", "localhost.a.example", "127.0.0.1.a.example"])
@pytest.mark.parametrize("token", [None, "secret"])
def test_other_names_are_refused_with_or_without_a_token(host, token):
    assert status(Settings(token=token), host=host, authorization="Bearer secret") == 421


@pytest.mark.parametrize("host", ["192.0.2.7:8000", "[2001:db8::7]"])
def test_any_address_is_a_known_host_once_there_is_a_token(host):
    assert status(Settings(), host=host) == 421
    assert status(Settings(token="secret"), host=host, authorization="Bearer secret") == 200


@pytest.mark.parametrize("origin", ["https://a.example", "http://192.0.2.7", "null", "file://"])
def test_foreign_origins_are_refused(origin):
    assert status(Settings(token="secret"), origin=origin, authorization="Bearer secret") == 403


@pytest.mark.parametrize("entry", ["{}", "{}:8443", "{}:*", "https://{}/mcp", "{}."])
@pytest.mark.parametrize("name", ["mcp.example", "search_1"])
def test_a_listed_name_is_known_however_it_is_written(entry, name):
    settings = Settings(allowed_hosts=(entry.format(name),))
    assert status(settings, host=f"{name}:443", origin=f"https://{name}") == 200
    assert status(settings, host=f"other.{name}") == 421
    assert status(settings) == 200


@pytest.mark.parametrize("entry", ["*", "*.example.com", ".example.com", "http://"])
def test_a_wildcard_host_stops_the_start(entry):
    with pytest.raises(SettingError, match="MCPSURFR_ALLOWED_HOSTS"):
        Gate(Settings(allowed_hosts=(entry,)))


def test_only_the_whole_token_is_accepted():
    settings = Settings(token="sécret")
    for sent in ("Bearer sécret", "bearer  sécret "):
        assert status(settings, authorization=sent) == 200
    for sent in ("", "Bearer", "Bearer sé", "Bearer sécrets", "Basic sécret", "sécret"):
        assert status(settings, authorization=sent) == 401


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_other_addresses_are_never_bound_without_a_token(address, dns, monkeypatch):
    def bind(*_, **__):
        raise NotImplementedError

    monkeypatch.setattr(socket, "create_server", bind)
    dns[address] = dns["localhost"] = [address]
    for host in (address, "localhost"):
        with pytest.raises(SettingError, match="MCPSURFR_TOKEN"):
            listen(host, 0, Settings())
    with pytest.raises(NotImplementedError):
        listen(address, 0, Settings(token="secret"))


def test_a_bad_start_is_explained_without_a_traceback(proxy, environment):
    for arguments, cause in [
        (["--http", "--port", str(proxy.port)], f"port {proxy.port}: the port is taken"),
        (["--http", "--port", "70000"], "from 0 to 65535"),
        (["--port", "0"], "need --http"),
        (["--http", "doctor"], "takes no command"),
    ]:
        run = subprocess.run(
            COMMAND + arguments, env=environment, capture_output=True, text=True, timeout=PATIENCE_S
        )
        assert run.returncode == 2
        assert cause in run.stderr.splitlines()[-1]
        assert "Traceback" not in run.stderr


@pytest.mark.anyio
async def test_a_real_client_searches_with_progress_on_both_eras(replica):
    url = replica().url
    assert url.startswith("http://127.0.0.1:")
    steps = []

    async def progress(*step):
        steps.append(step)

    for mode, query in [(MODERN, "how heavy is a kiwi egg"), ("legacy", "kiwi egg weight")]:
        steps.clear()
        with anyio.fail_after(PATIENCE_S):
            async with Client(url, mode=mode) as client:
                assert tuple(tool.name for tool in (await client.list_tools()).tools) == TOOLS
                found = await client.call_tool(
                    "search", {"query": query}, progress_callback=progress
                )
        assert "a fifth as much" in found.content[0].text
        assert steps


def test_the_gate_stands_before_all_but_health_even_on_loopback(replica):
    server, token = replica(MCPSURFR_TOKEN="secret"), {"Authorization": "Bearer secret"}
    assert server.response("GET", "/health", None, {"Host": "probe.example"}).read() == b"ok\n"
    assert server.response("POST", "/mcp").getheader("www-authenticate") == "Bearer"
    for headers, expected in [
        ({}, 401),
        (token | {"Host": "a.example"}, 421),
        (token | {"Origin": "https://a.example"}, 403),
        (token | {"Content-Length": str(2 << 20)}, 413),
    ]:
        assert server.response("POST", "/mcp", None, headers).status == expected
    assert b"/mcp" in server.response("GET", "/sse", None, token).read()
    read = server.call(MODERN, "read_url", {"url": PAGE}, headers=token, path="/mcp/")
    assert "a fifth as much" in text_of(read)


@pytest.mark.parametrize("name", ["forwarded", "x-forwarded-for", "x-forwarded-host", "via"])
def test_a_forwarded_request_needs_a_token(name):
    assert status(Settings(), **{name: "192.0.2.7"}) == 403
    assert status(Settings(token="s"), authorization="Bearer s", **{name: "192.0.2.7"}) == 200


def test_without_a_token_only_health_answers_through_a_proxy(replica):
    server, forwarded = replica(), {"X-Forwarded-For": "192.0.2.7"}
    refused = server.response("POST", "/mcp", None, forwarded)
    assert refused.status == 403 and b"MCPSURFR_TOKEN" in refused.read()
    assert server.response("GET", "/health", None, forwarded).status == 200


def at_start(environment, code):
    with Path(environment["PYTHONPATH"], "sitecustomize.py").open("a", encoding="utf-8") as file:
        file.write(code)


def connected(server, start=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), PATIENCE_S)
    server.enter_context(connection).sendall(start)
    return connection


def is_closed(connection):
    with suppress(ConnectionError):
        while connection.recv(4096):
            pass
    return True


@POSIX
@pytest.mark.parametrize("files", [1024, 4096])
def test_silent_connections_time_out_while_the_server_answers(replica, environment, files):
    if connections.allow_more_files() < 4096:
        pytest.skip("this process may not open enough files")
    limit = f"resource.setrlimit(resource.RLIMIT_NOFILE, (256, {files}))"
    at_start(environment, f"import resource\n{limit}\n")
    server = replica()
    silent = [connected(server) for _ in range(1000)]
    started = time.monotonic()
    assert server.response("GET", "/health").status == 200
    assert time.monotonic() - started < connections.REQUEST_S / 2
    assert "a fifth as much" in text_of(server.call(MODERN, "read_url", {"url": PAGE}))
    assert all(map(is_closed, silent))
    server.process.terminate()
    assert server.output() == ""


def test_half_a_request_times_out_but_a_slow_call_does_not(replica, held):
    server = replica()
    call = server.start(MODERN, "read_url", {"url": SLOW})
    assert held.asked.wait(PATIENCE_S)
    kept = server.send("GET", "/health")
    assert kept.getresponse().read() == b"ok\n"
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    halves = [connected(server, head), connected(server, head + b"Content-Length: 9\r\n\r\n{")]
    assert all(map(is_closed, halves))
    held.released.set()
    assert "content" in result_of(call)
    kept.request("GET", "/health")
    assert kept.getresponse().read() == b"ok\n"


@ERAS
def test_overload_is_busy_and_hanging_up_cancels_the_call(era, replica, held):
    server = replica(MCPSURFR_MAX_CALLS="1")
    connection = server.start(era, "read_url", {"url": SLOW})
    assert held.asked.wait(PATIENCE_S)
    busy = server.call(era, "read_url", {"url": PAGE})
    assert busy["isError"]
    assert text_of(busy).startswith("Busy")
    assert server.response("GET", "/health").status == 200
    connection.close()
    assert held.dropped.wait(10)  # Well before the download's own deadline.
    assert "a fifth as much" in text_of(server.call(era, "read_url", {"url": PAGE}))


def test_a_weak_match_is_asked_by_one_replica_and_answered_by_another(replica):
    question = {"query": "who won the 1998 chess olympiad"}
    asked = replica(MCPSURFR_ASK="on").call(MODERN, "search", question)
    answers = {key: {"action": "accept", "content": {key: True}} for key in asked["inputRequests"]}
    pages = replica(MCPSURFR_ASK="on").call(MODERN, "search", question, inputResponses=answers)
    assert [page["url"] for page in pages["structuredContent"]["content"]] == [PAGE]


@POSIX
@ERAS
def test_a_call_under_way_finishes_after_sigterm(era, replica, held):
    server = replica()
    server.call(era, "read_url", {"url": PAGE})
    connection = server.start(era, "read_url", {"url": SLOW})
    assert held.asked.wait(PATIENCE_S)
    process = psutil.Process(server.process.pid)
    server.process.terminate()
    eventually(lambda: all(c.status != psutil.CONN_LISTEN for c in process.net_connections()))
    time.sleep(0.6)  # sse-starlette looks twice a second for a shutdown to cut its streams for.
    held.released.set()
    assert "a fifth as much" in text_of(result_of(connection))
    assert (server.output(), server.process.returncode) == ("", 0)


@POSIX
@pytest.mark.parametrize(("era", "number"), [(MODERN, signal.SIGINT), (LEGACY, signal.SIGTERM)])
def test_a_signal_ends_it_despite_a_stuck_call_and_nothing_is_logged(era, number, replica, held):
    server = replica()
    assert "a fifth as much" in text_of(server.call(era, "search", {"query": "kiwi egg weight"}))
    assert server.call(era, "search", {"query": "kiwi", "backend": "kiwi"})["isError"]
    assert server.call(era, "search", "kiwi")["code"] == types.INVALID_PARAMS
    assert server.response("POST", "/mcp?q=kiwi", '{"kiwi').status >= 400
    server.start(era, "read_url", {"url": SLOW})
    assert held.asked.wait(PATIENCE_S)
    server.process.send_signal(number)
    assert server.process.wait(10) == 0
    assert server.output() == ""
