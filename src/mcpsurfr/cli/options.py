"""What can be typed on the command line."""

import argparse
import os
from collections.abc import Callable
from typing import get_args

import mcpsurfr
from mcpsurfr.results import Recency
from mcpsurfr.settings import PREFIX, Settings

HOST, PORT = "127.0.0.1", 8000
CLIENTS = (
    *("claude-desktop", "claude-code", "cursor", "vscode"),
    *("codex", "gemini", "goose", "lm-studio"),
)

AddCommand = Callable[[str, str], argparse.ArgumentParser]


def parse() -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args()
    if options.http and options.command:
        parser.error("--http takes no command")
    if not options.http and (options.host, options.port) != (None, None):
        parser.error("--host and --port need --http")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mcpsurfr",
        description="Web search for LLMs with no API key. With no command, serves MCP on stdio.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {mcpsurfr.__version__}")
    parser.add_argument("--http", action="store_true", help="serve Streamable HTTP at /mcp")
    parser.add_argument("--host", help=f"default: {HOST}; beyond loopback needs MCPSURFR_TOKEN")
    parser.add_argument("--port", type=_port, help=f"default: {PORT}; 0 takes a free one")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    _add_tools(command)
    _add_setup(command)
    for each in commands.choices.values():
        each.add_argument("--json", action="store_true", help="print JSON, for scripts")
    return parser


def _add_tools(command: AddCommand) -> None:
    search = command("search", "print the passages that answer a question")
    search.add_argument("query", nargs="+", help="the question, in plain words")
    search.add_argument("-k", "--keywords", action="append", help="words the answer may use: a,b")
    search.add_argument("--backend", help="the engine to ask first (default: auto)")
    search.add_argument("--max-tokens", metavar="N", help="the reply's budget (default: 800)")
    _add_filters(search)

    read = command("read", "print a page or a file as Markdown")
    read.add_argument("url", help="with #anchor for one section, or #page=N for a PDF")
    read.add_argument("--query", help="print only the passages that answer this")
    read.add_argument("--follow", action="store_true", help="with --query: search linked pages too")
    read.add_argument("--outline", action="store_true", help="print its sections and their anchors")
    read.add_argument("--max-tokens", metavar="N", help="the most to print")
    read.add_argument("--offset", metavar="N", help="where to go on, as the last part said")

    research = command("research", "print the best pages for each of several search terms")
    research.add_argument("search_terms", nargs="+", metavar="TERM", help="up to 10, each quoted")
    research.add_argument("--passages", action="store_true", help="passages, not whole pages")
    research.add_argument("--backends", action="append", metavar="A,B", help="default: auto")
    research.add_argument(
        "--num-results-per-term", metavar="N", help="results to consider (default: 10)"
    )
    research.add_argument("--top-k-per-term", metavar="N", help="pages to return (default: 3)")
    research.add_argument(
        "--no-urls", dest="include_urls", action="store_false", help="leave out the pages' URLs"
    )
    _add_filters(research)


def _add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--recency", metavar="|".join(get_args(Recency)), help="only results this new"
    )
    parser.add_argument("--region", help="such as us-en, ja-JP or DE")
    parser.add_argument("--include-domains", action="append", metavar="A,B", help="only these")
    parser.add_argument("--exclude-domains", action="append", metavar="A,B", help="never these")
    parser.add_argument("--news", action="store_true", help="ask the news engines")


def _add_setup(command: AddCommand) -> None:
    install = command("install", "add mcpsurfr to an MCP client, or list the clients found")
    uninstall = command("uninstall", "remove mcpsurfr from an MCP client")
    for each in (install, uninstall):
        each.add_argument(
            "client",
            nargs="?",
            type=str.lower,
            choices=CLIENTS,
            metavar="CLIENT",
            help=", ".join(CLIENTS),
        )
        each.add_argument("--print", action="store_true", help="only show the change")
    install.add_argument(
        "--env",
        action="append",
        type=_variable,
        default=[],
        metavar="NAME[=VALUE]",
        help="a variable for the entry; without a value, the shell's",
    )
    install.add_argument(
        "--replace",
        action=argparse.BooleanOptionalAction,
        help="replace an mcp-local-rag entry, or keep it, without asking",
    )
    install.add_argument(
        "--no-download", dest="download", action="store_false", help="do not fetch the models now"
    )

    download = command("download", "fetch the English ranking models (110 MB)")
    download.add_argument("--all", action="store_true", help="and the multilingual one (480 MB)")

    command("doctor", "find out why searches fail, and what to do")


def _port(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 65535")
    return int(text)


def _variable(text: str) -> tuple[str, str]:
    name, given, value = text.partition("=")
    if not name.isidentifier():
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    if name.startswith(PREFIX) and name not in Settings.variables():
        raise argparse.ArgumentTypeError(f"{name} is no setting")
    if not given and name not in os.environ:
        raise argparse.ArgumentTypeError(f"{name} has no value, here or in the shell")
    return name, value if given else os.environ[name]
