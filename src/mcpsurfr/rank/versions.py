"""Versions of one page, such as a manual's for each release, and which of them was asked for."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol, TypeVar

from mcpsurfr import urls

_NUMBER = re.compile(r"(?<![\w.])[vV]?(\d{1,3}(?:\.\d{1,3}){0,3})(?:\.x)?(?![\w]|\.\d)", re.ASCII)
# In a path or a host: `/3.11/`, `/v18/`, `/7.2.x/`, `/latest-v18.x/`, `/stable/`.
_IN_ADDRESS = re.compile(
    r"(?<=/)(?:[a-z]{1,20}[-_@])?v?(\d{1,3}(?:\.\d{1,3}){0,3})(?:\.x)?(?=/.)"
    r"|(?<=/)(?:latest|stable|current|dev|devel|main|master|next)(?=/.)"
)


class Titled(Protocol):
    @property
    def url(self) -> str: ...
    @property
    def title(self) -> str: ...


T = TypeVar("T", bound=Titled)


def without_version(url: str) -> str:
    """A key that the versions of one page share."""
    return re.sub("/+", "/", _IN_ADDRESS.sub("", urls.identity(url) + "/"))


def family(page: Titled) -> tuple[str, str]:
    """The same, once the page's title is known too."""
    return without_version(page.url), " ".join(_NUMBER.sub("", page.title).split())


def asked_for(question: str, pages: Sequence[T]) -> list[T]:
    """Those that are of a version that the question names."""
    named = _NUMBER.findall(question)
    if not named:
        return []
    versions = Counter(without_version(page.url) for page in pages)
    found = []
    for page in pages:
        own = [number for number in _IN_ADDRESS.findall(urls.identity(page.url) + "/") if number]
        # A whole number may be anything, unless the same page is listed under another.
        sure = versions[without_version(page.url)] > 1
        wanted = [number for number in named if sure or "." in number]
        stated = own or [number for number in _NUMBER.findall(page.title) if "." in number]
        if any(_agree(number, version) for number in wanted for version in stated):
            found.append(page)
    return found


def _agree(asked: str, version: str) -> bool:
    """3.11 is 3.11.2 and the reverse, but the manual for 3 is not that for 3.11."""
    if f"{version}.".startswith(f"{asked}."):
        return True
    return asked.startswith(f"{version}.") and ("." in version or int(version) > 9)
