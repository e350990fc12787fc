"""Results as JSON. The page tools' is one object, with the budget shared among its pages."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import accumulate
from typing import Any

from mcpsurfr.faults import Cause, Fault
from mcpsurfr.page import Block, Page
from mcpsurfr.reply import gaps
from mcpsurfr.reply.answer import quoted
from mcpsurfr.reply.cutting import json_size, within
from mcpsurfr.results import Citation, Research, Results, Skipped
from mcpsurfr.text import clipped

TITLE_BYTES = 300
# Room for an API's excerpt, which stands in for a page that could not be read.
_SNIPPET_BYTES = 1_200
# The most of the budget that skipped pages may take, and one list of the terms that were asked.
_SKIPPED_SHARE, _TERMS_SHARE = 0.15, 0.125
# A page that would get less than this says too little, and is listed as skipped instead.
LEAST_PAGE_BYTES = 400


def of_search(query: str, results: Results) -> dict[str, Any]:
    return {
        "query": query,
        "sources": [asdict(citation) for citation in results.citations],
        "skipped": [_skipped(each, each.snippet) for each in results.skipped],
        "warnings": list(results.warnings),
        **_via(results),
    }


def of_pages(results: Results, query: str, *, include_urls: bool, max_bytes: int) -> dict[str, Any]:
    queries = {page.url: query for page in results.pages}
    return _page_reply(results, queries, {}, None, include_urls, max_bytes)


def of_research(
    research: Research, backends: Sequence[str], *, include_urls: bool, max_bytes: int
) -> dict[str, Any]:
    """Terms that would crowd out the pages are cut, and numbered so that they stay distinct."""
    counts, names = {}, {}
    for number, (term, results) in enumerate(research.by_term.items(), 1):
        short = clipped(term, int(_TERMS_SHARE * max_bytes / len(research.by_term)))
        names[term] = term if short == term else f"{short} ({number})"
        counts[names[term]] = dict.fromkeys(backends, 0) | dict(results.listing.counts)
    summary = {"search_terms": list(counts), "backends": list(backends), "search_summary": counts}
    merged = research.merged
    merged = replace(merged, pages=(*merged.pages, *map(_as_page, merged.citations)))
    queries = {url: " ".join(terms) for url, terms in research.found_by.items()}
    found_by = {
        url: [name for term, name in names.items() if term in terms]
        for url, terms in research.found_by.items()
    }
    return _page_reply(merged, queries, found_by, summary, include_urls, max_bytes)


def _page_reply(
    results: Results,
    queries: Mapping[str, str],
    found_by: Mapping[str, Sequence[str]],
    summary: Mapping[str, Any] | None,
    include_urls: bool,
    max_bytes: int,
) -> dict[str, Any]:
    """`queries` has what found each page, by its URL: one that is cut keeps what answers that."""
    pages = results.pages
    for count in range(len(pages), -1, -1):
        entries = [_entry(page, found_by.get(page.url, ()), include_urls) for page in pages[:count]]
        crowded = [Skipped(page.url, Fault(Cause.NO_ROOM)) for page in pages[count:]]
        skipped = [*results.skipped, *crowded]
        listed = _listed(skipped, _SKIPPED_SHARE * max_bytes)
        warnings = list(dict.fromkeys([*results.warnings, *gaps.briefly(pages[:count])]))
        if len(listed) < len(skipped):
            warnings.append(f"{len(skipped) - len(listed)} more pages skipped")
        reply = {"content": entries, "skipped": listed, "warnings": warnings, **_via(results)}
        if summary is not None:
            reply = {**summary, "total_unique_results": count, **reply}
        room = max_bytes - json_size(reply)
        if room >= LEAST_PAGE_BYTES * count:
            break

    sizes = [sum(len(b.text.encode()) for b in page.blocks if b.main) for page in pages[:count]]
    # Shortest first, so that what a page leaves of its share goes to the longer ones.
    for done, number in enumerate(sorted(range(count), key=sizes.__getitem__)):
        page, entry = pages[number], entries[number]
        entry["text"], cut = within(page, queries[page.url], room // (count - done))
        room -= json_size(entry["text"]) - json_size("")
        if not (cut or page.truncated):
            del entry["truncated"]
    return reply


def _entry(page: Page, found_by: Sequence[str], include_urls: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": "text", "text": ""}
    if include_urls:
        entry["url"] = page.url
    entry["title"] = clipped(page.title, TITLE_BYTES)
    if page.date:
        entry["date"] = page.date
    if found_by:
        entry["found_by"] = found_by
    return entry | {"truncated": True}


def _listed(skipped: Sequence[Skipped], most_bytes: float) -> list[dict[str, str]]:
    each_bytes = int(min(_SNIPPET_BYTES, most_bytes / 2 / max(1, len(skipped))))
    listed = [_skipped(each, clipped(each.snippet, each_bytes)) for each in skipped]
    return listed[: bisect_right(list(accumulate(map(json_size, listed))), most_bytes)]


def _skipped(skipped: Skipped, snippet: str) -> dict[str, str]:
    return {"url": skipped.url, "reason": str(skipped.fault), "snippet": snippet}


def _via(results: Results) -> dict[str, list[str]]:
    return {"via": list(results.listing.apis)} if results.listing.apis else {}


def _as_page(citation: Citation) -> Page:
    """A block for each quote, so that a page that must be cut is cut between them."""
    quotes = (quoted(replace(citation, title="", quotes=(quote,))) for quote in citation.quotes)
    blocks = tuple(Block("prose", "\n".join(lines)) for lines in quotes)
    return Page(citation.url, citation.title, blocks, citation.date)
