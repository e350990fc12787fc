"""Sends one request by its route, in its turn and under a deadline."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from mcpsurfr.faults import Cause, Fault
from mcpsurfr.net import identity
from mcpsurfr.net.curl import Connections
from mcpsurfr.net.messages import Request, Response
from mcpsurfr.net.routes import Route, Router
from mcpsurfr.net.slots import Slots
from mcpsurfr.settings import Settings


class Http:
    """It follows no redirect, and holds no connection between calls."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._router = Router(settings)
        self._connections = Connections(settings.ca_file)
        self._slots = Slots()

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
        try:
            async with asyncio.timeout_at(deadline):
                if request.guarded:
                    route = await self._router.route(request.url)
                else:
                    route = Route(self._settings.proxy_for(request.url) or "")
                async with self._slots.taken(request.url):
                    on_turn()
                    jar = [] if cookies is None else cookies
                    await self._connections.send(request, route, response, jar)
        except TimeoutError:
            response.broken_off = Fault(Cause.TIMED_OUT)
