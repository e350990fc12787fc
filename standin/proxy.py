"""A loopback proxy that answers for every host and forwards nothing."""

import socketserver
import ssl
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import trustme


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    fields: dict[str, list[str]]  # From the query string and the form.
    headers: Message
    body: str = ""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


@dataclass(frozen=True)
class Reply:
    # Chunks are sent as they come, and the connection's end is the body's.
    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    delay: float = 0.0
    headers: tuple[tuple[str, str], ...] = ()


Site = Callable[[Request], Reply]


class Proxy(socketserver.ThreadingTCPServer):
    """Serves `site` through CONNECT under its own certificate authority, or as a plain server."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, site: Site, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = site
        self.requests: list[Request] = []
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.ca_file = folder / f"ca-{self.port}.pem"
        self.closed = threading.Event()
        self._authority = trustme.CA()
        self._authority.cert_pem.write_to_path(str(self.ca_file))
        self._contexts: dict[str, ssl.SSLContext] = {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def environment(self) -> dict[str, str]:
        """The standard variables that send all of a program's traffic here."""
        proxies = ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"]
        bundles = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"]
        return (
            dict.fromkeys(proxies, self.url)
            | dict.fromkeys(bundles, str(self.ca_file))
            | dict.fromkeys(["NO_PROXY", "no_proxy"], "")
        )

    def context(self, host: str) -> ssl.SSLContext:
        """A host under `wrong-certificate.` presents another host's certificate."""
        if host not in self._contexts:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate = self._authority.issue_cert(host.removeprefix("wrong-certificate."))
            certificate.configure_cert(context)
            self._contexts[host] = context
        return self._contexts[host]

    def handle_error(self, *_: object) -> None:
        """Clients hang up on slow replies; that is expected."""

    def server_close(self) -> None:
        self.closed.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_CONNECT(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        context = self.server.context(self.path.rpartition(":")[0].strip("[]"))
        self.rfile.close()
        self.request = context.wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def do_GET(self) -> None:
        scheme = "https" if isinstance(self.connection, ssl.SSLSocket) else "http"
        url = f"{scheme}://{self.headers['host']}{self.path}" if self.path[0] == "/" else self.path
        form = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        fields = parse_qs(urlsplit(url).query)
        if self.headers.get("content-type") != "application/json":
            fields |= parse_qs(form)
        request = Request(self.command, url, fields, self.headers, form)
        self.server.requests.append(request)
        reply = self.server.site(request)
        self.server.closed.wait(reply.delay)

        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        self.send_header("content-type", reply.content_type)
        if isinstance(body, bytes):
            self.send_header("content-length", str(len(body)))
            body = [body]
        else:
            self.send_header("connection", "close")
        for name, value in reply.headers:
            self.send_header(name, value)
        self.end_headers()
        for chunk in body if self.command != "HEAD" else ():
            if self.server.closed.is_set():
                break
            self.wfile.write(chunk)

    do_POST = do_HEAD = do_GET

    def finish(self) -> None:
        super().finish()
        self.connection.close()

    def log_message(self, *_: object) -> None:
        pass
