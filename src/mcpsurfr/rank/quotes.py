"""Writes chosen spans of a page as quotes: its own words, with the cuts shown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from mcpsurfr.page import Page
from mcpsurfr.rank.passages import Passage, Span, text_of
from mcpsurfr.results import Citation, Quote
from mcpsurfr.text import backticks

CUT = "…"


def source(chosen: Sequence[Passage]) -> Citation:
    """`chosen` is from one URL, best first; the section that holds the best comes first."""
    sections: dict[object, list[Passage]] = {}
    for passage in chosen:
        place = passage.headings, passage.first.page, passage.snippet
        sections.setdefault(place, []).append(passage)
    # The snippet comes last, so that its label cannot be read as that of the page's own words.
    ordered = sorted(sections.values(), key=lambda section: section[0].snippet)
    page = ordered[0][0].page
    return Citation(page.url, page.title, page.date, tuple(map(_quote, ordered)))


def _quote(section: list[Passage]) -> Quote:
    lead = section[0]
    spans = [span for passage in section for span in passage.spans]
    stretches = ["\n".join(_lines(lead.page, stretch)) for stretch in _stretches(lead.page, spans)]
    text = stretches[0]
    for stretch in stretches[1:]:
        shown = text.endswith(CUT) or stretch.startswith(CUT)
        text += f"\n{stretch}" if shown else f"\n{CUT}\n{stretch}"
    heading = lead.headings[-1] if lead.headings else ""
    return Quote(text, heading, lead.first.page, lead.snippet)


def _stretches(page: Page, spans: list[Span]) -> list[list[Span]]:
    """Best first, as `spans` is. Neighbours, and parts of a list or table, stay in order."""
    stretches: list[list[Span]] = []
    for span in sorted(set(spans)):
        last = stretches[-1][-1].block if stretches else None
        if last is not None and (
            span.block <= last + 1
            or all(page.blocks[n].kind in ("row", "item") for n in range(last, span.block + 1))
        ):
            stretches[-1].append(span)
        else:
            stretches.append([span])
    return sorted(stretches, key=lambda stretch: min(map(spans.index, stretch)))


def _lines(page: Page, spans: list[Span]) -> Iterator[str]:
    previous: Span | None = None
    for number, group in groupby(spans, lambda span: span.block):
        block, runs = page.blocks[number], _joined(group)
        before = page.blocks[previous.block] if previous else None
        # Where a cut falls inside a block, that block shows it.
        whole_ends = previous and before and previous.end == len(before.text) and not runs[0].start
        if previous and whole_ends and number > previous.block + 1:
            yield CUT
        if block.header and not (before and before.header == block.header):
            yield block.header
        parts = [text_of(page, run) for run in runs]
        parts = [""] * (runs[0].start > 0) + parts + [""] * (runs[-1].end < len(block.text))
        if block.kind in ("code", "verbatim"):
            text = f"\n{CUT}\n".join(part.strip("\r\n") for part in parts).strip("\n")
        else:
            text = f" {CUT} ".join(part.strip() for part in parts).strip()
        if block.kind == "code":
            fence = backticks(text, 3)
            text = f"{fence}{block.language}\n{text}\n{fence}"
        yield text
        previous = runs[-1]


def _joined(spans: Iterable[Span]) -> list[Span]:
    runs: list[Span] = []
    for span in spans:
        if runs and span.start <= runs[-1].end:
            runs[-1] = runs[-1]._replace(end=max(span.end, runs[-1].end))
        else:
            runs.append(span)
    return runs
