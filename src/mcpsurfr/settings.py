"""Every MCPSURFR_* variable and the standard network ones, validated once."""

import os
import re
import shutil
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from mcpsurfr import regions
from mcpsurfr.backends import NAMES, TABLE

PREFIX = "MCPSURFR_"
TOOLS = (
    "search",
    "read_url",
    "deep_research",
    "deep_research_ddgs",
    "deep_research_google",
    "rag_search_ddgs",
    "rag_search_google",
)
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")
_PEM = re.compile(b"-----BEGIN [A-Z0-9 ]*CERTIFICATE-----")


class SettingError(Exception):
    """A setting that cannot be used. The message names it."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name}: {problem}")
        self.name = name
        self.problem = problem


def _items(value: str) -> list[str]:
    """Also from a list written as JSON. The brackets of an IPv6 host stay."""
    if re.fullmatch(r'\[\s*".*"\s*\]', value):
        value = value[1:-1].replace('"', " ")
    return value.replace(",", " ").split()


def _unquoted(value: str) -> str:
    """Windows's `set` and Docker's env files keep the quotes around a value."""
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()).strip()


def _choice(*accepted: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if value.lower() not in accepted:
            raise ValueError(f"{value!r} is not one of {', '.join(accepted)}")
        return value.lower()

    return parse


def _number(low: int, high: int) -> Callable[[str], int]:
    def parse(value: str) -> int:
        digits = value.replace(",", "").replace("_", "")
        if not digits.isdecimal() or not low <= int(digits) <= high:
            raise ValueError(f"{value!r} is not a whole number from {low:,} to {high:,}")
        return int(digits)

    return parse


def _switch(value: str) -> bool:
    on, off = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
    return _choice(*on, *off)(value) in on


def _networks(value: str) -> tuple[IPv4Network | IPv6Network, ...]:
    return tuple(ip_network(item, strict=False) for item in _items(value))


def _tools(value: str) -> tuple[str, ...]:
    return tuple(map(_choice(*TOOLS), _items(value) or [value]))


def _folder(value: str) -> Path:
    path = Path(value).expanduser()
    if path.is_file():
        raise ValueError(f"{value!r} is a file, not a folder")
    return path


def _browser(value: str) -> str:
    if value.lower() in ("auto", "off"):
        return value.lower()
    if not shutil.which(Path(value).expanduser().as_posix()):
        raise ValueError(f"{value!r} is not auto, off, or a program that can be run")
    return value


def _backends(value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_choice(*NAMES), _items(value) or [value])))


def _searxng_url(value: str) -> str:
    """Without `/search`, which people often include. The error never quotes it."""
    with suppress(ValueError):
        parts = urlsplit(value)
        plain = (
            value.isprintable() and " " not in value and value.count("@") == parts.netloc.count("@")
        )
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            path = parts.path.rstrip("/").removesuffix("/search")
            return f"{parts.scheme}://{parts.netloc}{path}"
    raise ValueError(
        "write it as http://host:port or https://user:password@host/path, and percent-encode "
        "any #, /, ? or bracket in the password"
    )


def _header_value(value: str) -> str:
    """The error never quotes it."""
    if not (value.isascii() and value.isprintable()):
        raise ValueError("only printable ASCII characters can be sent in a header")
    return value


def _parsed_by(parse: Callable[[str], object], *, secret: bool = False) -> dict[str, object]:
    return {"parse": parse, "secret": secret}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A field with a parser is read from the variable of its name, after `PREFIX`."""

    max_chars: int = field(default=40_000, metadata=_parsed_by(_number(2_000, 10_000_000)))
    region: str | None = field(default=None, metadata=_parsed_by(regions.parse))
    safesearch: Literal["on", "moderate", "off"] = field(
        default="moderate", metadata=_parsed_by(_choice("on", "moderate", "off"))
    )
    tools: tuple[str, ...] = field(default=TOOLS, metadata=_parsed_by(_tools))
    allow_networks: tuple[IPv4Network | IPv6Network, ...] = field(
        default=(), metadata=_parsed_by(_networks)
    )
    models: Literal["all", "english", "none"] = field(
        default="all", metadata=_parsed_by(_choice("all", "english", "none"))
    )
    model_dir: Path | None = field(default=None, metadata=_parsed_by(_folder))
    download: bool = field(default=True, metadata=_parsed_by(_switch))
    max_calls: int = field(default=24, metadata=_parsed_by(_number(1, 1_000)))
    token: str | None = field(default=None, repr=False, metadata=_parsed_by(str, secret=True))
    allowed_hosts: tuple[str, ...] = field(
        default=(), metadata=_parsed_by(lambda value: tuple(_items(value.lower())))
    )
    # What `auto` may ask, in order. Empty for the table's own choice.
    backends: tuple[str, ...] = field(default=(), metadata=_parsed_by(_backends))
    searxng_url: str | None = field(
        default=None, repr=False, metadata=_parsed_by(_searxng_url, secret=True)
    )
    brave_api_key: str | None = field(
        default=None, repr=False, metadata=_parsed_by(_header_value, secret=True)
    )
    tavily_api_key: str | None = field(
        default=None, repr=False, metadata=_parsed_by(_header_value, secret=True)
    )
    contact: str | None = field(default=None, metadata=_parsed_by(_header_value))
    browser: str = field(default="auto", metadata=_parsed_by(_browser))
    ask: bool = field(default=False, metadata=_parsed_by(_switch))

    # By scheme, as `urllib.request.getproxies` gives them; "no" lists the exceptions.
    proxies: Mapping[str, str] = field(default_factory=dict, repr=False)
    ca_file: str | None = None

    def __post_init__(self) -> None:
        for name in self.backends:
            needs = [backend.needs for backend in TABLE if backend.chosen_as == name]
            if needs and all(need and not getattr(self, need) for need in needs):
                raise SettingError(f"{PREFIX}BACKENDS", f"{name} needs {PREFIX}{needs[0].upper()}")

    @classmethod
    def secrets(cls) -> set[str]:
        """The variables whose values must never be shown."""
        return {PREFIX + f.name.upper() for f in fields(cls) if f.metadata.get("secret")}

    @classmethod
    def variables(cls) -> dict[str, Callable[[str], object]]:
        return {PREFIX + f.name.upper(): f.metadata["parse"] for f in fields(cls) if f.metadata}

    @classmethod
    def from_environment(cls) -> Self:
        known = cls.variables()
        values: dict[str, Any] = {}
        for name, value in os.environ.items():
            if not name.startswith(PREFIX) or not (value := _unquoted(value)):
                continue
            if name not in known:
                raise SettingError(f"{name}", f"no such setting. There are {', '.join(known)}.")
            try:
                values[name.removeprefix(PREFIX).lower()] = known[name](value)
            except ValueError as error:
                raise SettingError(f"{name}", f"{error}") from None
        return cls(**values, proxies=_proxies(), ca_file=_ca_file())

    def proxy_for(self, url: str) -> str | None:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        if urllib.request.proxy_bypass_environment(host, self.proxies):  # type: ignore[attr-defined]
            return None
        return self.proxies.get(parts.scheme) or self.proxies.get("all")


def _proxies() -> dict[str, str]:
    found = {scheme: _unquoted(value) for scheme, value in urllib.request.getproxies().items()}
    proxies = {"no": found["no"]} if "no" in found else {}
    for scheme in ("http", "https", "all"):
        if proxy := found.get(scheme):
            proxies[scheme] = proxy if "://" in proxy else f"http://{proxy}"
            if proxies[scheme].partition("://")[0].lower() not in _PROXY_SCHEMES:
                accepted = ", ".join(_PROXY_SCHEMES)
                raise SettingError(
                    f"{scheme.upper()}_PROXY", f"its scheme is not one of {accepted}"
                )
            try:
                _ = urlsplit(proxies[scheme]).port
            except ValueError:  # Whose message may quote the password.
                raise SettingError(
                    f"{scheme.upper()}_PROXY",
                    "write it as scheme://user:password@host:port, and "
                    "percent-encode any #, /, ? or bracket in the password",
                ) from None
    return proxies


def _ca_file() -> str | None:
    for name in _CA_VARIABLES:
        if path := _unquoted(os.environ.get(name, "")):
            if not Path(path).is_file():
                raise SettingError(f"{name}", f"there is no file {path!r}")
            try:
                content = Path(path).read_bytes()
            except OSError as error:
                raise SettingError(f"{name}", f"cannot read {path!r}: {error.strerror}") from None
            if not _PEM.search(content):
                raise SettingError(f"{name}", f"{path!r} holds no certificate in PEM form")
            return path
    return None
