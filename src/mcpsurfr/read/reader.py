"""A URL to a page: fetched once however many calls want it, and kept for a while."""

import asyncio
import sys
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from mcpsurfr import fragments, urls
from mcpsurfr.cache import Cache, Entry, size_of
from mcpsurfr.faults import Cause, Fault, Kind, Unreadable
from mcpsurfr.net.http import Http
from mcpsurfr.net.pace import Pace
from mcpsurfr.page import MAX_BLOCKS, Download, Page, Redirected
from mcpsurfr.read.browser import Browser
from mcpsurfr.read.fetcher import Fetcher
from mcpsurfr.read.loader import Loaded, Loader
from mcpsurfr.read.scope import Scope
from mcpsurfr.workers import Workers

# About 200 ordinary pages. More would serve more repeats, and stay resident.
_CACHE_MB = 11
# For all of a page's downloads. Longer reads a larger file on a slow link, but leaves less of the
# call's 25 s to extract it.
_DOWNLOAD_S = 17.0
_MOST_REFRESHES = 2
# PDFs that were read only in part, so that reading on fetches nothing. More keeps more of them.
_FILES_MB = 20
# Of the time left, what reading a whole PDF may take. The rest is for ranking its passages.
_PDF_SHARE = 0.55
_FOR_A_SEARCH = Scope()
# With more pages than this on their way, a download's time is our own queue's, not the network's.
_UNCROWDED = 40


def _address(url: str) -> str:
    """Stricter than `urls.identity`: whoever asks for a page must not get its mobile form."""
    return urls.readable(urls.without_tracking(url).partition("#")[0])


def cited_as(page: Page, url: str) -> Page:
    """With the fragment of the URL that was asked for. Calls share pages, which so have none."""
    _, mark, fragment = url.partition("#")
    return replace(page, url=page.url + mark + fragment) if fragment else page


class Reading:
    """One page on its way. `outcome` never raises."""

    outcome: asyncio.Task[Page | Fault]

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.download_s: float | None = None  # Set once the bytes are in.
        self.fetched_at = time.time()
        self.lasting = False  # It has ended, and reading it again soon would do no better.
        self.readers = 0


class Reader:
    def __init__(self, http: Http, workers: Workers, browser: str = "off") -> None:
        self.pace = Pace()
        self._fetcher = Fetcher(http)
        self._browser = Browser(browser, self._fetcher)
        self._loader = Loader(self._fetcher, workers, self._browser)
        self._pages: Cache[Page] = Cache(_CACHE_MB)
        self._redirects: Cache[str] = Cache(1)
        self._files: Cache[Download] = Cache(_FILES_MB)
        self._open: dict[Hashable, Reading] = {}

    @contextmanager
    def reading(self, url: str, scope: Scope = _FOR_A_SEARCH) -> Iterator[Reading]:
        """A reading that its last reader leaves unfinished is stopped."""
        key = _address(url), fragments.route(url), scope
        reading = self._open.get(key)
        if not reading or reading.outcome.done():
            reading = self._open[key] = Reading()
            reading.outcome = asyncio.create_task(self._read(url, scope, reading))
        reading.readers += 1
        try:
            yield reading
        finally:
            reading.readers -= 1
            if not reading.readers:
                if self._open.get(key) is reading:
                    del self._open[key]
                if reading.outcome.cancel() and reading.download_s is None:
                    # Leaving the slow ones out would make the network look faster than it is.
                    waited = time.monotonic() - reading.started
                    self._record(max(waited, self.pace.typical(waited)))

    def forget(self) -> None:
        for cache in (self._pages, self._redirects, self._files):
            cache.clear()

    async def close(self) -> None:
        await self._browser.close()

    def _record(self, seconds: float) -> None:
        if len(self._open) <= _UNCROWDED:
            self.pace.record(seconds)

    async def _read(self, url: str, scope: Scope, reading: Reading) -> Page | Fault:
        asked = _address(url)
        redirect = self._redirects.get(asked)
        address = redirect.value if redirect else asked
        if cached := self._cached(address, url, scope):
            reading.fetched_at = min(cached.fetched_at, (redirect or cached).fetched_at)
            reading.lasting = True
            return cached.value
        try:
            if file := self._files.get(address):
                reading.fetched_at, reading.download_s = file.fetched_at, 0
                loaded = await self._load(file.value, url, scope, reading)
            else:
                loaded = await self._follow(url, scope, reading)
        except Unreadable as error:
            reading.lasting = not error.fault.may_pass
            return self._explained(error.fault, url)
        page = replace(loaded.page, url=loaded.page.url.partition("#")[0])
        # An app may move to any address as it runs, and that says nothing of its other pages.
        if reading.lasting and loaded.scripted:
            key = address, fragments.route(url), scope.browser
            self._pages.put(key, page, size_of([page]), reading.fetched_at)
        elif reading.lasting:
            # By the address that a reply cites, which is what `read_url` will be given.
            final = _address(page.url)
            self._pages.put(_key(final, page, scope), page, size_of([page]), reading.fetched_at)
            if final != asked:
                size = sys.getsizeof(asked) + sys.getsizeof(final)
                self._redirects.put(asked, final, size, reading.fetched_at)
        return page

    def _explained(self, fault: Fault, url: str) -> Fault:
        is_turned_away = fault.kind is Kind.REFUSAL or fault.cause is Cause.NEEDS_SCRIPT
        if is_turned_away and (site := self._fetcher.closed_site(url)):
            return Fault(Cause.SITE_CLOSED, site)
        return fault

    def _cached(self, address: str, url: str, scope: Scope) -> Entry[Page] | None:
        as_scripted = address, fragments.route(url), scope.browser
        as_part = address, scope.first_page, scope.whole
        if cached := self._pages.get(as_scripted) or self._pages.get(as_part):
            return cached
        cached = self._pages.get(address)
        return cached if cached and scope.is_met_by(cached.value) else None

    async def _follow(self, asked: str, scope: Scope, reading: Reading) -> Loaded:
        url = asked.partition("#")[0]
        for _ in range(1 + _MOST_REFRESHES):
            left = reading.started + _DOWNLOAD_S - time.monotonic()
            download = await self._fetcher.get(url, timeout=left, guessed=scope.guessed)
            reading.download_s = time.monotonic() - reading.started
            self._record(reading.download_s)
            try:
                return await self._load(download, asked, scope, reading)
            except Redirected as redirect:
                url, reading.download_s = redirect.url, None
            except Unreadable as error:
                if error.fault.kind is Kind.REFUSAL:
                    self._fetcher.refused(download.url)
                raise
        raise Unreadable(Cause.REDIRECT_LOOP)

    async def _load(self, download: Download, url: str, scope: Scope, reading: Reading) -> Loaded:
        wanted = replace(download, first_page=scope.first_page)
        if scope.whole:
            seconds = _PDF_SHARE * (scope.deadline - time.monotonic())
            wanted = replace(wanted, most_pages=MAX_BLOCKS, seconds=seconds)
        if self._fetcher.closed_site(download.url):
            scope = replace(scope, browser=False)
        loaded = await self._loader.load(wanted, url, scope, reading.started + _DOWNLOAD_S)
        page = loaded.page
        reading.lasting = not download.broken_off
        if page.page_count and (scope.first_page > 1 or page.last_page < page.page_count):
            self._files.put(_address(page.url), download, len(download.body), reading.fetched_at)
        return loaded


def _key(address: str, page: Page, scope: Scope) -> Hashable:
    """Only a page that any call may be given is kept under its plain address."""
    partial = scope.whole and page.last_page < page.page_count
    if page.page_count and (scope.first_page > 1 or partial):
        return address, scope.first_page, scope.whole
    return address
