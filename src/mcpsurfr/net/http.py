"""Sends one request by its route, in its turn and under a deadline."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from cachetools import TTLCache

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault, Unreadable
from mcpsurfr.net import identity
from mcpsurfr.net.curl import Connections
from mcpsurfr.net.messages import Request, Response
from mcpsurfr.net.routes import Route, Router
from mcpsurfr.net.slots import Slots, host_and_port
from mcpsurfr.settings import Settings

# For a certificate that a server left out. Larger bundles and slower authorities are given up on.
_CERTIFICATE_BYTES, _CERTIFICATE_S, _CERTIFICATE_REDIRECTS = 64 * 1024, 4.0, 3
# How many servers' missing certificates are kept, and for how long.
_ISSUERS_KEPT, _ISSUERS_S = 256, 3600


class Http:
    """It follows no redirect, and holds no connection between calls."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._router = Router(settings)
        self._connections = Connections(settings.ca_file)
        self._slots = Slots()
        self._issuers: TTLCache[str, bytes] = TTLCache(_ISSUERS_KEPT, _ISSUERS_S)

    def kept_open(self) -> AbstractAsyncContextManager[object]:
        """Around several requests in a row, saves setting curl up for each."""
        return self._connections.opened()

    async def send(
        self,
        request: Request,
        response: Response,
        *,
        deadline: float,
        cookies: list[bytes] | None = None,
        on_turn: Callable[[], None] = lambda: None,
    ) -> None:
        """Fills `response` and updates `cookies`. Raises `Unreadable` for a barred address.

        `on_turn` is called once the request has left the queue, and may raise to call it off.
        """
        if identity.is_wikimedia(request.url):
            request = replace(request, user_agent=identity.with_contact(self._settings.contact))
        jar = [] if cookies is None else cookies
        try:
            async with asyncio.timeout_at(deadline):
                route = await self._send_once(request, response, jar, on_turn)
                is_untrusted = response.failed_with(Cause.UNTRUSTED)
                if is_untrusted and request.guarded and await self._find_issuers(request, route):
                    response.broken_off = None
                    await self._send_once(request, response, jar, on_turn)
        except TimeoutError:
            response.broken_off = Fault(Cause.TIMED_OUT)

    async def is_private(self, url: str) -> bool:
        """Whether it can be reached only because the user has allowed its network."""
        try:
            await self._router.route(url, public_only=True)
        except Unreadable as error:
            return error.fault.cause is Cause.NOT_PUBLIC
        return False

    async def _send_once(
        self,
        request: Request,
        response: Response,
        cookies: list[bytes],
        on_turn: Callable[[], None] = lambda: None,
    ) -> Route:
        if request.guarded:
            route = await self._router.route(request.url, public_only=request.public_only)
        else:
            route = Route(self._settings.proxy_for(request.url) or "")
        async with self._slots.taken(request.url):
            on_turn()
            issuers = self._issuers.get(host_and_port(request.url), b"")
            await self._connections.send(request, route, response, cookies, issuers)
        return route

    async def _find_issuers(self, request: Request, route: Route) -> bool:
        """Whether the server's chain only lacked certificates, which we now have."""
        # Few servers need this, and its library takes a while to import.
        from mcpsurfr.net.issuers import missing_issuers

        async with self._slots.taken(request.url):
            presented = await self._connections.presented(request, route)
        download = partial(self._certificate, public_only=request.public_only)
        host, trusted = urls.host(request.url), self._connections.trusted()
        if issuers := await missing_issuers(host, presented, trusted, download):
            self._issuers[host_and_port(request.url)] = issuers
        return bool(issuers)

    async def _certificate(self, url: str, *, public_only: bool) -> bytes:
        """Its address is a stranger's choice, and is guarded like a page's."""
        with suppress(Unreadable, ValueError, TimeoutError):
            async with asyncio.timeout(_CERTIFICATE_S):
                for _ in range(1 + _CERTIFICATE_REDIRECTS):
                    response = Response(_CERTIFICATE_BYTES)
                    request = Request(urls.parse(url), public_only=public_only)
                    await self._send_once(request, response, [])
                    if not response.location:
                        return bytes(response.body)
                    url = urljoin(url, response.location)
        return b""
