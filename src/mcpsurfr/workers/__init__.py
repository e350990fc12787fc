"""Processes that parse pages, so that no page can crash, block or bloat the server."""

from mcpsurfr.workers.pool import Workers

__all__ = ["Workers"]
