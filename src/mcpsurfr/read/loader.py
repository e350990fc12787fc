"""A download to a page. One with little text is looked for elsewhere, by the cheapest way first:
its Markdown edition, its frames, and last a browser.
"""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from mcpsurfr import fragments, urls
from mcpsurfr.extract.edition import read_edition
from mcpsurfr.extract.html.clues import Clues, Frame, clues_of
from mcpsurfr.extract.html.consent import CONSENT_CHARS, names_consent
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page, Redirected
from mcpsurfr.read import frames
from mcpsurfr.read.browser import Browser
from mcpsurfr.read.fetcher import Fetcher
from mcpsurfr.read.scope import Scope
from mcpsurfr.workers import Workers

# All in characters of main text. Higher finds more content, and parses or fetches more in vain.
_SHELL_CHARS = 400  # With less, a page that is waiting for its script is taken for empty.
_FRAMED_CHARS = 600  # With less, its frames are read.
_POINTED_CHARS = 3_000  # With less, its frames' addresses are given.
# Framesets hold framesets, but seldom deeper than this.
_FRAME_DEPTH = 2
# One slow frame or edition holds up its page for no longer than this.
_DETOUR_S = 5.0

_EMPTY = (Cause.NEEDS_SCRIPT, Cause.NO_TEXT)
_FRAME_TAG = re.compile(rb"<(?:i?frame|embed|object)\s", re.IGNORECASE)
_ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.5"
_UNRENDERED = "more of it may need JavaScript"


@dataclass(frozen=True, slots=True)
class Loaded:
    page: Page
    scripted: bool = False  # Its text depends on its script, and so on the URL's fragment too.


class Loader:
    def __init__(self, fetcher: Fetcher, workers: Workers, browser: Browser) -> None:
        self._fetcher = fetcher
        self._workers = workers
        self._browser = browser

    async def load(
        self, download: Download, url: str, scope: Scope, deadline: float, depth: int = 0
    ) -> Loaded:
        """`url` is as it was asked for, and `deadline` is for downloads.

        Raises `Unreadable` or `Redirected`.
        """
        download = await self._fetcher.completed(download, self._workers, deadline)
        page, fault = await self._parsed(download)
        text = _text(page)
        if not _needs_a_look(download, url, text):
            if fault:
                raise Unreadable(fault)
            return Loaded(page)

        clues = await self._workers.run(clues_of, download, url, text)
        if clues.consent_wall:
            raise Unreadable(Cause.CONSENT_WALL)
        route = fragments.route(url)
        awaits_script = bool(fault) or clues.unfilled or bool(route)
        is_shell = len(text) < _SHELL_CHARS and clues.has_script and awaits_script
        if len(text) < _SHELL_CHARS and not route:
            edition = await self._edition(download, clues, deadline, ask=is_shell)
            if edition and (is_shell or len(_text(edition)) > len(text)):
                return Loaded(replace(edition, url=download.url, date=page.date))

        if clues.frames:
            contents: list[Page | None] = [None] * len(clues.frames)
            if len(text) < _FRAMED_CHARS and depth < _FRAME_DEPTH:
                reads = (self._frame(each, download, deadline, depth) for each in clues.frames)
                contents = await asyncio.gather(*reads)
            page = frames.joined(page, clues.title, clues.frames, contents)
            is_shell = is_shell and not any(contents)

        if is_shell and scope.browser:
            try:
                rendered = await self._rendered(download, route, scope)
            except Unreadable as error:
                if not page.blocks or error.fault.cause is Cause.BOT_CHECK:
                    raise
                return Loaded(replace(page, gaps=(str(error.fault),)), scripted=True)
            return Loaded(rendered, scripted=True)
        if not page.blocks:
            raise Unreadable(fault or Cause.NO_TEXT)
        if is_shell:
            return Loaded(replace(page, gaps=(_UNRENDERED,)), scripted=True)
        return Loaded(page)

    async def _parsed(self, download: Download) -> tuple[Page, Cause | None]:
        """An empty page comes with no blocks, and the reason."""
        try:
            page = await self._workers.parse(download)
        except Unreadable as error:
            if download.kind != "html" or error.fault.cause not in _EMPTY:
                raise
            return Page(download.url, "", ()), error.fault.cause
        return replace(page, gaps=page.gaps + download.gaps), None

    async def _edition(
        self, download: Download, clues: Clues, deadline: float, *, ask: bool
    ) -> Page | None:
        """A browser never asks for Markdown, so we `ask` only once the HTML has proved empty."""
        named = clues.markdown_url or download.markdown_url
        for url in dict.fromkeys(filter(None, [named, download.url if ask else ""])):
            with suppress(Unreadable):
                edition = await self._fetcher.get(
                    url, timeout=_detour(deadline), guessed=True, accept=_ACCEPT_MARKDOWN
                )
                if edition.kind == "text" and not edition.body.lstrip().startswith((b"{", b"[{")):
                    page = await self._workers.run(read_edition, edition)
                    return replace(page, gaps=edition.gaps)
        return None

    async def _frame(
        self, frame: Frame, outer: Download, deadline: float, depth: int
    ) -> Page | None:
        with suppress(Unreadable, Redirected):
            if frame.html:
                download = Download(outer.url, "html", frame.html.encode(errors="replace"), "utf-8")
            else:
                download = await self._fetcher.get(frame.url, timeout=_detour(deadline))
            url = frame.url or outer.url
            return (await self.load(download, url, Scope(), deadline, depth + 1)).page
        return None

    async def _rendered(self, download: Download, route: str, scope: Scope) -> Page:
        url = download.url.partition("#")[0] + route
        top, *inner = await self._browser.render(url, scope.deadline)
        page = await self._shown(top)
        if len(_text(page)) < _FRAMED_CHARS:
            contents: Sequence[Page] = [await self._shown(each) for each in inner]
            contents = [content for content in contents if content.blocks]
            page = frames.joined(page, "", [Frame()] * len(contents), contents)
        if not page.blocks:
            raise Unreadable(Cause.EMPTY_IN_BROWSER)
        return page

    async def _shown(self, download: Download) -> Page:
        with suppress(Redirected):
            return (await self._parsed(download))[0]
        return Page(download.url, "", ())


def _text(page: Page) -> str:
    """Its main text, as far as any limit here looks."""
    text = ""
    for block in page.blocks:
        if block.main:
            text += block.text[: CONSENT_CHARS + 1] + " "
        if len(text) > CONSENT_CHARS:
            break
    return text


def _needs_a_look(download: Download, url: str, text: str) -> bool:
    if download.kind != "html" or download.content_only:
        return False
    if len(text) > CONSENT_CHARS and not names_consent(download.url):
        return False
    if len(text) < _SHELL_CHARS or urls.identity(download.url) != urls.identity(url):
        return True
    return len(text) < _POINTED_CHARS and bool(_FRAME_TAG.search(download.body))


def _detour(deadline: float) -> float:
    return min(_DETOUR_S, deadline - time.monotonic())
