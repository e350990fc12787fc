"""URLs and domains: reading them as people write them, and telling when two mean one page."""

import posixpath
import re
import string
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from urllib.parse import quote, unquote, urlsplit

import ada_url
from publicsuffixlist import PublicSuffixList

from mcpsurfr.results import Filters
from mcpsurfr.text import visible

# Common servers refuse a longer request line.
MAX_LENGTH = 8192
DEFAULT_PORTS = {"http": 80, "https": 443}

_WRAPPERS = ("<>", '""', "''", "``", "()", "“”", "「」")
# `example.com:8080` and `localhost:80` start with a host, though they look like a scheme.
_SCHEME = re.compile(r"(https?|[a-z][a-z0-9+-]*(?!:\d+(?:[/?#]|$))|[\w.+-]+(?=://)):", re.I)
_PARTS = re.compile(r"([^/\\?#]*)([^?#]*)(.*)", re.S)
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::(.*))?\Z", re.S)
_LABEL = re.compile(r"[a-z0-9_-]{1,63}")
# In DNS. Escaped, or before IDNA drops its invisible characters, a name may be longer.
_LONGEST_HOST = 253
_LONGEST_WRITTEN_HOST = 1_000
_UNESCAPED = re.sub(r'["<>\\`]', "", string.punctuation)
# Escaped or not, these mean the same: engines differ on `Python_(language)` and `Help:Contents`.
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~()'!*:")

# Only names that no site uses to choose content: `ref`, `source` and `si` are sometimes real.
_TRACKING = re.compile(
    r"utm_\w+|(?:g|d|fb|tw|tt|y|ys)clid|msclkid|msockid|[gw]braid|gclsrc|gad_source"
    r"|gad_campaignid|srsltid|_ga|_gl|mc_[ce]id|igshid|mkt_tok|_hsenc|_hsmi|__hs(?:tc|sc|fp)"
    r"|hsctatracking|li_fat_id|vero_(?:id|conv)|oly_(?:anon|enc)_id|s_kwcid|wt\.mc_id|ref_src"
    r"|guccounter|guce_referrer(?:_sig)?|(?:pk|mtm)_(?:campaign|source|medium)",
    re.I,
)
_AMP_PARAMETER = re.compile(r"amp(?:=(?:1|true)?)?|output(?:type)?=amp|amp_js_v=.*|usqp=mq.*", re.I)
_AMP_CACHE = re.compile(
    r"(?:[\w-]+\.(?:cdn\.ampproject\.org|bing-amp\.com)/[cv]"
    r"|google\.(?:com|com?\.[a-z]{2}|[a-z]{2})/amp)/(?:s/)?([\w-]+\.[\w-].*)"
)
_VARIANT_LABELS = ("www", "m", "mobile", "amp")
# Each subdomain of these is somebody's own site, though the Public Suffix List may not say so.
_BLOG_HOSTS = ("medium.com", "substack.com", "tumblr.com", "wordpress.com")
_ESCAPED_CHARACTER = re.compile("%[C-F][0-9A-F](?:%[89AB][0-9A-F])+")


def parse(text: str) -> str:
    """An absolute http(s) URL in printable ASCII, or a ValueError that names the cause.

    The host is written in its one plain form, so that every later reader finds the same host.
    """
    if len(text) > 2 * MAX_LENGTH:
        raise ValueError(f"the URL is longer than {MAX_LENGTH:,} characters")
    text = _unwrapped(_link_target(_unwrapped(re.sub(r"[\t\r\n]", "", text))))
    scheme = "https"
    if named := _SCHEME.match(text):
        scheme = named[1].lower()
        if scheme not in DEFAULT_PORTS:
            raise ValueError("the URL's scheme is not http or https")
        text = text[named.end() :].lstrip("/\\")
    else:
        text = text.removeprefix("//")

    authority, path, rest = _PARTS.findall(text)[0]
    if "@" in authority:
        raise ValueError("the URL holds a user name or password")
    name, port = _HOST_AND_PORT.findall(authority.strip())[0]
    if not name:
        raise ValueError("the URL has no host")
    name = _plain_host(name)
    if port:
        if not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 65536:
            raise ValueError("the URL's port is not a number from 1 to 65535")
        name += f":{int(port)}"

    url = f"{scheme}://{name}" + _escaped(path.replace("\\", "/") + rest)
    if len(url) > MAX_LENGTH:
        raise ValueError(f"the URL is longer than {MAX_LENGTH:,} characters")
    return url


def without_tracking(url: str) -> str:
    address, mark, fragment = url.partition("#")
    page, _, query = address.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.fullmatch(pair.partition("=")[0])]
    if len(kept) == len(pairs):
        return url
    if any(kept):
        page += "?" + "&".join(kept)
    return page + mark + fragment


def identity(url: str) -> str:
    """A key that the URLs of one page share. It is for comparing, not for showing or fetching."""
    return _identity(url, unwrap=True)


def _identity(url: str, *, unwrap: bool) -> str:
    try:
        parts = urlsplit(without_tracking(parse(url)))
    except ValueError:
        return url
    site = _main_host((parts.hostname or "").removesuffix("."))
    if ":" in site:
        site = f"[{site}]"
    if parts.port not in (None, DEFAULT_PORTS[parts.scheme]):
        site += f":{parts.port}"
    # One layer only: nothing real nests caches, and a made-up URL could nest hundreds.
    if unwrap and (cached := _AMP_CACHE.fullmatch(site + parts.path)):
        return _identity(f"https://{cached[1]}?{parts.query}", unwrap=False)

    path = _without_amp(_same_escapes(parts.path).rstrip("/"))
    pairs = [p for p in parts.query.split("&") if p and not _AMP_PARAMETER.fullmatch(p)]
    query = "?" + _same_escapes("&".join(pairs)) if pairs else ""
    # Single-page sites name their pages in the fragment.
    route = parts.fragment.rstrip("/") if parts.fragment.startswith(("/", "!/")) else ""
    return site + path + query + ("#" + route if route.strip("!") else "")


def host(url: str) -> str:
    """In lower-case ASCII, without port, brackets or final dot; empty if `url` is not a URL."""
    try:
        return (urlsplit(parse(url)).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def domain(text: str) -> str:
    """The domain, with its path if it has one, in `site:example.com`, `*.example.com`, `.gov`,
    `docs.python.org/3.11` or a whole URL.
    """
    bare = re.sub(r"^-?site:\s*", "", _unwrapped(text), flags=re.I)
    bare = re.sub(r"^(?:https?://)?[*.@]+", "", bare, flags=re.I)
    name = host(bare)
    # `2024` would be read as the address 0.0.7.232.
    if not name or ":" in name or (name.replace(".", "").isdigit() and name not in bare):
        raise ValueError(f"{visible(text)[:80]!r} is not a domain such as example.com or .gov")
    parent = re.sub(r"^(?:www\.)+", "", name)
    if parent != name and not _is_shared(parent):
        name = parent
    return "/".join([name, *_segments(urlsplit(parse(bare)).path.rstrip("*"))])


def is_site_name(name: str) -> bool:
    """False for an address, and for a top-level domain such as `gov`."""
    return "." in name and not name[-1].isdigit()


def within(url: str, domains: Iterable[str]) -> bool:
    """Whether the URL is under one of `domains`, as `domain` returns them.

    A path holds by whole segments, in any case: `/3.11` does not take in `/3.110`.
    """
    try:
        parts = urlsplit(parse(url))
    except ValueError:
        return False
    name = "." + (parts.hostname or "").removesuffix(".")
    for each in domains:
        site, *folders = each.lower().split("/")
        if name.endswith(f".{site}"):
            segments = [segment.lower() for segment in _segments(parts.path)]
            if segments[: len(folders)] == folders:
                return True
    return False


def admitted(url: str, filters: Filters) -> bool:
    included = not filters.include_domains or within(url, filters.include_domains)
    return included and not within(url, filters.exclude_domains)


def readable(url: str) -> str:
    """With escaped non-ASCII letters written out, at a fifth of the tokens. `parse` undoes it."""

    def written_out(found: re.Match[str]) -> str:
        text = unquote(found[0])
        plain = text.isalnum() and visible(text) == text and quote(text) == found[0]
        return text if plain else found[0]

    return _ESCAPED_CHARACTER.sub(written_out, url)


def _unwrapped(text: str) -> str:
    text = text.strip(string.whitespace + "\u00a0\u3000\ufeff\u200b\u200e\u200f\u202a\u202c\0")
    if len(text) > 1 and text[0] + text[-1] in _WRAPPERS:
        return text[1:-1].strip()
    return text


def _link_target(text: str) -> str:
    """The address of a Markdown link or image, inline or in a reference's definition."""
    link = text.lstrip("*_-+> ").removeprefix("!")
    if not link.startswith("[") or re.match(r"\[[0-9a-fA-F:.]+\](?:[/?#]|:\d|$)", link):
        return text
    label_end = _closing(link, "[", "]")
    rest = link[label_end + 1 :].lstrip()
    if rest.startswith("("):
        target = rest[1 : _closing(rest, "(", ")")].strip()
    elif rest.startswith(":"):
        target = rest[1:].strip()
    else:
        return link[1:label_end] if "://" in link[:label_end] else text
    if target.startswith("<"):
        target = target[1:].partition(">")[0]
    else:
        target = re.split(r""" ["'(]""", target, maxsplit=1)[0]
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", target).replace("&amp;", "&")


def _closing(text: str, opening: str, closing: str) -> int:
    """Where the bracket that `text` starts with is closed, or its end."""
    depth = 0
    for found in re.finditer(rf"\\.|[\{opening}\{closing}]", text):
        depth += (found[0] == opening) - (found[0] == closing)
        if not depth:
            return found.start()
    return len(text)


def _escaped(text: str) -> str:
    try:
        return quote(text, safe=_UNESCAPED, errors="surrogateescape")
    except UnicodeError:
        raise ValueError("the URL is not valid text") from None


def _plain_host(name: str) -> str:
    """As browsers read it: a name by IDNA, and an address in any of its forms, such as `0x7f.1`."""
    if len(name) <= _LONGEST_WRITTEN_HOST:
        with suppress(ValueError):
            plain = ada_url.URL(f"http://{name}/").hostname
            labels = plain.removesuffix(".")
            if plain.startswith("["):
                return plain
            if len(labels) <= _LONGEST_HOST and all(map(_LABEL.fullmatch, labels.split("."))):
                return plain
    raise ValueError("the URL's host is not a valid name or address")


def _main_host(name: str) -> str:
    name = re.sub(r"^([a-z-]+)\.m\.(wik[a-z]+\.org)$", r"\1.\2", name)
    while True:
        label, _, parent = name.partition(".")
        if label not in _VARIANT_LABELS or _is_shared(parent):
            return name
        name = parent


def _is_shared(parent: str) -> bool:
    """Whether the names under it belong to different owners, as under `co.uk` or `github.io`."""
    return "." not in parent or parent in _BLOG_HOSTS or _public_suffixes().is_public(parent)


@cache
def _public_suffixes() -> PublicSuffixList:
    """Read at first use, which takes 30 ms."""
    return PublicSuffixList()


def _segments(path: str) -> list[str]:
    plain = posixpath.normpath(_same_escapes(path) or "/")
    return [segment for segment in plain.split("/") if segment]


def _same_escapes(text: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character in _UNRESERVED else escape[0].upper()

    return re.sub(r"%([0-9a-fA-F]{2})", plain, text)


def _without_amp(path: str) -> str:
    """`amp` marks a copy only beside an article's slug or number: `/tags/amp` is its own page."""
    if path.endswith(".amp.html"):
        return path.removesuffix(".amp.html") + ".html"
    for page in (path.removesuffix("/amp"), path.removesuffix(".amp"), re.sub("^/amp/", "/", path)):
        slug = page.rpartition("/")[2]
        if page != path and (slug.count("-") > 1 or re.search(r"\d{5}", slug)):
            return page
    return path
