"""Runs an entry as its client will: to fetch its models, and to see that it starts."""

import asyncio
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from mcpsurfr.install.errors import InstallError
from mcpsurfr.settings import PREFIX, Settings

# For a first start on a slow disk, which compiles every module.
_START_S = 90


def wants_models(variables: Mapping[str, str]) -> bool:
    parsers, given = Settings.variables(), os.environ | _literal(variables)
    for name, unwanted in ((f"{PREFIX}MODELS", "none"), (f"{PREFIX}DOWNLOAD", False)):
        with suppress(KeyError, ValueError):
            if parsers[name](given[name]) == unwanted:
                return False
    return True


def fetch_models(command: Sequence[str], variables: Mapping[str, str]) -> bool:
    """With the shell's variables too, which may name the proxy that a download needs."""
    done = subprocess.run(
        [*command, "download"],
        env=os.environ | _literal(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    return not done.returncode


async def count_tools(command: Sequence[str], variables: Mapping[str, str]) -> int:
    """Starts it without the shell's variables or folder. Raises `InstallError`."""
    server = StdioServerParameters(
        command=command[0],
        args=list(command[1:]),
        env=_literal(variables) | {f"{PREFIX}DOWNLOAD": "off", "PATH": os.defpath},
        cwd=tempfile.gettempdir(),
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            async with asyncio.timeout(_START_S), Client(stdio_client(server, log)) as client:
                return len((await client.list_tools()).tools)
        except Exception as error:  # The SDK raises groups of whatever went wrong.
            log.seek(0)
            said = log.read().strip().splitlines()
            reason = said[-1] if said else type(error).__name__
    raise InstallError(f"The entry does not start: {reason}")


def _literal(variables: Mapping[str, str]) -> dict[str, str]:
    """Without the values that the client fills in, such as `${env:KEY}`."""
    return {name: value for name, value in variables.items() if not _is_reference(value)}


def _is_reference(value: str) -> bool:
    return "${" in value or value.startswith("$") or (sys.platform == "win32" and value[:1] == "%")
