import socket
import socketserver
import threading
from contextlib import ExitStack, suppress
from ipaddress import ip_network

import pytest

from mcpsurfr.net.http import Http
from mcpsurfr.read.fetcher import Fetcher
from mcpsurfr.settings import Settings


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
