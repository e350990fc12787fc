"""Sites that are better read in a way of their own. Adding one is a row in `rules`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit

from mcpsurfr import urls
from mcpsurfr.page import Download
from mcpsurfr.read.response import Ask
from mcpsurfr.read.sites import youtube
from mcpsurfr.read.sites.github import GitHub
from mcpsurfr.read.sites.github_api import GitHubApi
from mcpsurfr.read.sites.github_threads import GitHubThreads
from mcpsurfr.read.sites.stackexchange import StackExchange
from mcpsurfr.workers import Workers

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
    address: Callable[[str], str] | None = None  # A better address of the same page.
    # Makes a fuller page of one whose content is in its data.
    complete: Callable[[Download, Workers, Ask], Awaitable[Download]] | None = None
    markdown_url: Callable[[str], str] | None = None  # For pages that do not name their edition.
    closed: str = ""  # The site's name, if it is known to refuse every program.


def rules() -> tuple[Rule, ...]:
    """A fresh table: each API remembers its quota."""
    github = GitHubApi()
    return (
        Rule(("github.com",), api=GitHub(github), complete=GitHubThreads(github).complete),
        Rule(youtube.DOMAINS, address=youtube.watch_url, complete=youtube.complete),
        Rule(("developer.apple.com/documentation",), markdown_url=_with_md),
        Rule(("reddit.com", "redd.it"), closed="Reddit"),
        Rule(_STACK_EXCHANGE, api=StackExchange()),
        Rule(("wikipedia.org",), clutter=_WIKIPEDIA_CLUTTER),
    )


def _with_md(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}.md"


def rule_for(url: str, table: Sequence[Rule]) -> Rule:
    # One look settles it for nearly every URL.
    if not urls.within(url, (domain for rule in table for domain in rule.domains)):
        return Rule()
    return next(rule for rule in table if urls.within(url, rule.domains))
