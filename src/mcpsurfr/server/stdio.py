"""Serving on standard input and output."""

import importlib
import sys
from contextlib import redirect_stdout

from mcp.server.stdio import stdio_server

from mcpsurfr.server.app import App
from mcpsurfr.settings import Settings


async def serve(settings: Settings) -> None:
    """Returns when the client closes its end."""
    with redirect_stdout(sys.stderr):
        if sys.platform == "win32":
            # There, loading a library with a C runtime of its own while another thread reads
            # standard input can hang for good.
            for name in ("numpy", "sentencepiece"):
                importlib.import_module(name)
        app = App(settings)
    async with stdio_server() as (reader, writer):
        # The transport has moved the descriptor, but not what Python has yet to flush to it.
        with redirect_stdout(sys.stderr):
            app.warm_up()
            await app.server.run(reader, writer, app.server.create_initialization_options())
