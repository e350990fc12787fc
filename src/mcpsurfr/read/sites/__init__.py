"""Sites that are better read in a way of their own. Adding one is a row in `rules`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from mcpsurfr import urls
from mcpsurfr.page import Download
from mcpsurfr.read.response import Ask
from mcpsurfr.read.sites.github import GitHub
from mcpsurfr.read.sites.stackexchange import StackExchange

_STACK_EXCHANGE = (
    "stackoverflow.com",
    "stackexchange.com",
    "serverfault.com",
    "superuser.com",
    "askubuntu.com",
    "mathoverflow.net",
    "stackapps.com",
)
# MediaWiki's and the Cite extension's own classes, then those of common templates. The article
# page has these in the same one request as an API would, and its title and date besides.
_WIKIPEDIA_CLUTTER = (
    ".mw-editsection, .mw-jump-link, .mw-indicators, .mw-portlet, .catlinks, .printfooter, "
    "#siteSub, #toc, sup.reference, .mw-ref, ol.references, .mw-references-wrap, "
    ".reflist, .navbox, .navbar, .ambox, .sistersitebox, .noprint"
)


class SiteApi(Protocol):
    def knows(self, url: str) -> bool: ...

    async def read(self, url: str, ask: Ask) -> Download | None:
        """None leaves the page to the ordinary fetch."""


@dataclass(frozen=True, slots=True)
class Rule:
    domains: tuple[str, ...] = ()
    api: SiteApi | None = None
    clutter: str = ""


def rules() -> tuple[Rule, ...]:
    """A fresh table: each API remembers its quota."""
    return (
        Rule(("github.com",), api=GitHub()),
        Rule(_STACK_EXCHANGE, api=StackExchange()),
        Rule(("wikipedia.org",), clutter=_WIKIPEDIA_CLUTTER),
    )


def rule_for(url: str, table: Sequence[Rule]) -> Rule:
    return next((rule for rule in table if urls.within(url, rule.domains)), Rule())
