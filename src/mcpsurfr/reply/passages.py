"""The reply of `search`. Every line of a page's text starts with `>`, and none of ours does."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from mcpsurfr import urls
from mcpsurfr.jobs.passages import Findings
from mcpsurfr.rank.packing import pack
from mcpsurfr.rank.quotes import CUT
from mcpsurfr.results import Citation, Skipped
from mcpsurfr.tokens import estimate

# In UTF-8 bytes. Longer says more of what a page is, in room that a passage could have had.
_TITLE_BYTES = 80
_HEADING_BYTES = 140
_SKIPPED_URL_BYTES = 48
# The most of the budget that skipped pages may take before they are only counted, and warnings.
_SKIPPED_SHARE = 0.1
_WARNINGS_SHARE = 0.5
WEAK = "weak match: reword with other keywords, or call read_url on a source"


@dataclass(frozen=True, slots=True)
class Digest:
    sources: Sequence[Citation]
    skipped: Sequence[Skipped]
    warnings: Sequence[str]
    text: str

    def as_json(self) -> dict[str, Any]:
        return {
            "sources": [asdict(source) for source in self.sources],
            "skipped": [
                {"url": page.url, "reason": str(page.fault), "snippet": page.snippet}
                for page in self.skipped
            ],
            "warnings": list(self.warnings),
        }


def answer(
    findings: Findings, *, max_tokens: int, max_bytes: int, max_sources: float = math.inf
) -> Digest:
    warnings = [*findings.warnings, *[WEAK] * findings.weak]
    notes = _skipped(findings.skipped, _SKIPPED_SHARE * max_tokens)
    notes += _warnings(warnings, _WARNINGS_SHARE * max_tokens)
    tokens = cache(lambda line: estimate(line + "\n"))

    def lines(sources: Sequence[Citation]) -> list[str]:
        written: list[str] = []
        for number, source in enumerate(sources, 1):
            title, date = clipped(source.title, _TITLE_BYTES), source.date and f" ({source.date})"
            written += [f"[{number}] {title}{date}", urls.readable(source.url), *quoted(source), ""]
        return written + notes

    def fullness(sources: Sequence[Citation]) -> float:
        if len(sources) > max_sources:
            return math.inf
        written = lines(sources)
        size = sum(len(line.encode()) + 1 for line in written)
        return max(sum(map(tokens, filter(None, written))) / max_tokens, size / max_bytes)

    sources = pack(findings.passages, findings.terms, fullness)
    if not sources:
        nothing = "No passage fits max_tokens." if findings.passages else "No results."
        notes.insert(
            0, nothing if findings.passages or not findings.skipped else "No page could be read."
        )
    return Digest(sources, findings.skipped, warnings, "\n".join(lines(sources)).rstrip())


def quoted(source: Citation) -> list[str]:
    lines: list[str] = []
    for quote in source.quotes:
        heading = "" if quote.heading in source.title else clipped(quote.heading, _HEADING_BYTES)
        if quote.snippet or quote.page:
            lines.append("(search snippet)" if quote.snippet else f"(page {quote.page})")
        elif lines and not heading:
            heading = clipped(quote.heading or source.title, _HEADING_BYTES)
        marked = [f"## {heading}"] * bool(heading) + quote.text.split("\n")
        lines += [f"> {line}".rstrip() for line in marked]
    return lines


def clipped(text: str, most_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= most_bytes else data[:most_bytes].decode(errors="ignore") + CUT


def _skipped(pages: Sequence[Skipped], most_tokens: float) -> list[str]:
    """The most promising by name, as far as there is room, and the rest by number."""
    for named in range(len(pages), -1, -1):
        by_reason: dict[str, list[str]] = {str(page.fault): [] for page in pages}
        for page in pages[:named]:
            short = len(page.url) <= _SKIPPED_URL_BYTES
            by_reason[str(page.fault)].append(page.url if short else f"{urls.host(page.url)}/{CUT}")
        for reason, names in by_reason.items():
            if more := sum(str(page.fault) == reason for page in pages[named:]):
                names.append(f"{more} more" if names else f"{more} page{'s' * (more > 1)}")
        groups = [f"{', '.join(names)} - {reason}" for reason, names in by_reason.items()]
        if estimate(line := f"skipped: {'; '.join(groups)}") <= most_tokens or (
            not named and len(groups) == 1
        ):
            return [line] if pages else []
    return [f"skipped: {len(pages)} pages, unreadable or slow"] if pages else []


def _warnings(warnings: Sequence[str], most_tokens: float) -> list[str]:
    line = f"warnings: {'; '.join(warnings)}"
    while estimate(line) > most_tokens:
        line = clipped(line, len(line.encode()) - 10)
    return [line] if warnings else []
