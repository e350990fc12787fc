"""Processes that parse pages, so that no page can crash, block or bloat the server."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcpsurfr.workers.pool import Workers

__all__ = ["Workers"]


def __getattr__(name: str) -> object:
    """A worker imports this package too, and the pool would bring it asyncio and TLS."""
    if name != "Workers":
        raise AttributeError(name)
    from mcpsurfr.workers.pool import Workers

    return Workers
