"""One request on the wire. The only code that knows curl."""

import asyncio
import warnings
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from curl_cffi import (
    AsyncCurl,
    Curl,
    CurlECode,
    CurlError,
    CurlHttpVersion,
    CurlInfo,
    CurlOpt,
    ffi,
    lib,
)
from curl_cffi.curl import CURL_WRITEFUNC_ERROR, DEFAULT_CACERT, CurlShare
from curl_cffi.requests.impersonate import DEFAULT_CHROME

from mcpsurfr import urls
from mcpsurfr.faults import Cause, Fault
from mcpsurfr.net.messages import Request, Response
from mcpsurfr.net.routes import Route

# CURLSSLOPT_NO_PARTIALCHAIN: only a root ends a chain, and not any certificate that curl was given.
_NO_PARTIAL_CHAIN = 1 << 2
_CAUSES: dict[int, Cause] = {
    CurlECode.COULDNT_RESOLVE_PROXY: Cause.PROXY_NOT_FOUND,
    CurlECode.COULDNT_RESOLVE_HOST: Cause.HOST_NOT_FOUND,
    CurlECode.COULDNT_CONNECT: Cause.NO_CONNECTION,
    CurlECode.PROXY: Cause.PROXY_FAILED,
    CurlECode.OPERATION_TIMEDOUT: Cause.TIMED_OUT,
    CurlECode.PEER_FAILED_VERIFICATION: Cause.UNTRUSTED,
    CurlECode.SSL_CONNECT_ERROR: Cause.TLS_FAILED,
    CurlECode.SSL_CACERT_BADFILE: Cause.BAD_CA_FILE,
    CurlECode.BAD_CONTENT_ENCODING: Cause.BROKEN_COMPRESSION,
    CurlECode.UNSUPPORTED_PROTOCOL: Cause.NOT_HTTP,
    CurlECode.WEIRD_SERVER_REPLY: Cause.NOT_HTTP,
    CurlECode.TOO_LARGE: Cause.HEADERS_TOO_LARGE,
    CurlECode.GOT_NOTHING: Cause.CONNECTION_LOST,
    CurlECode.PARTIAL_FILE: Cause.CONNECTION_LOST,
    CurlECode.RECV_ERROR: Cause.CONNECTION_LOST,
    CurlECode.SEND_ERROR: Cause.CONNECTION_LOST,
    CurlECode.HTTP2_STREAM: Cause.CONNECTION_LOST,
}


class Connections:
    """Requests under way together share one multi handle, and with it the parsed CA bundle.

    They share nothing else: each has its own connection and DNS cache, so no pin meets another.
    """

    def __init__(self, ca_file: str | None) -> None:
        self._ca_file = ca_file or DEFAULT_CACERT
        self._ca_bytes = b""
        if not self._ca_file.isascii():
            # On Windows curl cannot open a path outside the system's code page.
            self._ca_file, self._ca_bytes = "unused", Path(self._ca_file).read_bytes()
        self._multi: AsyncCurl | None = None
        self._users = 0

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[AsyncCurl]:
        """The last to leave closes the handle, which would otherwise poll while we are idle."""
        if self._multi is None:
            with warnings.catch_warnings():
                # On Windows's default loop curl_cffi adds a selector thread, and says so.
                warnings.filterwarnings("ignore", r"\s*Proactor event loop")
                self._multi = AsyncCurl()
        multi = self._multi
        self._users += 1
        try:
            yield multi
        finally:
            self._users -= 1
            if not self._users:
                self._multi = None
                # Unshielded, `close` would swallow a cancellation that arrives meanwhile.
                await asyncio.shield(multi.close())  # type: ignore[no-untyped-call]

    async def send(
        self,
        request: Request,
        route: Route,
        response: Response,
        cookies: list[bytes],
        issuers: bytes = b"",
    ) -> None:
        """Fills `response`, which keeps what had arrived if we are cancelled. Updates `cookies`.

        `issuers` are certificates that the server leaves out. Its chain cannot end in one of them.
        """
        stopped = False

        def writer(take: Callable[[bytes], bool]) -> Callable[[bytes], int]:
            def write(data: bytes) -> int:
                nonlocal stopped
                stopped = stopped or not take(data)
                return CURL_WRITEFUNC_ERROR if stopped else len(data)

            return write

        async with self._handle() as (multi, curl):
            try:
                if issuers:
                    curl.setopt(CurlOpt.CAINFO_BLOB, self.trusted() + b"\n" + issuers)
                    curl.setopt(CurlOpt.SSL_OPTIONS, _NO_PARTIAL_CHAIN)
                _prepare(curl, request, route, cookies)
                curl.setopt(CurlOpt.HEADERFUNCTION, writer(response.take_header))
                curl.setopt(CurlOpt.WRITEFUNCTION, writer(response.take_body))
                await multi.add_handle(curl)
            except CurlError as error:
                # curl's own message may quote the server, or the proxy's password.
                if not stopped and not _ended_without_closing_tls(error, curl, response):
                    response.broken_off = _fault(error, curl, route)
            finally:
                cookies[:] = curl.getinfo(CurlInfo.COOKIELIST)  # type: ignore[assignment]

    def trusted(self) -> bytes:
        return self._ca_bytes or Path(self._ca_file).read_bytes()

    async def presented(self, request: Request, route: Route) -> bytes:
        """The certificates that a server sends, unverified and in PEM. No request is sent to it."""
        async with self._handle() as (multi, curl):
            try:
                _prepare(curl, request, route, ())
                curl.setopt(CurlOpt.CONNECT_ONLY, 1)
                curl.setopt(CurlOpt.SSL_VERIFYPEER, 0)
                curl.setopt(CurlOpt.SSL_SESSIONID_CACHE, 0)
                curl.setopt(CurlOpt.CERTINFO, 1)
                await multi.add_handle(curl)
            except CurlError:
                return b""
            return b"\n".join(_certificates(curl))

    @asynccontextmanager
    async def _handle(self) -> AsyncIterator[tuple[AsyncCurl, Curl]]:
        async with self.opened() as multi:
            curl = Curl(cacert=self._ca_file)
            own_dns = CurlShare(dns=True, ssl_session=False)
            try:
                curl.setopt(CurlOpt.SHARE, own_dns._curl_share)
                if self._ca_bytes:
                    curl.setopt(CurlOpt.CAINFO_BLOB, self._ca_bytes)
                    curl.setopt(CurlOpt.PROXY_CAINFO_BLOB, self._ca_bytes)
                yield multi, curl
            finally:
                multi.remove_handle(curl)
                curl.close()
                own_dns.close()


def _certificates(curl: Curl) -> Iterator[bytes]:
    """Not by `getinfo`, which takes this structure for a list, and frees it."""
    result = ffi.new("void **")
    if lib.curl_easy_getinfo(curl._curl, CurlInfo.CERTINFO, result) or not result[0]:
        return
    # struct curl_certinfo { int num_of_certs; struct curl_slist **certinfo; }
    count = ffi.cast("int *", result[0])[0]
    lists = ffi.cast("struct curl_slist ***", result[0])[1]
    for number in range(count):
        field = lists[number]
        while field:
            if (text := ffi.string(field.data)).startswith(b"Cert:"):
                yield text.removeprefix(b"Cert:")
            field = field.next


def _prepare(curl: Curl, request: Request, route: Route, cookies: Sequence[bytes]) -> None:
    options = {
        CurlOpt.URL: request.url,
        CurlOpt.PROTOCOLS_STR: "http,https",
        # Set even when empty, or curl reads the environment for itself.
        CurlOpt.PROXY: route.proxy,
        CurlOpt.NOPROXY: "",
        CurlOpt.SUPPRESS_CONNECT_HEADERS: 1,
        CurlOpt.RESOLVE: _pins(request.url, route),
        CurlOpt.FRESH_CONNECT: 1,
        CurlOpt.FORBID_REUSE: 1,
        CurlOpt.ACCEPT_ENCODING: "gzip, deflate, br, zstd",
        CurlOpt.HTTPHEADER: [
            f"{name}: {value}".encode() for name, value in request.headers.items()
        ],
        CurlOpt.COOKIEFILE: "",  # Turns cookies on, in memory.
    }
    for option, value in options.items():
        curl.setopt(option, value)
    for cookie in cookies:
        curl.setopt(CurlOpt.COOKIELIST, cookie)
    if request.body is not None:
        curl.setopt(CurlOpt.POST, 1)
        curl.setopt(CurlOpt.POSTFIELDS, request.body)
        curl.setopt(CurlOpt.POSTFIELDSIZE, len(request.body))
    if request.user_agent:
        curl.setopt(CurlOpt.USERAGENT, request.user_agent)
    else:
        curl.impersonate(DEFAULT_CHROME)
    # Otherwise plain http gets `Upgrade: h2c`, which no browser sends and some servers drop.
    curl.setopt(CurlOpt.HTTP_VERSION, CurlHttpVersion.V2TLS)


def _pins(url: str, route: Route) -> list[str]:
    if not route.addresses:
        return []
    parts = urlsplit(url)
    port = parts.port or urls.DEFAULT_PORTS[parts.scheme]
    listed = ",".join(f"[{a}]" if a.version == 6 else str(a) for a in route.addresses)
    if not route.proxy:
        return [f"*:{port}:{listed}"]
    # A wildcard would also catch a SOCKS proxy that listens on the same port.
    host = urls.host(url)
    return [] if ":" in host else [f"{name}:{port}:{listed}" for name in (host, f"{host}.")]


def _ended_without_closing_tls(error: CurlError, curl: Curl, response: Response) -> bool:
    """Many servers end a body of no stated length by closing the socket without closing TLS."""
    return (
        error.code == CurlECode.RECV_ERROR
        and response.ok
        and not response.headers.keys() & {"content-length", "transfer-encoding"}
        and curl.getinfo(CurlInfo.HTTP_VERSION) in (CurlHttpVersion.V1_0, CurlHttpVersion.V1_1)
        and "closed abruptly" in str(error)
    )


def _fault(error: CurlError, curl: Curl, route: Route) -> Fault:
    tunnel = curl.getinfo(CurlInfo.HTTP_CONNECTCODE)
    if tunnel == 407:
        return Fault(Cause.PROXY_PASSWORD)
    if isinstance(tunnel, int) and tunnel >= 300:
        return Fault(Cause.PROXY_REFUSED, tunnel)
    if route.proxy and error.code == CurlECode.COULDNT_CONNECT:
        return Fault(Cause.PROXY_UNREACHED)
    return Fault(_CAUSES.get(error.code, Cause.NETWORK_ERROR), int(error.code))
