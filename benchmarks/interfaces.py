"""Times what users call, through stdio, HTTP, Python and the command line, as a Markdown table.

Each cell is the median in seconds of a few runs, on a server of its own that has answered one
search. Every run has new questions and addresses, so only `repeat` meets a cache. The command
line starts cold each time. `ping` is the slowest during any run's read. A cell says how many of
its calls failed, and the program says why on standard error.
"""

import argparse
import fnmatch
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import product
from pathlib import Path

from benchmarks import documents, stage, suite
from benchmarks.client import TRANSPORTS, Client, Message, Result, command_line
from benchmarks.replay import PAGE_S, ReplayedWeb
from benchmarks.suite import Suite
from standin.proxy import Reply, Request

_FILES = "files.example"
_QUERY = "Who keeps the key to the lighthouse?"
_ANSWER = "Marta Lindqvist"
_FACT = f"The key to the lighthouse is kept by {_ANSWER}."
_DOCUMENTS: dict[str, Callable[[], Reply]] = {
    "20kb": lambda: Reply(documents.page("small", 20_000, _FACT).encode()),
    "5mb": lambda: Reply(documents.page("large", 5_000_000, _FACT).encode()),
    "pdf": lambda: Reply(documents.report("long", 300, _FACT), content_type="application/pdf"),
}
_METHODS = {"search": "search", "read_url": "read", "deep_research": "research"}
# Between runs, so that one's stragglers are not charged to the next.
_PAUSE_S = 0.5
_SETTLE_S = 1.5
_PING_EVERY_S = 0.02


@dataclass(frozen=True)
class Row:
    tool: str = "search"
    arguments: Message = field(default_factory=dict)
    suite: str = "web"
    questions: int = 1  # Research takes them in one call, other tools in simultaneous ones.
    repeated: bool = False
    document: str = ""

    def calls(self, loaded: Suite, run: int) -> list[Message]:
        if self.document:
            return [{"url": f"https://{_FILES}/{run}/{self.document}", **self.arguments}]
        first = 1 + run * self.questions
        asked = [case.question for case in loaded.cases[first : first + self.questions]]
        if len(asked) < self.questions:
            raise SystemExit(f"{loaded.name} has too few questions for so many runs")
        if self.tool == "deep_research":
            return [{"search_terms": asked, **self.arguments}]
        return [{"query": question} for question in asked]

    def is_offered(self, via: str) -> bool:
        if via in TRANSPORTS:
            return True
        one_call = self.questions == 1 or self.tool == "deep_research"
        return self.tool in _METHODS and (via == "python" or (one_call and not self.repeated))


ROWS = {
    "search": Row(),
    "search-ja": Row(suite="ja"),
    "repeat": Row(repeated=True),
    "eight-at-once": Row(questions=8),
    "rag-ddgs": Row("rag_search_ddgs"),
    "rag-google": Row("rag_search_google"),
    **{
        f"research-{kind}-{n}": Row("deep_research", {"passages": kind == "passages"}, questions=n)
        for kind, n in product(("pages", "passages"), (1, 5, 10))
    },
    **{
        f"read-{name}{suffix}": Row("read_url", arguments, document=name)
        for name in _DOCUMENTS
        for suffix, arguments in (("", {}), ("-query", {"query": _QUERY}))
    },
}


@dataclass
class Cell:
    seconds: list[float] = field(default_factory=list)
    pings: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, row: Row, results: list[Result]) -> None:
        self.seconds.append(max(result.seconds for result in results))
        expected = _ANSWER if "query" in row.arguments else ""
        self.failures += [r.text for r in results if r.failed or expected not in r.text]

    def __str__(self) -> str:
        ping = f", ping {max(self.pings):.3f}" if self.pings else ""
        failed = f" ({len(self.failures)} failed)" if self.failures else ""
        return f"{statistics.median(self.seconds):.3f}{ping}{failed}"


@cache
def unshared(folder: Path, name: str) -> Suite:
    return suite.unshared(suite.load(folder, name))


def time_calls(client: Client, row: Row, calls: list[Message], cell: Cell) -> None:
    call = partial(client.call, row.tool)
    if row.repeated:
        call(calls[0])
    with ThreadPoolExecutor(len(calls)) as pool:
        running = [pool.submit(call, arguments) for arguments in calls]
        while row.document in ("5mb", "pdf") and wait(running, _PING_EVERY_S).not_done:
            cell.pings.append(client.ping())
    cell.add(row, [future.result() for future in running])


def time_library(
    environment: dict[str, str], warm_up: str, row: Row, runs: list[list[Message]], cell: Cell
) -> None:
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.library"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | environment,
        encoding="utf-8",
    ) as process:

        def call(tool: str, calls: list[Message]) -> list[Result]:
            assert process.stdout
            print(json.dumps([_METHODS[tool], calls]), file=process.stdin, flush=True)
            return [Result(**result) for result in json.loads(process.stdout.readline())]

        call("search", [{"query": warm_up}])
        time.sleep(_SETTLE_S)
        for calls in runs:
            time.sleep(_PAUSE_S)
            if row.repeated:
                call(row.tool, calls)
            cell.add(row, call(row.tool, calls))


def measure(row: Row, via: str, weather: bool, options: argparse.Namespace) -> Cell:
    loaded = unshared(options.data, row.suite)
    web = ReplayedWeb(loaded, weather=weather, seed=options.seed)
    document = _DOCUMENTS[row.document]() if row.document else Reply(status=404)

    def site(request: Request) -> Reply:
        return replace(document, delay=PAGE_S * weather) if request.host == _FILES else web(request)

    cell = Cell()
    runs = [row.calls(loaded, run) for run in range(options.runs)]
    with stage.serving(site) as proxy:
        if via == "cli":
            for calls in runs:
                cell.add(row, [command_line(options.server, stage.environment(proxy), calls[0])])
            return cell
        if via == "python":
            time_library(stage.environment(proxy), loaded.cases[0].question, row, runs, cell)
            return cell
        with TRANSPORTS[via](options.server, stage.environment(proxy)) as client:
            client.call("search", {"query": loaded.cases[0].question})
            time.sleep(_SETTLE_S)
            for calls in runs:
                time.sleep(_PAUSE_S)
                time_calls(client, row, calls, cell)
    return cell


def main() -> None:
    parser = stage.parser_for(f"{__doc__}\nrows:\n  " + "\n  ".join(ROWS), data="`web` and `ja`")
    ways, days = [*TRANSPORTS, "python", "cli"], ["calm", "weather"]
    add = parser.add_argument
    add("rows", nargs="*", help="rows by name, or as `research*` (default: all)")
    add("--via", nargs="+", choices=ways, default=ways, help="interfaces (default: all)")
    add("--network", nargs="+", choices=days, default=days, help="default: both")
    add("--runs", type=stage.positive, default=3, metavar="N", help="for each cell (default: 3)")
    add("--seed", type=int, default=0, help="another day's weather")
    options = parser.parse_intermixed_args()
    names: list[str] = []
    for pattern in options.rows or ["*"]:
        names += fnmatch.filter(ROWS, pattern) or parser.error(f"no row {pattern!r}; see --help")
    stage.data_sets(options.data, "cases", [ROWS[name].suite for name in names])
    stage.isolate()

    columns = list(product(options.network, options.via))
    print("| |", " | ".join(f"{via}, {day}" for day, via in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    cells: dict[tuple[str, str, str], Cell] = {}
    for name in names:
        for day, via in columns:
            if ROWS[name].is_offered(via):
                cell = cells[name, day, via] = measure(ROWS[name], via, day == "weather", options)
                for failure in cell.failures:
                    print(f"{name}, {via}, {day}: {failure[:300]!r}", file=sys.stderr)
        shown = [str(cells.get((name, *column), "")) for column in columns]
        print(f"| {name} |", " | ".join(shown), "|", flush=True)
    for kind in ("pages", "passages"):
        five, one = f"research-{kind}-5", f"research-{kind}-1"
        if five in names and one in names:
            median = {key: statistics.median(cell.seconds) for key, cell in cells.items()}
            shown = [f"{median[five, *each] / median[one, *each]:.2f}×" for each in columns]
            print(f"| 5 terms against 1, {kind} |", " | ".join(shown), "|")


if __name__ == "__main__":
    main()
