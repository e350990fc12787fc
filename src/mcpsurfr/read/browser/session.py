"""One browser's life: started with no network, shown one page, and closed. Needs Playwright."""

import asyncio
import os
import time
from contextlib import suppress
from functools import partial

from playwright.async_api import Browser, Error, Frame, Page, Route, async_playwright

from mcpsurfr import urls
from mcpsurfr.extract.formats import MAX_TEXT_BYTES
from mcpsurfr.extract.html.clues import MAX_FRAMES
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download
from mcpsurfr.read.browser.relay import Asked, Relay

# A page is done once it has text, and neither that nor the network has stirred for the first of
# these, or has next to none and has been still for the second. Longer waits for lazier scripts.
_STILL_S, _STILL_AND_EMPTY_S = 0.7, 3.5
# A page with text that never rests, such as one that polls, is taken as it is after this long.
_RESTLESS_S = 6.0
_ENOUGH_CHARS = 200
_LOOK_S = 0.1
# For reading the page once the waiting is over, and for the browser to close by itself.
_SNAPSHOT_S, _CLOSE_S = 1.5, 3.0

# Requests that Playwright hands us never reach the browser's network. All else is sent to a proxy,
# and no name or address resolves, that proxy's included.
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--dns-prefetch-disable",
    "--no-pings",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
)
_OTHER_SWITCHES = ("--blink-settings=imagesEnabled=false", "--disable-gpu", "--mute-audio")
# What a browser needs of our environment. Proxies and keys are not among these.
_PASSED_ON = (
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "APPDATA", "LOCALAPPDATA", "USERPROFILE"),
    *("TEMP", "TMP", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA"),
)
# WebRTC finds peers by multicast, which no proxy carries.
_WITHOUT_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"
_SHADOW_ROOTS = """
    const roots = [], open = [document];
    while (open.length) for (const element of open.pop().querySelectorAll("*"))
        if (element.shadowRoot) { roots.push(element.shadowRoot); open.push(element.shadowRoot); }
"""
_TEXT_LENGTH = f"""() => {{ {_SHADOW_ROOTS}
    const shown = [document.body, ...roots.flatMap(root => [...root.children])];
    return shown.reduce((sum, element) => sum + (element?.innerText?.length ?? 0), 0);
}}"""
_HTML = f"""most => {{ {_SHADOW_ROOTS}
    for (const spent of document.querySelectorAll("noscript, script:not([type*=json])"))
        spent.remove();
    const top = document.documentElement;
    return (top.getHTML ? top.getHTML({{shadowRoots: roots}}) : top.innerHTML).slice(0, most);
}}"""


async def render(
    program: str, url: str, relay: Relay, deadline: float, shown: asyncio.Future[list[Download]]
) -> None:
    """Sets `shown`, or gives up when it is cancelled. Returns once the browser has gone."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program,
            args=[*NO_NETWORK, *_OTHER_SWITCHES],
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            # Chromium cannot start its sandbox as root.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            timeout=1000 * max(deadline - time.monotonic(), 1),
        )
        visit = asyncio.create_task(_visit(browser, url, relay, deadline))
        try:
            await asyncio.wait([visit, shown], return_when=asyncio.FIRST_COMPLETED)
            if visit.done() and (error := visit.exception()):
                raise error
            if not shown.done():
                shown.set_result(visit.result())
        finally:
            visit.cancel()
            relay.close()
            # If this fails, Playwright kills the browser as it stops.
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(_CLOSE_S):
                    await browser.close()


async def _visit(browser: Browser, url: str, relay: Relay, deadline: float) -> list[Download]:
    context = await browser.new_context(accept_downloads=False, service_workers="block")
    await context.add_init_script(_WITHOUT_WEBRTC)
    page = await context.new_page()
    await context.route("**/*", partial(_relayed, relay, page))
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            with suppress(Error):  # A script may leave the page before it has loaded.
                await page.goto(url, wait_until="commit", timeout=0)
            settled = await _settle(page, relay)
    except TimeoutError:
        settled = False
    if relay.refusal:
        raise Unreadable(relay.refusal.cause, relay.refusal.detail)
    gaps = () if settled and not relay.exhausted else ("its script had not finished loading it",)
    try:
        async with asyncio.timeout(_SNAPSHOT_S):
            downloads = [await _snapshot(page.main_frame, url, gaps)]
            for frame in page.frames[1 : 1 + MAX_FRAMES]:
                with suppress(Error, Unreadable):
                    downloads.append(await _snapshot(frame, url, ()))
    except TimeoutError:
        raise Unreadable(Cause.BROWSER_TOO_SLOW) from None
    return downloads


async def _relayed(relay: Relay, page: Page, route: Route) -> None:
    request = route.request
    with suppress(Error):  # The page, or the browser, has gone.
        is_top = request.is_navigation_request() and request.frame is page.main_frame
        asked = Asked(
            request.url,
            request.method,
            request.resource_type,
            await request.all_headers(),
            request.post_data_buffer,
            is_top,
        )
        if answer := await relay.answer(asked):
            await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)
            return
    with suppress(Error):
        # This way a page that fails to leave stays as it is, and no error page replaces it.
        await route.abort("aborted")


async def _settle(page: Page, relay: Relay) -> bool:
    """False for a page that has text, but does not come to rest."""
    length, changed = 0, time.monotonic()
    waiting_since = changed
    while not relay.refusal:
        await asyncio.sleep(_LOOK_S)
        now = time.monotonic()
        if (latest := await _text_length(page)) != length:
            length, changed = latest, now
        if length < _ENOUGH_CHARS:
            waiting_since = now
        needed = _STILL_S if length >= _ENOUGH_CHARS else _STILL_AND_EMPTY_S
        if min(now - changed, relay.quiet_s) > needed:
            return True
        if now - waiting_since > _RESTLESS_S:
            break
    return False


async def _text_length(page: Page) -> int:
    total = 0
    for frame in page.frames[: 1 + MAX_FRAMES]:
        # A frame that has not loaded would keep us waiting.
        if frame.url:
            with suppress(Error):
                length = await frame.evaluate(_TEXT_LENGTH)
                total += length if isinstance(length, int) else 0
    return total


async def _snapshot(frame: Frame, url: str, gaps: tuple[str, ...]) -> Download:
    """What a script returns is the page's to choose, so it is checked."""
    if not frame.url or frame.url.startswith("chrome-error:"):
        raise Unreadable(Cause.EMPTY_IN_BROWSER)
    html = await frame.evaluate(_HTML, MAX_TEXT_BYTES)
    if not isinstance(html, str):
        raise Unreadable(Cause.EMPTY_IN_BROWSER)
    body = b"<!doctype html>" + html[:MAX_TEXT_BYTES].encode(errors="replace")
    if frame.url.startswith(("http://", "https://")):
        with suppress(ValueError):
            url = urls.parse(frame.url)
    truncated = len(body) > MAX_TEXT_BYTES
    return Download(url, "html", body[:MAX_TEXT_BYTES], "utf-8", truncated=truncated, gaps=gaps)
