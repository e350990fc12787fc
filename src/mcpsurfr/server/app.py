"""The protocol's handlers, the same on every transport."""

import asyncio
import importlib
import logging
import traceback
from itertools import count
from typing import TYPE_CHECKING, Any

from mcp import MCPError, types
from mcp.extensions.skills.server import Skills
from mcp.server import Server, ServerRequestContext, apply_extensions

import mcpsurfr
from mcpsurfr.faults import SearchError
from mcpsurfr.server import asking, guide
from mcpsurfr.server.tools import TOOL_SPECS, describe
from mcpsurfr.settings import Settings
from mcpsurfr.sources import choice

if TYPE_CHECKING:
    from mcpsurfr.client import Client

Context = ServerRequestContext[Any]

# Loading the client competes with the handshake for the interpreter, so it starts when the
# client has its tool list, or after this long if it never asks.
_WARM_UP_S = 1.0
# From the start of a call: how long the user has to answer, within the call's 25 s.
_ASK_UNTIL_S = 22.0


class App:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tools = {name: _offered(name, settings) for name in settings.tools}
        self._warm_up: asyncio.TimerHandle | None = None
        self._client: asyncio.Task[Client] | None = None
        self.server: Server[Any] = Server(
            "mcpsurfr",
            version=mcpsurfr.__version__,
            instructions=guide.instructions(settings.tools),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
        )
        apply_extensions(self.server, [Skills(guide.SKILL)])

    def warm_up(self, delay: float = _WARM_UP_S) -> None:
        if self._warm_up:
            self._warm_up.cancel()
        self._warm_up = asyncio.get_running_loop().call_later(delay, self._loaded)

    async def close(self) -> None:
        if self._warm_up:
            self._warm_up.cancel()
        if self._client:
            await (await self._client).close()

    def _loaded(self) -> "asyncio.Task[Client]":
        async def load() -> "Client":
            module = await asyncio.to_thread(importlib.import_module, "mcpsurfr.client")
            client: Client = module.Client(self._settings)
            client.warm_up()
            return client

        self._client = self._client or asyncio.create_task(load())
        return self._client

    async def _list_tools(self, _: Context, __: object) -> types.ListToolsResult:
        self.warm_up(delay=0.02)
        return types.ListToolsResult(tools=list(self._tools.values()))

    async def _list_prompts(self, _: Context, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[guide.RESEARCH] if "deep_research" in self._tools else []
        )

    async def _get_prompt(
        self, _: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        return guide.research(params)

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in self._tools:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool; use {', '.join(self._tools)}.")
        started = asyncio.get_running_loop().time()
        spec, steps = TOOL_SPECS[params.name], count(1)

        async def progress(message: str) -> None:
            await context.session.report_progress(next(steps), message=message)

        try:
            arguments = spec.arguments.parse(params.arguments or {}, **spec.fixed)
            client = await asyncio.shield(self._loaded())
            reply = await client.run(arguments, progress)
            # A user who was asked has an answer to be honoured, however this round turned out.
            if self._settings.ask and reply.whole_pages and (reply.weak or params.input_responses):
                wanted = await asking.wants_pages(context, params, until=started + _ASK_UNTIL_S)
                if isinstance(wanted, types.InputRequiredResult):
                    return wanted
                reply = await reply.whole_pages() if wanted else reply
        except SearchError as error:
            return types.CallToolResult(content=[_text(str(error))], is_error=True)
        except Exception as error:
            return types.CallToolResult(content=[_text(_reported(error))], is_error=True)
        # Some clients show a model only the structured half, so it is the whole reply or absent.
        if reply.is_json:
            return types.CallToolResult(content=[_text(reply.text)], structured_content=reply.data)
        return types.CallToolResult(content=[_text(reply.text)])


def _offered(name: str, settings: Settings) -> types.Tool:
    """A model is shown only the backends that these settings let it ask."""
    tool = describe(name)
    if backend := tool.input_schema["properties"].get("backend"):
        backend["enum"] = ["auto", *sorted({each.chosen_as for each in choice.usable(settings)})]
    return tool


def _reported(error: BaseException) -> str:
    """Logs where a fault of ours arose, without its message, which may quote a query or a page."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    name, frames = type(error).__name__, traceback.format_tb(error.__traceback__)
    logging.getLogger(__name__).error("%s in a call\n%s", name, "".join(frames))
    return f"mcpsurfr failed with {name}, a fault of its own. Try other words or another tool."


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
