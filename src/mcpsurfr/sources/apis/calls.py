"""A call to a JSON API or to an MCP tool. It returns the shape asked for, or raises a fault."""

import asyncio
import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlencode

import msgspec

from mcpsurfr.backends import Backend
from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.net.http import Http
from mcpsurfr.net.identity import USER_AGENT
from mcpsurfr.net.messages import Request, Response, retry_after
from mcpsurfr.settings import Settings

Shape = TypeVar("Shape")
Fields = Mapping[str, object]

# How many results to ask for: more gives the ranking more to choose from, in a larger reply.
RESULTS = 10
# Longer serves a slower link, and keeps a connection longer to an API that hangs.
TIMEOUT_S = 10.0
# Ten results with whole pages for excerpts take a tenth of this.
_LARGEST_BYTES = 4_000_000
# An error that comes with status 200 says only in words whether it is a refusal.
_OVER_LIMIT = re.compile(
    r"rate.?limit|too many requests|quota|\b429\b|limit.(reached|exceeded)"
    r"|(daily|hourly|monthly|usage|free.tier).(limit|cap)|(out of|insufficient|no more).credits",
    re.IGNORECASE,
)


class Api:
    """The base of each API's `Source`. Fields that are None, "" or [] are not sent.

    No redirect is followed, so a key goes only where it was meant to. An API's own words for an
    error go no further than this module.
    """

    # Statuses that mean something else than usual at this API.
    statuses: ClassVar[Mapping[int, Cause]] = {}

    def __init__(self, backend: Backend, settings: Settings, http: Http) -> None:
        self.backend = backend
        self.settings = settings
        self._http = http

    def headers(self) -> dict[str, str]:
        return {}

    def cause_of(self, response: Response) -> Cause | None:
        """For a reply that is not a success. None leaves it to the status's usual meaning."""
        return self.statuses.get(response.status)

    async def get(self, url: str, fields: Fields, shape: type[Shape]) -> Shape:
        response = await self._send(f"{url}?{urlencode(_filled(fields))}", None)
        return _shaped(_json(response.body), shape)

    async def post(self, url: str, fields: Fields, shape: type[Shape]) -> Shape:
        response = await self._send(url, _filled(fields))
        return _shaped(_json(response.body), shape)

    async def call_tool(
        self, url: str, tool: str, arguments: Fields, shape: type[Shape], meta: Fields | None = None
    ) -> Shape:
        """These servers keep no session, so one request with no handshake is enough."""
        params = _filled({"name": tool, "arguments": arguments, "_meta": meta})
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        response = await self._send(url, call, accept="application/json, text/event-stream")
        result = _shaped(_rpc_reply(response), _RpcReply).result
        text = "".join(block.text for block in result.content)
        if result.is_error:
            raise _reported(text)
        return _shaped(result.structured_content or _json(text), shape)

    async def _send(
        self, url: str, body: Fields | None, accept: str = "application/json"
    ) -> Response:
        headers = {"Accept": accept} | self.headers()
        content = None
        if body is not None:
            headers["Content-Type"] = "application/json"
            content = json.dumps(body).encode()
        request = Request(url, headers, content, user_agent=USER_AGENT, guarded=False)
        response = Response(_LARGEST_BYTES, keep_error_body=True)
        deadline = asyncio.get_running_loop().time() + TIMEOUT_S
        await self._http.send(request, response, deadline=deadline)

        if fault := response.fault or response.broken_off:
            cause = self.cause_of(response) or fault.cause
            wait = max(retry_after(response.headers), _stated_wait(_json(response.body)))
            raise SourceError(cause, fault.detail, retry_after=wait)
        if response.capped:
            raise SourceError(Cause.REPLY_TOO_LARGE)
        return response


class _Block(msgspec.Struct):
    text: str = ""


class _ToolResult(msgspec.Struct, rename="camel"):
    content: list[_Block] = []
    structured_content: dict[str, Any] | None = None
    is_error: bool | None = None


class _RpcReply(msgspec.Struct):
    result: _ToolResult


def _filled(fields: Fields) -> dict[str, object]:
    inner = {k: _filled(v) if isinstance(v, Mapping) else v for k, v in fields.items()}
    return {name: value for name, value in inner.items() if value not in (None, "", [], {})}


def _json(text: str | bytearray) -> Any:
    """None for what is not JSON. msgspec's parser would refuse an excerpt cut in mid-emoji."""
    try:
        return json.loads(text if isinstance(text, str) else text.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _shaped(value: Any, shape: type[Shape]) -> Shape:
    if isinstance(value, dict) and value.get("error"):
        raise _reported(str(value["error"]), _stated_wait(value))
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError):
        raise SourceError(Cause.UNKNOWN_REPLY) from None


def _reported(message: str, wait: float = 0) -> SourceError:
    refused = wait or _OVER_LIMIT.search(message)
    return SourceError(Cause.OVER_LIMIT if refused else Cause.API_ERROR, retry_after=wait)


def _stated_wait(reply: Any) -> float:
    """The seconds to wait, from an error that has them in its body as Tavily's do."""
    try:
        seconds = float(reply["error"]["retry_after_seconds"])
    except (LookupError, TypeError, ValueError, OverflowError):
        return 0
    return max(seconds, 0) if math.isfinite(seconds) else 0


def _rpc_reply(response: Response) -> Any:
    """In an event stream, notifications may come first."""
    if response.media_type != "text/event-stream":
        return _json(response.body)
    for message in map(_json, _event_data(response.body.decode(errors="replace"))):
        if isinstance(message, dict) and ("result" in message or "error" in message):
            return message
    return None


def _event_data(stream: str) -> Iterator[str]:
    # Not `splitlines`, which also splits at characters that JSON may hold.
    for event in stream.replace("\r\n", "\n").split("\n\n"):
        lines = [line for line in event.split("\n") if line.startswith("data:")]
        if lines:
            yield "\n".join(line.removeprefix("data:") for line in lines)
