"""Checks an installed mcpsurfr as a client meets it, from a folder outside the checkout.

    uv run python .ci/installed.py COMMAND [ARGUMENT ...]

The command must already have the English models. It sees only the example's stand-in web.
"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from examples.offline import ANSWER, QUESTION, small_web  # noqa: E402
from mcpsurfr.settings import TOOLS  # noqa: E402

SKILL = "mcpsurfr-search/SKILL.md"


async def check(server: StdioServerParameters) -> None:
    async with asyncio.timeout(180), Client(server) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == list(TOOLS), names

        result = await client.call_tool("search", {"query": QUESTION})
        reply = result.content[0].text
        assert not result.is_error and ANSWER in reply, reply
        # Without its models a server still answers, with a warning.
        assert "warnings:" not in reply, reply

        served = (await client.read_resource(f"skill://{SKILL}")).contents[0].text
        assert served == (ROOT / "src/mcpsurfr/skills" / SKILL).read_text(encoding="utf-8")


def main(command: str, *arguments: str, variables: dict[str, str] | None = None) -> None:
    with small_web() as environment, TemporaryDirectory() as elsewhere:
        environment.pop("PYTHONPATH", None)
        environment |= variables or {}
        server = StdioServerParameters(
            command=command, args=list(arguments), env=environment, cwd=elsewhere
        )
        asyncio.run(check(server))
    print("Serves its tools and skill, and finds the answer:", command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
