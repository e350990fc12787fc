"""Tier 1: reads the most promising results, and the next best in place of any that fails."""

import asyncio
import math
import re
import statistics
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault
from mcpsurfr.jobs.listing import Listing
from mcpsurfr.page import Page
from mcpsurfr.rank.copies import Fingerprint
from mcpsurfr.rank.prospects import Prospects
from mcpsurfr.read.reader import Reader, Reading
from mcpsurfr.results import Hit, Skipped

# No page is expected sooner than this, however fast the last ones were.
_LEAST_TYPICAL_S = 0.3
# An engine's answer against a page's download, for a link that has just turned slow.
_PAGE_PER_ENGINE = 0.7
# In typical downloads: when the next best page is started beside a slow one.
_OVERDUE = 2.5
# What a PDF or a heavy page takes to extract, and a PDF to download, in typical downloads. More
# reads more of them, and holds up searches that had their answer.
_SLOW_EXTRACTION_S = 1.2
_PDF_DOWNLOADS = 2.5
_PDF = re.compile(r"[./]pdf(?:$|[/?#])", re.IGNORECASE)
# How many times the pages wanted may be read, as later engines bring better results.
_MOST_READ = 2


class Shortlist(ExitStack):
    """Results are known by their URL's identity. Leaving it stops what is still being read."""

    def __init__(
        self, listing: Listing, reader: Reader, prospects: Prospects, *, among: int
    ) -> None:
        super().__init__()
        self.listing = listing
        self._prospects = prospects
        self.hits: dict[str, Hit] = {}  # Most promising first.
        self.pages: dict[str, Page] = {}
        self.pending: dict[str, Reading] = {}
        self.failed: dict[str, Fault] = {}
        self.copies: set[str] = set()
        self._reader = reader
        self._among = among
        self._prints: list[Fingerprint] = []
        self._downloads: list[float] = []
        self._change: asyncio.Future[None] | None = None
        self.heard_all = False
        self.callback(lambda: self._change and self._change.cancel())

    @property
    def typical_s(self) -> float:
        """How long a page should take, by recent calls and by this one."""
        engine = _PAGE_PER_ENGINE * self.listing.answer_s
        now = statistics.median(self._downloads) if len(self._downloads) > 2 else engine
        return max(_LEAST_TYPICAL_S, now, self._reader.pace.typical(engine))

    def late(self, key: str, typicals: float, *, started_by: float = math.inf) -> bool:
        """Whether it has taken that many typical downloads, or extractions once it has come."""
        if not (reading := self.pending.get(key)):
            return False
        if reading.download_s is not None:
            due = reading.started + reading.download_s + typicals * _SLOW_EXTRACTION_S
        else:
            size = _PDF_DOWNLOADS if _PDF.search(self.hits[key].url) else 1
            due = min(reading.started, started_by) + typicals * size * self.typical_s
        return time.monotonic() > due

    def best(self, count: int) -> list[str]:
        """The results that are read, or may soon be."""
        lost = self.failed.keys() | self.copies
        return [key for key in self.hits if key not in lost and not self.late(key, _OVERDUE)][
            :count
        ]

    async def advance(self, width: int) -> None:
        """Takes in what has come, and sees that the best `width` results are being read."""
        if not self._change or (self._change.done() and not self.heard_all):
            self.heard_all = self.listing.done
            self._change = asyncio.ensure_future(self.listing.changed())
            listed = self.listing.hits(self._among)
            # With no choice to make, no page needs to wait for the ranking.
            self._start(listed if len(listed) <= width and not self.hits else {})
            listed |= {key: hit for key, hit in self.hits.items() if key not in listed}
            self.hits = await asyncio.to_thread(self._prospects.ordered, listed)
        for key, reading in list(self.pending.items()):
            if reading.outcome.done():
                self._take(key, self.pending.pop(key))
        if len(self.pages) + len(self.pending) < _MOST_READ * width:
            self._start({key: self.hits[key] for key in self.best(width)})

    async def wait(self, also: Iterable[asyncio.Future[Any]] = ()) -> None:
        """Until something comes, or it is time to look at the clock again."""
        events = [*also, *(reading.outcome for reading in self.pending.values())]
        events += [self._change] if self._change and not self.heard_all else []
        if events:
            tick = self.typical_s / 10
            await asyncio.wait(events, timeout=tick, return_when=asyncio.FIRST_COMPLETED)

    def skipped(self, keys: Iterable[str]) -> list[Skipped]:
        reasons = dict.fromkeys(self.pending, Fault(Cause.TOO_SLOW)) | self.failed
        return [
            Skipped(self.hits[key].url, reasons[key], self.hits[key].snippet)
            for key in keys
            if key in reasons
        ]

    def listed(self) -> dict[str, int]:
        """How many results each backend gave. Those of one that failed count for `auto`."""
        counts: dict[str, int] = {}
        for backend, race in self.listing.races.items():
            name = "auto" if race.fell_back else backend
            counts[name] = max(counts.get(name, 0), min(len(race.hits), self._among))
        return counts

    def _start(self, hits: dict[str, Hit]) -> None:
        for key, hit in hits.items():
            if key not in self.pages and key not in self.pending:
                self.pending[key] = self.enter_context(self._reader.reading(hit.url))

    def _take(self, key: str, reading: Reading) -> None:
        page, hit = reading.outcome.result(), self.hits[key]
        if reading.download_s is not None:
            self._downloads.append(reading.download_s)
        if isinstance(page, Fault):
            self.failed[key] = page
        elif not urls.admitted(page.url, self.listing.filters):
            self.failed[key] = Fault(Cause.OUTSIDE_FILTER)
        elif any(map((fingerprint := Fingerprint.of(page)).matches, self._prints)):
            self.copies.add(key)
        else:
            self._prints.append(fingerprint)
            self.pages[key] = replace(
                page, title=page.title or hit.title, date=page.date or hit.date
            )
