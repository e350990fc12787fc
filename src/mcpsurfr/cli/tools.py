"""The commands that do what a tool does: `search`, `read` and `research`."""

import argparse
import sys
from contextlib import redirect_stdout

import msgspec

from mcpsurfr.arguments import Arguments, Read, Research, Search
from mcpsurfr.cli.importing import lasting_imports
from mcpsurfr.cli.output import Output
from mcpsurfr.replies import ResearchResult
from mcpsurfr.settings import Settings

# After the reply is printed, for a source that has yet to answer. Longer records more late
# refusals, which the next run would otherwise renew, and holds up a script.
_GRACE_S = 1.5


def _arguments(options: argparse.Namespace) -> Arguments:
    # An option that lists things may be repeated, and each may hold several.
    sent = {name: ",".join(v) if isinstance(v, list) else v for name, v in vars(options).items()}
    kind: type[Arguments] = Read
    if options.command == "search":
        kind, sent["query"] = Search, " ".join(options.query)
    elif options.command == "research":
        kind, sent["search_terms"] = Research, options.search_terms
    return kind.parse({name: sent.get(name) for name in kind.model_fields})


async def call(options: argparse.Namespace) -> None:
    settings, arguments = Settings.from_environment(), _arguments(options)
    said: set[str] = set()

    async def progress(message: str) -> None:
        if sys.stderr.isatty() and message not in said:
            said.add(message)
            print(f"{message}…", file=sys.stderr)

    output = Output(options.json)
    with redirect_stdout(sys.stderr):
        with lasting_imports():
            from mcpsurfr.client import Client

        client = Client(settings)
        try:
            reply = await client.run_patiently(arguments, progress)
            if isinstance(arguments, Research):
                output.say(_readable(msgspec.convert(reply.data | {"text": ""}, ResearchResult)))
            else:
                output.say(reply.text)
            output.data(reply.data)
        finally:
            await client.close(_GRACE_S)


def _readable(research: ResearchResult) -> str:
    """The tool's reply is JSON, which is for `--json`."""
    parts = []
    for number, page in enumerate(research.content, 1):
        fields = {
            "url": page.url,
            "date": page.date,
            "found by": " | ".join(page.found_by),
            "truncated": "yes" if page.truncated else "",
        }
        lines = [f"{name}: {value}" for name, value in fields.items() if value]
        parts.append("\n".join([f"[{number}] {page.title}", *lines, "", page.text]))
    notes = [f"skipped: {each.url} ({each.reason})" for each in research.skipped]
    if research.warnings:
        notes.append(f"warnings: {'; '.join(research.warnings)}")
    if research.via:
        notes.append(f"via: {', '.join(research.via)}")
    return "\n\n".join([*parts, "\n".join(notes)]).rstrip()
