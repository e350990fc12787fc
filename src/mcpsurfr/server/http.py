"""Serving Streamable HTTP. Each request stands alone, so any replica can answer it."""

import asyncio
import errno
import hmac
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mcpsurfr import urls
from mcpsurfr.server import connections
from mcpsurfr.server.app import App
from mcpsurfr.settings import SettingError, Settings

_PATH, _HEALTH = "/mcp", "/health"
# Several times the largest call that the tools' limits allow, with every character escaped.
_LARGEST_BODY = 1 << 20
# After a signal: longer lets slower calls finish, and holds up a restart.
_DRAIN_S = 3.0
# Past the 60 s of common load balancers, which would otherwise reuse a connection as we close it.
_KEEP_ALIVE_S = 75
# Connections accepted at a time. More takes a larger burst, and needs as many spare files.
_BACKLOG_SHARE = 0.25
# Of the files that we may open, the share for connections whose request has yet to arrive.
_WAITING_SHARE = 0.25
# What proxies and tunnels add to a request.
_FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


class Gate:
    """Who may call. The SDK's own checks cannot admit every IP address, or say what to set."""

    def __init__(self, settings: Settings) -> None:
        self._token = os.fsencode(settings.token or "")
        self._names = {"localhost", *map(_listed_name, settings.allowed_hosts)}

    def refusal(self, headers: Headers) -> Response | None:
        if not self._token and any(name.startswith(_FORWARDING) for name in headers):
            return PlainTextResponse(
                "This request came through a proxy, so the server needs MCPSURFR_TOKEN set.\n", 403
            )
        hosts = [urls.host(f"http://{host}") for host in headers.getlist("host")]
        # DNS rebinding needs a name, so an address is safe; but it means callers from elsewhere.
        if len(hosts) != 1 or not (self._knows(hosts[0]) or (self._token and _address(hosts[0]))):
            return PlainTextResponse("Unknown Host. Add it to MCPSURFR_ALLOWED_HOSTS.\n", 421)
        if not all(self._knows(urls.host(origin)) for origin in headers.getlist("origin")):
            return PlainTextResponse("Unknown Origin. Add it to MCPSURFR_ALLOWED_HOSTS.\n", 403)
        scheme, _, sent = headers.get("authorization", "").encode("latin-1").partition(b" ")
        if self._token and not (
            scheme.lower() == b"bearer" and hmac.compare_digest(sent.strip(), self._token)
        ):
            return PlainTextResponse(
                "Missing or wrong token. Send the header Authorization: Bearer <MCPSURFR_TOKEN>.\n",
                401,
                {"WWW-Authenticate": "Bearer"},
            )
        return None

    def _knows(self, host: str) -> bool:
        address = _address(host)
        return host in self._names or bool(address and address.is_loopback)

    def around(self, mcp: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            app = mcp
            if scope["type"] == "http":
                # The router would redirect `/mcp/`, to the wrong place if we are behind a proxy.
                scope["path"] = scope["path"].rstrip("/")
                if scope["path"] == _HEALTH:
                    # Open to all: it tells nothing, and probes send no token and any Host.
                    app = PlainTextResponse("ok\n")
                elif refusal := self.refusal(Headers(scope=scope)):
                    app = refusal
                elif scope["path"] != _PATH:
                    app = PlainTextResponse(f"Not found. MCP is served at {_PATH}.\n", 404)
            await app(scope, receive, send)

        return guarded


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _listed_name(entry: str) -> str:
    """Scheme and port are dropped: behind a proxy they are not the ones that we listen on."""
    bare = entry.removesuffix(":*")
    name = urls.host(f"[{bare}]" if ":" in bare and _address(bare) else bare)
    if not name or "*" in bare or bare.startswith("."):
        raise SettingError(
            "MCPSURFR_ALLOWED_HOSTS",
            f"{entry!r} is not a host name such as mcp.example.com. "
            "List each name; there are no wildcards.",
        )
    return name


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    try:
        records = socket.getaddrinfo(host.strip("[] "), None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise SettingError("--host", f"{host!r} is not an address or a known name.") from None
    # IPv4 first: clients of `localhost` fall back to it, but not all of them to IPv6.
    address = min((ip_address(record[4][0]) for record in records), key=lambda a: a.version)
    if not address.is_loopback and not settings.token:
        raise SettingError(
            "--host",
            f"{host} lets other machines in, so MCPSURFR_TOKEN must be set. Make it a long "
            "random secret; clients send it as a bearer token.",
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        advice = {
            errno.EADDRINUSE: "the port is taken. Stop what is using it, or choose another --port",
            errno.EACCES: "the port is reserved. Choose another --port",
            errno.EADDRNOTAVAIL: "this machine has no such address. Choose another --host",
        }.get(error.errno or 0, error.strerror)
        raise SettingError("--port", f"cannot listen on {address} port {port}: {advice}.") from None
    # asyncio does this only for sockets of its own; without it a reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Left to `serve`: uvicorn's handler cuts open streams, then dies of the signal."""
        yield


async def serve(settings: Settings, host: str, port: int) -> None:
    """Returns after SIGTERM or Ctrl-C, once the calls under way have had a moment to finish."""
    gate = Gate(settings)
    listener = listen(host, port, settings)
    app = App(settings)
    mcp = app.server.streamable_http_app(
        streamable_http_path=_PATH,
        stateless_http=True,
        max_request_body_size=_LARGEST_BODY,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    files = connections.allow_more_files()
    server = _Server(
        uvicorn.Config(
            gate.around(mcp),
            http=connections.protocol(int(_WAITING_SHARE * files)),
            backlog=int(_BACKLOG_SHARE * files),
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_S,
        )
    )
    loop = asyncio.get_running_loop()
    serving = asyncio.create_task(server.serve([listener]))
    over: asyncio.Future[None] = loop.create_future()

    def stop() -> None:
        loop.call_later(0 if server.should_exit else _DRAIN_S, over.cancel)
        server.should_exit = True

    for number in (signal.SIGINT, signal.SIGTERM):
        # Not `loop.add_signal_handler`, which Windows lacks.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
    app.warm_up(delay=0)
    address, port = listener.getsockname()[:2]
    shown = f"[{address}]" if ":" in address else address
    print(f"mcpsurfr: serving http://{shown}:{port}{_PATH}", file=sys.stderr, flush=True)
    await asyncio.wait([serving, over], return_when=asyncio.FIRST_COMPLETED)
    if serving.done():
        serving.result()
