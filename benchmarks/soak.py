"""Makes many mixed calls at once on a faulty, generated web, and checks that the server holds.

Pages drip, never end, break off halfway, redirect in a loop, fail TLS, expand a thousandfold or
refuse; engines hang, return rubbish or refuse; the client cancels; workers are killed. Each call's
pages bear its own marker. The sources' allowances and rests are reset all the while, or few
searches would be made.
It exits with 1 if
  - a call is lost, late, answered twice, or answered with another call's marker
  - the server reports a fault of its own, or writes to standard error
  - a sound page is not read, beyond one for each worker killed
  - over 1% of searches lack their answer (all engines can fail one)
  - memory, threads, sockets or descriptors grow: the first third of the calls is warm-up, and
    the median of the last third is compared with that of the second
"""

import argparse
import json
import random
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import stage
from benchmarks.client import TRANSPORTS, Client, Lost, Message
from benchmarks.faulty import MARKER, PAGE_FAULTS, FaultyWeb, address, marker, secret
from mcpsurfr.backends import TABLE

_MIX = {
    "search": 34,
    "search-ja": 1,
    "rag_search_ddgs": 8,
    "rag_search_google": 3,
    "deep_research": 3,
    "research-passages": 2,
    "read": 27,
    "read-query": 12,
    "read-pdf": 2,
    "read-faulty": 8,
}
_CANCELLED_SHARE = 0.08
_CALL_LIMIT_S = 25
_UNANSWERED_SHARE = 0.01
# Growth that still counts as flat: caches that are filling, and the swing of the calls under way.
# Memory is without the workers, which come and go; one that stayed would show in the other three.
_ALLOWED_GROWTH = {"own_rss_mb": 20, "threads": 8, "sockets": 16, "descriptors": 16}
_SAMPLE_EVERY_S = 0.5
_KILL_CHANCE = 0.1  # At each sample.
_VERDICTS_SHOWN = 20


@dataclass(frozen=True)
class Outcome:
    kind: str
    verdict: str
    seconds: float = 0.0
    detail: str = ""


def call_for(kind: str, mark: str, dice: random.Random) -> tuple[str, Message]:
    question = f"What is the gate password of depot {mark}?"
    match kind:
        case "search-ja":
            return "search", {"query": f"倉庫 {mark} の門の合言葉は何ですか"}
        case "deep_research" | "research-passages":
            terms = [question, f"who repairs pumps at depot {mark}"]
            return "deep_research", {"search_terms": terms, "passages": kind != "deep_research"}
        case "read":
            return "read_url", {"url": address(mark, "page")}
        case "read-query":
            return "read_url", {"url": address(mark, "page"), "query": question}
        case "read-pdf":
            return "read_url", {"url": address(mark, "pdf")}
        case "read-faulty":
            return "read_url", {"url": address(mark, dice.choice(list(PAGE_FAULTS)))}
        case _:
            return kind, {"query": question}


def make_call(client: Client, seed: int, number: int) -> Outcome:
    dice, mark = random.Random(f"{seed} {number}"), marker(number)
    [kind] = dice.choices(list(_MIX), list(_MIX.values()))
    tool, arguments = call_for(kind, mark, dice)
    try:
        if dice.random() < _CANCELLED_SHARE:
            client.abandon(tool, arguments, after=dice.uniform(0, 0.4))
            return Outcome(kind, "abandoned")
        result = client.call(tool, arguments)
    except (Lost, OSError) as error:
        return Outcome(kind, "lost", detail=f"{arguments}: {error}")
    if set(MARKER.findall(result.text)) - {mark}:
        verdict = "crossed"
    elif "a fault of its own" in result.text or not result.text:
        verdict = "broken"
    elif result.seconds > _CALL_LIMIT_S:
        verdict = "late"
    elif secret(mark) in result.text and not result.failed:
        verdict = "answered"
    elif kind == "read-faulty" and (result.failed or "truncated" in result.text):
        verdict = "explained"
    else:
        verdict = "unread" if tool == "read_url" else "unanswered"
    detail = "" if verdict == "answered" else f"{arguments}: {result.text[-400:]!r}"
    return Outcome(kind, verdict, result.seconds, detail)


def reset_sources(state_folder: Path) -> None:
    """Writes blank records as another process would, newer than any that the server has."""
    for path in state_folder.rglob("sources.json"):
        blank = {backend.name: {"updated": time.time()} for backend in TABLE}
        draft = path.with_suffix(".reset")
        draft.write_text(json.dumps(blank), encoding="utf-8")
        draft.replace(path)


def soak(options: argparse.Namespace) -> list[str]:
    """Prints the figures, and returns the failures."""
    web, started = FaultyWeb(options.seed), time.perf_counter()
    dice, killed = random.Random(options.seed), 0
    outcomes: list[Outcome] = []
    samples: list[list[dict[str, float]]] = [[], [], []]  # By third of the calls.
    with (
        stage.serving(web) as proxy,
        TRANSPORTS[options.via](options.server, stage.environment(proxy)) as client,
    ):
        # The multilingual model is loaded once, and should not pass for a leak.
        client.call(*call_for("search-ja", marker(options.calls), random.Random()))
        pool = ThreadPoolExecutor(options.at_once)
        call = partial(make_call, client, options.seed)
        running = {pool.submit(call, number) for number in range(options.calls)}
        try:
            while running:
                done, running = wait(running, _SAMPLE_EVERY_S)
                outcomes += [future.result() for future in done]
                if lost := [f"lost: {o.detail}" for o in outcomes if o.verdict == "lost"]:
                    return lost
                # Not during the last calls, which have the server to themselves.
                if len(running) >= options.at_once:
                    samples[3 * len(outcomes) // options.calls].append(client.usage())
                if dice.random() < _KILL_CHANCE:
                    killed += client.kill_a_worker(dice)
                proxy.requests.clear()
                reset_sources(stage.state_folder(proxy))
                if sys.stderr.isatty():
                    print(f"{len(outcomes)} calls", end="\r", file=sys.stderr)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        cpu_s = client.usage()["cpu_s"]

    if not all(samples):
        return ["too few samples to judge growth: make more calls"]
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    seconds = sorted(outcome.seconds for outcome in outcomes if outcome.seconds)
    levels = {
        key: [round(statistics.median(sample[key] for sample in third)) for third in samples]
        for key in _ALLOWED_GROWTH
    }
    flat = {key: last - mid <= _ALLOWED_GROWTH[key] for key, (_, mid, last) in levels.items()}
    figures = {
        "calls": verdicts,
        "workers_killed": killed,
        "faults_served": web.served,
        "seconds": round(time.perf_counter() - started),
        "cpu_s": round(cpu_s),
        "p50_s": round(statistics.median(seconds), 2),
        "slowest_s": round(seconds[-1], 2),
        "by_thirds": levels,
        "flat": flat,
    }
    print(json.dumps(figures))
    wrong = [o for o in outcomes if o.verdict not in ("answered", "explained", "abandoned")]
    for outcome in wrong[:_VERDICTS_SHOWN]:
        print(f"{outcome.verdict}, {outcome.seconds:.1f} s: {outcome.detail}", file=sys.stderr)

    searches = sum(not outcome.kind.startswith("read") for outcome in outcomes)
    allowed = {"unanswered": _UNANSWERED_SHARE * searches, "unread": killed}
    counts = Counter(outcome.verdict for outcome in wrong)
    return [
        *(f"{n} {verdict}" for verdict, n in counts.items() if n > allowed.get(verdict, 0)),
        *(f"{key} grew: {levels[key]}" for key in flat if not flat[key]),
        *(f"a reply that was not owed: {line[:200]}" for line in client.strays),
        *([f"standard error:\n{''.join(client.log)}"] if client.log else []),
    ]


def main() -> None:
    parser = stage.parser_for(__doc__)
    add = parser.add_argument
    add("--calls", type=stage.positive, default=2000, metavar="N", help="default: 2000")
    add("--at-once", type=stage.positive, default=16, metavar="N", help="default: 16")
    add("--via", choices=TRANSPORTS, default="stdio", help="default: stdio")
    add("--seed", type=int, default=0, help="other calls and faults")
    options = parser.parse_args()
    if options.calls < 4 * options.at_once:
        parser.error("--calls must be at least four times --at-once, to tell growth from warm-up")
    stage.isolate()
    if failures := soak(options):
        raise SystemExit("\n".join(f"FAILED: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
