"""Reads labelled real pages through a server's `read_url` tool, and scores the text it keeps.

Prints one JSON line for each set:
  f1          word overlap with the page's labelled main content
  code_kept   share of its code blocks that survive with their lines and spacing
  cpu_ms      the server's, for each page
"""

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from itertools import chain
from typing import Any

import turbohtml

from benchmarks import stage
from benchmarks.client import Stdio
from benchmarks.suite import fold, records
from standin.proxy import Reply
from standin.web import Web

LINK_TARGET = re.compile(r"\]\((?:[^()\n]|\([^()\n]*\))*\)")


def word_f1(text: str, content: str) -> float:
    got, wanted = (Counter(fold(t).split()) for t in (LINK_TARGET.sub("]", text), content))
    return 2 * (got & wanted).total() / max(1, got.total() + wanted.total())


def code_kept(text: str, page: dict[str, str]) -> list[bool]:
    """For each code block of the main content: are its lines there, spacing and all, in order?"""
    content = fold(page["content"])
    blocks = [node.text for node in turbohtml.parse(page["html"]).select("pre")]
    kept = []
    for block in blocks:
        lines = [line.rstrip() for line in block.replace("\xa0", " ").splitlines() if line.strip()]
        if len(lines) > 1 and fold(block) in content:
            pattern = r"[ \t]*\n[\s>]*?".join(map(re.escape, [lines[0].lstrip(), *lines[1:]]))
            kept.append(bool(re.search(pattern, text.replace("\xa0", " "))))
    return kept


def run(name: str, options: argparse.Namespace) -> dict[str, Any]:
    labelled = records(options.data, name, "labelled")[:: options.every]
    pages = {f"https://site{n % 20}.example/{p['id']}": p for n, p in enumerate(labelled)}
    web = Web()
    web.pages = {url: Reply(page["html"]) for url, page in pages.items()}
    with (
        stage.serving(web) as proxy,
        Stdio(
            options.server, stage.environment(proxy) | {"MCPSURFR_MAX_CHARS": "1000000"}
        ) as client,
    ):
        cpu_before = client.usage()["cpu_s"]
        texts = {url: client.call("read_url", {"url": url}).text for url in pages}
        cpu_after = client.usage()["cpu_s"]

    scores, code = defaultdict(list), []
    for url, page in pages.items():
        scores[page["kind"]].append(word_f1(texts[url], page["content"]))
        code += code_kept(texts[url], page)
    return {
        "set": name,
        "n": len(pages),
        "f1": round(statistics.mean(chain(*scores.values())), 3),
        "by_kind": {kind: round(statistics.mean(s), 3) for kind, s in sorted(scores.items())},
        "code_blocks": len(code),
        "code_kept": round(statistics.mean(code), 3) if code else None,
        "cpu_ms": round(1000 * (cpu_after - cpu_before) / len(pages), 1),
    }


def main() -> None:
    parser = stage.parser_for(__doc__, data="NAME.labelled.jsonl.gz")
    parser.add_argument("names", nargs="*", help="sets to read (default: all)")
    parser.add_argument("--every", type=stage.positive, default=1, help="read every Nth page")
    options = parser.parse_intermixed_args()
    stage.isolate()
    for name in stage.data_sets(options.data, "labelled", options.names):
        print(json.dumps(run(name, options)), flush=True)


if __name__ == "__main__":
    main()
