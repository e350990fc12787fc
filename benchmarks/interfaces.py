"""Times each tool and file type through stdio, HTTP, Python and the command line.

It prints a Markdown table. Each cell is the median in seconds of a few runs, on a server that has
answered a search in each language. Every run has new questions and addresses, so only
`search-again` meets a cache. The command line starts cold each time. A section of a file has
about 1.2 kB of text, and a row has 8 cells. A cell says how many of its calls failed, and the
program says why on standard error.
"""

import argparse
import fnmatch
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count, product

from benchmarks import stage, suite
from benchmarks.client import TRANSPORTS, Message, Result, command_line
from benchmarks.replay import PAGE_S, ReplayedWeb
from benchmarks.rows import ANSWER, FILES_HOST, METHODS, ROWS, Row
from benchmarks.suite import Suite
from standin.proxy import Reply, Request

_NAMES = {"stdio": "stdio", "http": "HTTP", "python": "Python", "cli": "Command line"}
# After a run, so that its stragglers are not charged to the next.
_PAUSE_S = {"search": 0.2, "read": 0.02}
_PING_EVERY_S = 0.05

# Makes some calls of one tool at once.
Caller = Callable[[str, list[Message]], list[Result]]


@dataclass
class Cell:
    seconds: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, row: Row, results: list[Result]) -> None:
        self.seconds.append(max(result.seconds for result in results))
        expected = ANSWER if "query" in row.arguments else ""
        self.failures += [r.text for r in results if r.failed or expected not in r.text]

    def __str__(self) -> str:
        median = statistics.median(self.seconds)
        failed = f" ({len(self.failures)} failed)" if self.failures else ""
        return f"{median:.{3 if median < 0.1 else 2}f}{failed}"


@contextmanager
def server(
    via: str, command: list[str], environment: dict[str, str], pings: list[float]
) -> Iterator[Caller]:
    with TRANSPORTS[via](command, environment) as client:

        def call(tool: str, calls: list[Message]) -> list[Result]:
            with ThreadPoolExecutor(len(calls)) as pool:
                running = [pool.submit(client.call, tool, arguments) for arguments in calls]
                while tool == "read_url" and wait(running, _PING_EVERY_S).not_done:
                    pings.append(client.ping())
            return [future.result() for future in running]

        yield call


@contextmanager
def library(environment: dict[str, str]) -> Iterator[Caller]:
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.library"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | environment,
        encoding="utf-8",
    ) as process:

        def call(tool: str, calls: list[Message]) -> list[Result]:
            assert process.stdout
            print(json.dumps([METHODS[tool], calls]), file=process.stdin, flush=True)
            return [Result(**result) for result in json.loads(process.stdout.readline())]

        yield call


class Column:
    """One interface, on a stand-in web of its own."""

    def __init__(self, via: str, weather: bool, suites: dict[str, Suite], seed: int) -> None:
        self.via = via
        self.pings: list[float] = []
        self._weather = weather
        self._webs = {
            name: ReplayedWeb(each, weather=weather, seed=seed) for name, each in suites.items()
        }
        self._row = Row()
        self._file = Reply(status=404)
        self._call: Caller

    def start(self, command: list[str], stack: ExitStack) -> None:
        environment = stage.environment(stack.enter_context(stage.serving(self._site)))
        if self.via == "cli":
            self._call = lambda _, calls: [command_line(command, environment, calls[0])]
        elif self.via == "python":
            self._call = stack.enter_context(library(environment))
        else:
            self._call = stack.enter_context(server(self.via, command, environment, self.pings))

    def measure(self, row: Row, file: Reply, runs: list[list[Message]], enough_s: float) -> Cell:
        self._row, self._file = row, file
        cell = Cell()
        for calls in runs:
            cell.add(row, self._run(row, calls))
            if sum(cell.seconds) >= enough_s:
                break
        return cell

    def _run(self, row: Row, calls: list[Message]) -> list[Result]:
        if row.repeated:
            self._call(row.tool, calls)
        results = self._call(row.tool, calls)
        time.sleep(_PAUSE_S["read" if row.file else "search"])
        return results

    def _site(self, request: Request) -> Reply:
        if request.host == FILES_HOST:
            return replace(self._file, delay=PAGE_S * self._weather)
        return self._webs[self._row.suite](request)


def served_file(row: Row) -> Reply:
    if not row.file:
        return Reply(status=404)
    body = row.file.body()
    data = body.encode() if isinstance(body, str) else body
    if row.file.kind.suffix == "html":
        return Reply(data)
    return Reply(data, content_type="application/octet-stream")


def parse() -> argparse.Namespace:
    parser = stage.parser_for(f"{__doc__}\nrows:\n  " + "\n  ".join(ROWS), data="`web` and `ja`")
    ways, days = list(_NAMES), ["calm", "weather"]
    add = parser.add_argument
    add("rows", nargs="*", help="rows by name, or as `pdf*` (default: all)")
    add("--via", nargs="+", choices=ways, default=ways, help="interfaces (default: all)")
    add("--network", nargs="+", choices=days, default=["calm"], help="default: calm")
    add("--runs", type=stage.positive, default=3, metavar="N", help="for each cell (default: 3)")
    add("--enough", type=float, default=1, metavar="S", help="no more runs after this (default: 1)")
    add("--seed", type=int, default=0, help="another day's weather")
    options = parser.parse_intermixed_args()
    patterns, options.rows = options.rows or ["*"], {}
    for pattern in patterns:
        names = fnmatch.filter(ROWS, pattern) or parser.error(f"no row {pattern!r}; see --help")
        options.rows |= {name: ROWS[name] for name in names}
    return options


def cells_of(
    row: Row, runs: list[list[Message]], columns: list[Column], enough_s: float
) -> list[str]:
    """Every interface gets the same calls."""
    file = served_file(row)
    shown = []
    for column in columns:
        if not row.is_offered(column.via):
            shown.append("")
            continue
        cell = column.measure(row, file, runs, enough_s)
        shown.append(str(cell))
        for failure in cell.failures:
            print(f"{row.tool}, {column.via}: {failure[:300]!r}", file=sys.stderr)
    return shown


def each_once(questions: suite.Suite) -> Iterator[suite.Case]:
    """A question that came round again would be answered from a cache."""
    yield from questions.cases
    sys.exit(f"{questions.name} has too few questions. Ask for fewer rows or runs.")


def main() -> None:
    options = parse()
    needed = sorted({row.suite for row in options.rows.values()})
    stage.data_sets(options.data, "cases", needed)
    stage.isolate()
    suites = {name: suite.unshared(suite.load(options.data, name)) for name in needed}
    cases = {name: each_once(each) for name, each in suites.items()}
    numbers = count()

    places = list(product(options.network, options.via))
    titles = [_NAMES[via] + (", weather" if day == "weather" else "") for day, via in places]
    print("| Row | Size |", " | ".join(titles), "|")
    print("|---" * (len(places) + 2) + "|")
    columns = [Column(via, day == "weather", suites, options.seed) for day, via in places]
    with ExitStack() as stack:
        for column in columns:
            column.start(options.server, stack)
        for warm_up in (Row(suite=name) for name in suites):
            cells_of(warm_up, [warm_up.calls(cases[warm_up.suite], 0)], columns, 0)
        for name, row in options.rows.items():
            runs = [row.calls(cases[row.suite], next(numbers)) for _ in range(options.runs)]
            cells = cells_of(row, runs, columns, options.enough)
            print(f"| `{name}` | {row.file or ''} |", " | ".join(cells), "|", flush=True)
    if pings := [ping for column in columns for ping in column.pings]:
        print(f"\nThe slowest ping during a read took {max(pings):.2f} s.")


if __name__ == "__main__":
    main()
