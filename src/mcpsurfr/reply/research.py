"""What the research tools add to the reply of the page tools."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mcpsurfr.jobs.pages import Harvest
from mcpsurfr.page import Block, Page
from mcpsurfr.reply.passages import clipped, quoted
from mcpsurfr.results import Citation

# The most of a reply's budget for one list of the terms that were asked; the rest is for pages.
_ECHO_SHARE = 0.125


def summary(
    harvests: Mapping[str, Harvest], backends: Sequence[str], *, max_bytes: int
) -> dict[str, Any]:
    """Terms that would crowd out the pages are cut, and numbered so that they stay distinct."""
    counts = {}
    for number, (term, harvest) in enumerate(harvests.items(), 1):
        short = clipped(term, int(_ECHO_SHARE * max_bytes / len(harvests)))
        name = term if short == term else f"{short} ({number})"
        counts[name] = dict.fromkeys(backends, 0) | dict(harvest.listed)
    return {"search_terms": list(counts), "backends": list(backends), "search_summary": counts}


def as_page(source: Citation) -> Page:
    """A block for each quote, so that those of several terms can be merged."""
    quotes = (quoted(replace(source, quotes=(quote,))) for quote in source.quotes)
    blocks = tuple(Block("prose", "\n".join(lines)) for lines in quotes)
    return Page(source.url, source.title, blocks, source.date)
