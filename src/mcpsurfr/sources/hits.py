"""Turns what any source lists into hits that are safe to show."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from mcpsurfr import urls
from mcpsurfr.faults import Cause, SourceError
from mcpsurfr.results import Hit
from mcpsurfr.sources import dates
from mcpsurfr.sources.query import Query
from mcpsurfr.text import one_line

# Three times the longest list that a source gives.
_MOST_RESULTS = 100
# Twice an ordinary title.
_LONGEST_TITLE = 300
# Longer stands in better for a page that we cannot read, and takes longer to rank.
LONGEST_SNIPPET = 2_000
# How many times the kept length is read, to allow for white space and invisible characters.
_SLACK = 4
_WEB_LINK = re.compile("https?://", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    """One result in a source's own words, not yet checked."""

    url: str | None
    title: str | None
    excerpts: Sequence[str | None]  # Separate pieces of the page.
    published: str | int | None = None  # As written, or a Unix time. Never the date of a crawl.


def hits_from(entries: Iterable[Entry], query: Query) -> list[Hit]:
    """Raises if there are entries and none is a web page: that is not "no results"."""
    listed = list(islice(entries, _MOST_RESULTS))
    hits: dict[str, Hit] = {}
    for entry in listed:
        if hit := _hit(entry, query):
            hits.setdefault(hit.url, hit)
    if listed and not hits:
        raise SourceError(Cause.UNKNOWN_REPLY)
    return list(hits.values())


def _hit(entry: Entry, query: Query) -> Hit | None:
    if not entry.url or not _WEB_LINK.match(entry.url):
        return None
    try:
        url = urls.without_tracking(urls.parse(entry.url))
    except ValueError:
        return None
    day = None
    if entry.published:
        day = dates.parse(entry.published, datetime.now(UTC), region=query.region)
    return Hit(
        url,
        _joined([entry.title], _LONGEST_TITLE),
        _joined(entry.excerpts, LONGEST_SNIPPET),
        day.isoformat() if day else "",
    )


def _joined(pieces: Sequence[str | None], longest: int) -> str:
    """One line of at most `longest` characters, with `…` wherever text is left out."""
    text = ""
    for piece in pieces:
        line = one_line((piece or "")[: longest * _SLACK])
        if line not in text:
            text = f"{text} … {line}" if text else line
        if len(text) > longest:
            return text[: longest - 1] + "…"
    return text
