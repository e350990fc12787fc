"""A whole fetch: site rules, redirects and refusals under one deadline."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.net.http import Http
from mcpsurfr.net.messages import Request, Response, retry_after
from mcpsurfr.net.refusals import Refusals
from mcpsurfr.page import Download
from mcpsurfr.read import sites
from mcpsurfr.read.response import PageResponse
from mcpsurfr.workers import Workers

# Consent and sign-on detours take half a dozen hops.
_MOST_HOPS = 12
# Of the time left, what a site's API may use; the rest is for the ordinary fetch if it fails.
_API_SHARE = 0.6


class Fetcher:
    """It holds no connection or task between calls, so there is nothing to close."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._refusals = Refusals()
        self._rules = sites.rules()

    async def get(
        self, url: str, *, timeout: float, guessed: bool = False, accept: str = ""
    ) -> Download:
        """The page, or as much of it as came within `timeout` seconds. Raises `Unreadable`.

        Many sites answer 403 for a file that they lack, so that is no refusal if it was `guessed`.
        """
        deadline = asyncio.get_running_loop().time() + timeout
        try:
            redirects = _Redirects(urls.parse(url), guessed=guessed)
        except ValueError as error:
            raise Unreadable(Cause.BAD_URL, str(error)) from None
        tried: set[sites.SiteApi] = set()
        async with self._http.kept_open():
            while True:
                rule = sites.rule_for(redirects.url, self._rules)
                if rule.address:
                    redirects.url = rule.address(redirects.url)
                if rule.api and rule.api not in tried and rule.api.knows(redirects.url):
                    tried.add(rule.api)
                    if download := await self._through_api(rule.api, redirects.url, deadline):
                        return download
                response = await self._hop(redirects, deadline, PageResponse(), accept)
                if not response.location:
                    break
                redirects.follow(response.location)
        download = response.download(redirects.url, clutter=rule.clutter)
        if rule.markdown_url and not download.markdown_url:
            return replace(download, markdown_url=rule.markdown_url(download.url))
        return download

    async def completed(self, download: Download, workers: Workers, deadline: float) -> Download:
        """With what its site keeps out of the page's text, if we know where that is."""
        rule = sites.rule_for(download.url, self._rules)
        if not rule.complete or download.kind != "html" or download.content_only:
            return download
        now = asyncio.get_running_loop().time()
        ask = partial(self._ask, now + _API_SHARE * (deadline - now))
        return await rule.complete(download, workers, ask)

    def closed_site(self, url: str) -> str:
        """The name of the URL's site, if it is known to refuse every program."""
        return sites.rule_for(url, self._rules).closed

    async def is_private(self, url: str) -> bool:
        return await self._http.is_private(url)

    async def send(self, request: Request, response: Response, deadline: float) -> None:
        """One request for a page's script, unless its site is resting. Raises `Unreadable`."""
        self._refusals.check(request.url)
        await self._http.send(request, response, deadline=deadline)
        if response.failed_with(Cause.RATE_LIMITED):
            self._refusals.throttled(request.url, retry_after(response.headers))

    def refused(self, url: str) -> None:
        """Counts a download as a refusal after all: it was a bot wall. `url` is the download's."""
        with suppress(ValueError):
            self._refusals.blocked(urls.parse(url))

    async def _through_api(self, api: sites.SiteApi, url: str, deadline: float) -> Download | None:
        now = asyncio.get_running_loop().time()
        with suppress(TimeoutError):
            async with asyncio.timeout(_API_SHARE * (deadline - now)):
                return await api.read(url, partial(self._ask, deadline))
        return None

    async def _ask(self, deadline: float, url: str, accept: str = "") -> PageResponse:
        try:
            redirects = _Redirects(urls.parse(url))
            while True:
                response = await self._hop(
                    redirects, deadline, PageResponse(keep_error_body=True), accept
                )
                if not response.location:
                    return response
                redirects.follow(response.location)
        except (Unreadable, ValueError):
            return PageResponse()

    async def _hop(
        self, redirects: "_Redirects", deadline: float, response: PageResponse, accept: str = ""
    ) -> PageResponse:
        url = redirects.url
        self._refusals.check(url)
        await self._http.send(
            Request(url, {"Accept": accept} if accept else {}),
            response,
            deadline=deadline,
            cookies=redirects.cookies,
            on_turn=partial(self._refusals.asking, url),  # The site may refuse while we queue.
        )
        if response.failed_with(Cause.RATE_LIMITED):
            self._refusals.throttled(url, retry_after(response.headers))
        elif response.failed_with(Cause.BLOCKED) and not redirects.guessed:
            self._refusals.blocked(url)
        elif response.ok:
            self._refusals.answered(url)
        return response


class _Redirects:
    """The redirects of one request, and the cookies that they set."""

    def __init__(self, url: str, *, guessed: bool = False) -> None:
        self.url = url
        self.guessed = guessed
        self.cookies: list[bytes] = []
        self._visited = [url]

    def follow(self, location: str) -> None:
        try:
            self.url = urls.parse(urljoin(self.url, location))
        except ValueError:
            raise Unreadable(Cause.BAD_REDIRECT) from None
        # A site may send us back once, to see whether we kept its cookie.
        if self._visited.count(self.url) > 1:
            raise Unreadable(Cause.REDIRECT_LOOP)
        if len(self._visited) > _MOST_HOPS:
            raise Unreadable(Cause.TOO_MANY_REDIRECTS)
        self._visited.append(self.url)
