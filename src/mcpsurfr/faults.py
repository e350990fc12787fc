"""What can go wrong, with its wording and advice. Code tests a fault's cause, never its words.

FaultError          carries a `Fault`
  Unreadable        a page
  SourceError       a search engine or API
  ModelError        a ranking model
SearchError         a call that cannot be answered; its message is for the user
"""

from dataclasses import dataclass
from enum import Enum

_NETWORK = "Check the network and firewall, and HTTPS_PROXY if you need a proxy."
_DNS = "Check the network and its DNS, and HTTPS_PROXY if you need a proxy."
_PROXY = "Check the address, user name and password in HTTPS_PROXY."
_CERTIFICATE = "If a proxy inspects TLS, set SSL_CERT_FILE to its certificate authority."
_CA_FILE = "Check that SSL_CERT_FILE is a PEM file and that HTTPS_PROXY is a URL."
_PRIVATE = "If your DNS gives sites private addresses, set MCPSURFR_ALLOW_NETWORKS."
_WAIT = "Wait until its rest is over, and search less often."
_UPGRADE = "Try again later. If it lasts, upgrade mcpsurfr and ddgs."
_KEY = "Check the API key, or the password in MCPSURFR_SEARXNG_URL."
_SEARXNG_JSON = "Add json to search.formats in SearXNG's settings.yml."
_SEARXNG_ENGINES = "See /stats on your SearXNG."
_OTHER_SITE = "If other sites fail too, look for a filter or a sign-in page on this network."
_EXTRA = "to read such pages, install mcpsurfr with its `browser` extra"
_BROWSER = "to read such pages, install Chrome, Edge or Chromium, or set MCPSURFR_BROWSER"
_SANDBOX = "Check that the browser starts with its sandbox for this user."
_DOWNLOAD = "Run `mcpsurfr download --all`."
_FOLDER = "Set MCPSURFR_MODEL_DIR to a folder with room that you can read and write."
_HUB = "Check the network, HTTPS_PROXY and SSL_CERT_FILE, or set MCPSURFR_MODEL_DIR."


class Kind(Enum):
    NETWORK = "network"  # Between us and the server, which may never have heard from us.
    REFUSAL = "refusal"  # The server turned us away.
    PASSING = "passing"  # Asking again may work.
    LASTING = "lasting"  # Asking again will not.


class Cause(Enum):
    """Each row has the kind, the words with `{}` for the detail, and the advice."""

    # The network.
    HOST_NOT_FOUND = Kind.NETWORK, "host not found", _DNS
    NO_CONNECTION = Kind.NETWORK, "could not connect", _NETWORK
    CONNECTION_LOST = Kind.NETWORK, "connection lost", _NETWORK
    TIMED_OUT = Kind.NETWORK, "timed out", _NETWORK
    NETWORK_ERROR = Kind.NETWORK, "network error (curl {})", _NETWORK
    TLS_FAILED = Kind.NETWORK, "TLS handshake failed", _NETWORK
    UNTRUSTED = Kind.NETWORK, "TLS certificate not trusted", _CERTIFICATE
    BAD_CA_FILE = Kind.NETWORK, "unusable CA file (see SSL_CERT_FILE)", _CA_FILE
    BAD_PROXY_OR_CA_FILE = Kind.NETWORK, "unusable proxy or CA file", _CA_FILE
    PROXY_NOT_FOUND = Kind.NETWORK, "proxy not found", _PROXY
    PROXY_UNREACHED = Kind.NETWORK, "could not connect to the proxy", _PROXY
    PROXY_FAILED = Kind.NETWORK, "the proxy could not connect", _PROXY
    PROXY_REFUSED = Kind.NETWORK, "the proxy would not connect (HTTP {})", _PROXY
    PROXY_PASSWORD = Kind.NETWORK, "the proxy wants a password (HTTP 407)", _PROXY
    NOT_PUBLIC = Kind.LASTING, "not a public address (see MCPSURFR_ALLOW_NETWORKS)", _PRIVATE

    # A server's reply.
    BLOCKED = Kind.REFUSAL, "blocked (HTTP {})", _WAIT
    RATE_LIMITED = Kind.REFUSAL, "rate limited (HTTP {})", _WAIT
    BOT_CHECK = Kind.REFUSAL, "blocked by a bot check", _WAIT
    BLOCKED_EARLIER = Kind.REFUSAL, "blocked earlier (not asked again for {} min)", _WAIT
    SERVER_ERROR = Kind.PASSING, "server error (HTTP {})", _UPGRADE
    NOT_FOUND = Kind.LASTING, "not found (HTTP {})", _UPGRADE
    NO_PAGE = Kind.PASSING, "no page (HTTP {})", _UPGRADE
    NOT_HTTP = Kind.PASSING, "not an HTTP reply", _OTHER_SITE
    HEADERS_TOO_LARGE = Kind.LASTING, "headers too large", _OTHER_SITE
    BROKEN_COMPRESSION = Kind.PASSING, "broken compression", _OTHER_SITE
    BAD_URL = Kind.LASTING, "{}", _OTHER_SITE
    BAD_REDIRECT = Kind.LASTING, "redirect to something other than an http(s) URL", _OTHER_SITE
    REDIRECT_LOOP = Kind.LASTING, "redirect loop", _OTHER_SITE
    TOO_MANY_REDIRECTS = Kind.LASTING, "too many redirects", _OTHER_SITE

    # A page's content.
    EMPTY_PAGE = Kind.PASSING, "empty page", _OTHER_SITE
    NO_TEXT = Kind.LASTING, "no text", _OTHER_SITE
    NEEDS_SCRIPT = Kind.LASTING, "needs JavaScript", _OTHER_SITE
    CONSENT_WALL = Kind.LASTING, "redirects to a consent wall", _OTHER_SITE
    SITE_CLOSED = Kind.REFUSAL, "blocked: {} has closed its pages to programs", "Use other sources."
    UNSUPPORTED_TYPE = Kind.LASTING, "unsupported type {}", _OTHER_SITE
    FILE_TOO_LARGE = Kind.LASTING, "{}", _OTHER_SITE
    BROKEN_FILE = Kind.LASTING, "broken {}", _OTHER_SITE
    ENCRYPTED = Kind.LASTING, "encrypted {}", _OTHER_SITE
    SCANNED = Kind.LASTING, "scanned PDF with no text layer", _OTHER_SITE
    UNMAPPED_FONT = Kind.LASTING, "PDF whose fonts have no character map", _OTHER_SITE
    PAST_LAST_PAGE = Kind.LASTING, "the PDF ends at page {}", "Ask for an earlier page."

    # A page that needs a browser.
    NO_BROWSER_EXTRA = Kind.LASTING, f"needs JavaScript; {_EXTRA}", _OTHER_SITE
    NO_BROWSER = Kind.LASTING, f"needs JavaScript; {_BROWSER}", _OTHER_SITE
    BROWSER_FAILED = Kind.PASSING, "needs JavaScript, and the browser failed to run", _SANDBOX
    BROWSER_TOO_SLOW = Kind.PASSING, "needs JavaScript, and took too long in a browser", _OTHER_SITE
    EMPTY_IN_BROWSER = Kind.LASTING, "needs JavaScript, and is empty in a browser too", _OTHER_SITE

    # The process that reads a page.
    NO_WORKER = Kind.PASSING, "could not start a process to read it", _UPGRADE
    WORKER_DIED = Kind.PASSING, "the process that read it crashed", _UPGRADE
    WORKER_FAILED = Kind.LASTING, "internal error while reading it ({})", _UPGRADE
    WORKER_OUT_OF_MEMORY = Kind.LASTING, "took too much memory to read", _OTHER_SITE
    WORKER_TIMED_OUT = Kind.PASSING, "took too long to read", _OTHER_SITE

    # A search's choice.
    TOO_SLOW = Kind.PASSING, "too slow", "Call read_url, which waits longer."
    OUTSIDE_FILTER = Kind.LASTING, "redirects outside the domain filter", "Loosen the filter."
    DUPLICATE = Kind.LASTING, "duplicate", "Read the page that it repeats."
    OTHER_VERSION = Kind.LASTING, "another version", "Name the version in the question."
    NO_ROOM = Kind.LASTING, "no room in the reply", "Call read_url, or raise MCPSURFR_MAX_CHARS."

    # A link that is followed.
    LEAVES_SITE = Kind.LASTING, "redirects to another site", "Call read_url on it."
    ROBOTS = Kind.LASTING, "barred by robots.txt", "Call read_url on it."

    # A search engine or API.
    UNKNOWN_REPLY = Kind.PASSING, "unreadable reply", _UPGRADE
    REPLY_TOO_LARGE = Kind.PASSING, "reply too large", _UPGRADE
    API_ERROR = Kind.PASSING, "reported an error", _UPGRADE
    OVER_LIMIT = Kind.REFUSAL, "rate limited", _WAIT
    KEY_REFUSED = Kind.REFUSAL, "key or password refused (HTTP {})", _KEY
    SEARXNG_JSON_OFF = Kind.REFUSAL, "json is not in its search.formats (HTTP {})", _SEARXNG_JSON
    SEARXNG_ENGINES_DOWN = Kind.PASSING, "its engines did not answer", _SEARXNG_ENGINES

    # A ranking model.
    MODELS_OFF = Kind.LASTING, "MCPSURFR_MODELS is {}", "Unset it to rank by meaning."
    MODEL_MISSING = Kind.LASTING, "model missing, downloads are off", _DOWNLOAD
    MODEL_INCOMPLETE = Kind.LASTING, "the model lacks {}", _DOWNLOAD
    MODEL_DAMAGED = Kind.LASTING, "model damaged, downloads are off", _DOWNLOAD
    MODEL_ARRIVED_DAMAGED = Kind.PASSING, "the downloaded model is damaged", _HUB
    MODEL_DOWNLOADING = Kind.PASSING, "the model is still downloading", "Wait."
    MODEL_DOWNLOAD_FAILED = Kind.PASSING, "model download from huggingface.co failed", _HUB
    MODEL_FOLDER = Kind.PASSING, "cannot use the model folder: {}", _FOLDER
    MODEL_NOT_LOADED = Kind.PASSING, "cannot load the model: {}", "Free some memory."

    def __init__(self, kind: Kind, words: str, advice: str) -> None:
        self.kind = kind
        self.words = words
        self.advice = advice


@dataclass(frozen=True, slots=True)
class Fault:
    cause: Cause
    # Our own words or a number. A library's or a server's may hold a query or a password.
    detail: str | int = ""

    @property
    def kind(self) -> Kind:
        return self.cause.kind

    @property
    def may_pass(self) -> bool:
        """Whether the same request could succeed soon, so that the failure must not be cached."""
        return self.kind in (Kind.NETWORK, Kind.PASSING)

    def __str__(self) -> str:
        return self.cause.words.format(self.detail)


class FaultError(Exception):
    def __init__(self, cause: Cause, detail: str | int = "") -> None:
        self.fault = Fault(cause, detail)
        super().__init__(str(self.fault))


class Unreadable(FaultError):
    """A page that cannot be read."""


class SourceError(FaultError):
    """A search engine or API that gave neither results nor its own sign that there are none."""

    def __init__(self, cause: Cause, detail: str | int = "", *, retry_after: float = 0) -> None:
        super().__init__(cause, detail)
        self.retry_after = retry_after  # In seconds, if the source said.


class ModelError(FaultError):
    """A ranking model that cannot be had."""


class SearchError(Exception):
    """A call that cannot be answered. The message is for the user: the cause, and what to try."""
