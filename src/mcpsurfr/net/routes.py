"""How a request will travel: through which proxy, or to which checked addresses."""

import asyncio
import socket
from concurrent.futures import Future
from dataclasses import dataclass
from ipaddress import ip_address

from mcpsurfr import threads, urls
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.net import guard
from mcpsurfr.net.guard import Address
from mcpsurfr.settings import Settings

# A look-up cannot be cancelled: this bounds the threads that a dead resolver can hold.
_MOST_LOOK_UPS = 128
# Behind a proxy, local DNS may never answer. Waiting longer checks more names, and delays pages.
_PROXIED_WAIT_S = 1.0
# The same, once a look-up has gone unanswered and none has succeeded since.
_SILENT_WAIT_S = 0.1
# These SOCKS versions are given an address by us; their twins are given the name.
_BY_NAME = {"socks4": "socks4a", "socks5": "socks5h"}


@dataclass(frozen=True, slots=True, repr=False)
class Route:
    proxy: str = ""
    addresses: tuple[Address, ...] = ()  # Empty when the proxy looks the name up.


class Router:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._under_way: dict[str, Future[tuple[Address, ...]]] = {}
        self._silent = False

    async def route(self, url: str, *, public_only: bool = False) -> Route:
        host = urls.host(url)
        proxy = self._settings.proxy_for(url) or ""
        scheme, _, proxy_address = proxy.partition("://")
        scheme = scheme.lower()

        found = guard.fixed_addresses(host)
        if not found and not proxy:
            found = await self._look_up(host)
            if not found:
                raise Unreadable(Cause.HOST_NOT_FOUND)
        elif not found and scheme not in _BY_NAME.values():
            found = await self._look_up_briefly(host)

        pinned = not proxy or scheme in _BY_NAME
        allowed = () if public_only else self._settings.allow_networks
        addresses = guard.admitted(host, found, allowed, pinned=pinned)
        if scheme in _BY_NAME and not addresses:
            # Left to itself, curl would make a second look-up, whose answer nobody checks.
            proxy = f"{_BY_NAME[scheme]}://{proxy_address}"
        return Route(proxy, tuple(addresses) if pinned else ())

    async def _look_up_briefly(self, host: str) -> tuple[Address, ...]:
        try:
            async with asyncio.timeout(_SILENT_WAIT_S if self._silent else _PROXIED_WAIT_S):
                return await self._look_up(host)
        except TimeoutError:
            self._silent = True
            return ()

    async def _look_up(self, host: str) -> tuple[Address, ...]:
        answer = self._under_way.get(host)
        if answer is None:
            if len(self._under_way) >= _MOST_LOOK_UPS:
                return ()
            answer = self._under_way[host] = Future()
            answer.set_running_or_notify_cancel()  # One caller's cancellation spares the others.
            threads.start("look-up", self._resolve, host, answer)
        return await asyncio.wrap_future(answer)

    def _resolve(self, host: str, answer: Future[tuple[Address, ...]]) -> None:
        found: tuple[Address, ...] = ()
        try:
            records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            found = tuple(dict.fromkeys(ip_address(record[4][0]) for record in records))
            self._silent = False
        except (OSError, ValueError):
            pass
        finally:
            del self._under_way[host]
            answer.set_result(found)
