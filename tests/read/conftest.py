import socket
import socketserver
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from ipaddress import ip_network

import pytest

from mcpsurfr.net.http import Http
from mcpsurfr.read.fetcher import Fetcher
from mcpsurfr.read.reader import Reader
from mcpsurfr.read.scope import Scope
from mcpsurfr.settings import Settings
from mcpsurfr.workers import Workers


class Server(socketserver.ThreadingTCPServer):
    """Hands each connection to `talk`, for replies that no HTTP server would send."""

    daemon_threads = True

    def __init__(self, talk, address, port):
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__((address, port), None)
        self.talk = talk
        self.port = self.server_address[1]
        self.url = f"http://{f'[{address}]' if ':' in address else address}:{self.port}"
        self.connections = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, connection, _):
        self.connections += 1
        with suppress(OSError):
            self.talk(connection)

    def server_close(self):
        self.shutdown()
        super().server_close()


@pytest.fixture
def serve():
    """Starts a server from a function of the connection, or from the bytes to answer with."""
    with ExitStack() as servers:

        def start(talk, address="127.0.0.1", port=0):
            def answer(connection):
                connection.recv(65536)
                connection.sendall(talk)

            try:
                server = Server(talk if callable(talk) else answer, address, port)
            except OSError:
                pytest.skip(f"this system cannot listen on {address}")
            return servers.enter_context(server)

        yield start


@pytest.fixture
def fetcher(settings):
    """Reaches the stand-in web, through its proxy."""
    return Fetcher(Http(settings))


@pytest.fixture
def direct():
    """Has no proxy, and may reach 127.0.0.1."""
    return Fetcher(Http(Settings(allow_networks=(ip_network("127.0.0.1/32"),))))


@pytest.fixture
async def read(settings):
    """Reads a URL as `read_url` does, to a page or a fault. Takes changes to the settings."""
    workers, readers = Workers(), {}

    async def read(url, *, seconds=21, as_search=False, **changes):
        chosen = replace(settings, **{"browser": "off"} | changes)
        if (key := repr(changes)) not in readers:
            readers[key] = Reader(Http(chosen), workers, chosen.browser)
        scope = Scope(browser=not as_search, deadline=time.monotonic() + seconds)
        with readers[key].reading(url, scope) as reading:
            return await reading.outcome

    yield read
    for reader in readers.values():
        await reader.close()
    await workers.close()
