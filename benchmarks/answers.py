"""Asks a server a suite's questions on the replayed web, and scores its replies.

Prints one JSON line for each suite. Tokens are o200k's, with URLs and warnings counted. A list
needs all of its items, and a question that has no answer is left out of the hits.
  hit, hit@N       share of questions whose answer is in the reply, or in its first N tokens
  hit_by_tokens    the same at 100, 200, ... 800
  weak             share of replies flagged "weak match"; weak_if_hit, of those with the answer;
                   weak_if_absent, of the questions that have none
  over_budget      share of replies longer than the max_tokens asked for
  floor_p50_s      the wait if one knew which engine and page to ask, and computed nothing
  cpu_s, *_requests   for each search; engine_requests counts APIs too
  refusals         requests for each search that met a wall
  schema_tokens    the tools' names, descriptions and input schemas
"""

import argparse
import json
import re
import statistics
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from rs_bpe.bpe import openai

from benchmarks import stage, suite
from benchmarks.client import Client, Stdio
from benchmarks.replay import ReplayedWeb, is_search
from benchmarks.suite import Case
from benchmarks.walls import walls

_TOKENIZER = openai.o200k_base()
_DEFAULT_TOKENS = 800
_STEPS = range(100, 801, 100)
_WEAK = re.compile(r"^warnings: .*weak match", re.MULTILINE)


def first_tokens(text: str, count: int) -> str:
    """The longest start of `text` that has at most `count` tokens."""
    low, high = 0, min(len(text), count * 20)
    while low < high:
        middle = (low + high + 1) // 2
        fits = _TOKENIZER.count(text[:middle]) <= count
        low, high = (middle, high) if fits else (low, middle - 1)
    return text[:low]


def unanswered(case: Case) -> Case:
    results = [result for result in case.results if result["url"] not in case.answer_urls]
    return replace(case, results=results, answer_urls=[])


def with_poor_keywords(cases: list[Case]) -> list[Case]:
    """From half the suite away, since neighbours often share a subject."""
    return [replace(c, keywords=cases[n - len(cases) // 2].keywords) for n, c in enumerate(cases)]


def ask(client: Client, case: Case, options: argparse.Namespace) -> dict[str, Any]:
    arguments = {"query": case.question, **options.arguments}
    if (options.keywords or options.poor_keywords) and case.keywords:
        arguments["keywords"] = case.keywords
    result = client.call(options.tool, arguments)
    text = result.text
    tokens = _TOKENIZER.count(text)
    return {
        "id": case.id,
        "question": case.question,
        "answers": case.answers,
        "kind": case.kind,
        "seconds": result.seconds,
        "error": result.failed,
        "tokens": tokens,
        "over_budget": tokens > int(arguments.get("max_tokens", _DEFAULT_TOKENS)),
        "weak": bool(_WEAK.search(text)),
        "hit": case.answered_by(text),
        **{f"hit@{n}": case.answered_by(first_tokens(text, n)) for n in _STEPS},
        "text": text,
    }


def share(rows: list[dict[str, Any]], key: str) -> float | None:
    return round(statistics.fmean(row[key] for row in rows), 3) if rows else None


def run(name: str, options: argparse.Namespace) -> dict[str, Any]:
    loaded = suite.load(options.data, name)
    if options.without_answers:
        loaded = replace(loaded, cases=list(map(unanswered, loaded.cases)))
    if options.poor_keywords:
        loaded = replace(loaded, cases=with_poor_keywords(loaded.cases))
    limits = walls(options.shut) if options.walls or options.shut else None
    weather = options.weather or options.slow is not None or limits is not None
    if weather:
        loaded = suite.unshared(loaded)
    slow = options.slow or 1
    web = ReplayedWeb(loaded, weather=weather, seed=options.seed, slow=slow, walls=limits)
    cases = loaded.cases[1 :: options.every]
    with stage.serving(web) as proxy, Stdio(options.server, stage.environment(proxy)) as client:
        ask(client, loaded.cases[0], options)
        time.sleep(options.settle)
        proxy.requests.clear()
        web.refusals.clear()
        before = client.usage()
        rows = []
        for case in cases:
            rows.append(ask(client, case, options))
            time.sleep(options.pause)
        after = client.usage()
    if options.save:
        with options.save.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

    seconds = sorted(row["seconds"] for row in rows)
    shown = [[t["name"], t.get("description"), t["inputSchema"]] for t in client.tools]
    floors = [floor for floor in map(web.floor, cases) if floor is not None]
    answerable = [row for row in rows if row["kind"] != "absent"]
    return {
        "suite": name,
        "n": len(rows),
        **{key: share(answerable, key) for key in ("hit@800", "hit@300", "hit")},
        **{key: share(rows, key) for key in ("error", "weak")},
        "weak_if_hit": share([row for row in answerable if row["hit"]], "weak"),
        "weak_if_absent": share([row for row in rows if row["kind"] == "absent"], "weak"),
        "tokens": round(statistics.mean(row["tokens"] for row in rows)),
        "max_tokens": max(row["tokens"] for row in rows),
        "over_budget": share(rows, "over_budget"),
        "p50_s": round(statistics.median(seconds), 3),
        "p95_s": round(seconds[int(0.95 * (len(seconds) - 1))], 3),
        "mean_s": round(statistics.mean(seconds), 3),
        "floor_p50_s": round(statistics.median(floors), 3) if floors else None,
        "cpu_s": round((after["cpu_s"] - before["cpu_s"]) / len(rows), 3),
        "engine_requests": round(sum(map(is_search, proxy.requests)) / len(rows), 2),
        "refusals": round(web.refusals.total() / len(rows), 2),
        "page_requests": round(sum(r.url in loaded.pages for r in proxy.requests) / len(rows), 1),
        "rss_mb": round(after["rss_mb"]),
        "start_s": round(client.start_s, 2),
        "schema_tokens": _TOKENIZER.count(json.dumps(shown, separators=(",", ":"))),
        "hit_by_tokens": {n: share(answerable, f"hit@{n}") for n in _STEPS},
    }


def main() -> None:
    parser = stage.parser_for(__doc__, data="NAME.cases.jsonl.gz and NAME.pages.jsonl.gz")
    add = parser.add_argument
    add("names", nargs="*", help="suites to run (default: all)")
    add("--tool", default="search", help="the tool to call (default: search)")
    add("--arguments", type=json.loads, default={}, metavar="JSON", help="more tool arguments")
    add_one = parser.add_mutually_exclusive_group().add_argument
    add_one("--keywords", action="store_true", help="pass each question's keywords")
    add_one("--poor-keywords", action="store_true", help="pass another question's keywords")
    add("--without-answers", action="store_true", help="the engines list no answering page")
    add("--weather", action="store_true", help="add network delays and refusals")
    add("--slow", type=float, metavar="N", help="weather, with every delay N times longer")
    add("--walls", action="store_true", help="weather, with rate limits that remember")
    stage.add_shut(parser)
    add("--pause", type=float, default=0, metavar="S", help="seconds between questions")
    add("--seed", type=int, default=0, help="another day's weather")
    add("--every", type=stage.positive, default=1, metavar="N", help="ask every Nth question")
    add("--settle", type=float, default=2, metavar="S", help="seconds to wait after warm-up")
    add("--save", type=Path, metavar="FILE", help="append every reply, as JSON Lines")
    options = parser.parse_intermixed_args()
    stage.isolate()
    for name in stage.data_sets(options.data, "cases", options.names):
        print(json.dumps(run(name, options)), flush=True)


if __name__ == "__main__":
    main()
