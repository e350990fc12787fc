"""Question suites, and the rule that says whether a text holds an answer."""

import gzip
import json
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_SEPARATORS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Case:
    """One question and the results that the engines list for it, best first."""

    id: str
    question: str
    keywords: list[str]
    answers: list[str]
    results: list[dict[str, str]]  # url, title, snippet
    answer_urls: list[str]
    kind: str = ""  # A `list` needs every one of its answers; an `absent` question has none.

    def answered_by(self, text: str) -> bool:
        found = [holds(text, [answer]) for answer in self.answers]
        return all(found) if self.kind == "list" else any(found)


@dataclass(frozen=True)
class Suite:
    name: str
    cases: list[Case]
    pages: dict[str, dict[str, str]]  # url -> {"html"} or {"title", "lang", "article"}


def records(folder: Path, name: str, kind: str) -> list[dict[str, Any]]:
    with gzip.open(folder / f"{name}.{kind}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load(folder: Path, name: str) -> Suite:
    cases = [Case(**case) for case in records(folder, name, "cases")]
    return Suite(name, cases, {page["url"]: page for page in records(folder, name, "pages")})


def unshared(suite: Suite) -> Suite:
    """Gives each question URLs of its own, so that no page comes from a server's cache."""
    cases, pages = [], {}
    for number, case in enumerate(suite.cases):
        own = {result["url"]: _numbered(result["url"], number) for result in case.results}
        pages |= {new: suite.pages[old] for old, new in own.items() if old in suite.pages}
        results = [result | {"url": own[result["url"]]} for result in case.results]
        cases.append(replace(case, results=results, answer_urls=[own[u] for u in case.answer_urls]))
    return Suite(suite.name, cases, pages)


def _numbered(url: str, number: int) -> str:
    address = url.partition("#")[0]
    return f"{address}{'&' if '?' in address else '?'}n={number}"


def fold(text: str) -> str:
    """Lower-case words alone, so that Markdown marks and spacing decide nothing."""
    return " " + _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip() + " "


def holds(text: str, answers: list[str]) -> bool:
    folded = fold(text)
    return any(
        fold(answer).replace(" ", "") in folded.replace(" ", "")
        if _UNSPACED.search(answer)
        else fold(answer) in folded
        for answer in answers
    )
