"""Several servers and a command-line loop search at once, behind one set of rate limits.

They share one state folder, as a user's processes do. Prints one JSON line:
  answered    share of searches that returned passages, in all and by caller
  hit         share of those with an answer to find whose reply has it
  requests    by host, and how many of them were refused
"""

import argparse
import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle

from benchmarks import stage, suite
from benchmarks.client import Message, Result, Stdio, command_line
from benchmarks.replay import ReplayedWeb, is_search
from benchmarks.suite import Case
from benchmarks.walls import walls

_FAILURES_SHOWN = 10


def keep_asking(
    search: Callable[[Message], Result], cases: list[Case], until: float, pause_s: float
) -> list[tuple[Case, Result]]:
    """A question that comes round again gets another question mark, so that no cache answers it."""
    asked = []
    for number, case in enumerate(cycle(cases)):
        if time.monotonic() >= until:
            break
        lap = number // len(cases)
        asked.append((case, search({"query": case.question + "?" * lap})))
        time.sleep(pause_s)
    return asked


def is_answered(result: Result) -> bool:
    return not result.failed and "\n>" in result.text


def answered(asked: list[tuple[Case, Result]]) -> float:
    return round(statistics.fmean(is_answered(result) for _, result in asked), 3)


def run(options: argparse.Namespace) -> dict[str, object]:
    loaded = suite.unshared(suite.load(options.data, options.suite))
    web = ReplayedWeb(loaded, weather=True, seed=options.seed, walls=walls(options.shut))
    with stage.serving(web) as proxy, ExitStack() as servers:
        environment = stage.environment(proxy)
        callers = {"command line": partial(command_line, options.server, environment)}
        for number in range(1, options.servers + 1):
            client = servers.enter_context(Stdio(options.server, environment))
            callers[f"server {number}"] = partial(client.call, "search")
        until = time.monotonic() + 60 * options.minutes
        ask = partial(keep_asking, until=until, pause_s=options.pause)
        shares = [loaded.cases[number :: len(callers)] for number in range(len(callers))]
        with ThreadPoolExecutor(len(callers)) as pool:
            by_caller = dict(zip(callers, pool.map(ask, callers.values(), shares), strict=True))

    asked = [each for own in by_caller.values() for each in own]
    for text in [result.text for _, result in asked if not is_answered(result)][:_FAILURES_SHOWN]:
        print(text[:300], file=sys.stderr)
    hits = [case.answered_by(result.text) for case, result in asked if case.kind != "absent"]
    return {
        "searches": len(asked),
        "answered": answered(asked),
        "answered_by_caller": {name: answered(own) for name, own in by_caller.items()},
        "hit": round(statistics.fmean(hits), 3),
        "p50_s": round(statistics.median(result.seconds for _, result in asked), 2),
        "requests": Counter(request.host for request in proxy.requests if is_search(request)),
        "refused": web.refusals,
    }


def main() -> None:
    parser = stage.parser_for(__doc__, data="the suite")
    add = parser.add_argument
    add("--suite", default="web", help="default: web")
    add("--minutes", type=float, default=5, metavar="N", help="default: 5")
    add("--servers", type=stage.positive, default=3, metavar="N", help="default: 3")
    add("--pause", type=float, default=0, metavar="S", help="after each search (default: 0)")
    stage.add_shut(parser)
    add("--seed", type=int, default=0, help="another day's weather")
    options = parser.parse_args()
    stage.data_sets(options.data, "cases", [options.suite])
    stage.isolate()
    print(json.dumps(run(options)))


if __name__ == "__main__":
    main()
