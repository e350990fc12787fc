"""What a page's links say of the pages that they lead to. This runs in a worker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from protego import Protego

from mcpsurfr.extract.links import MAX_URL, web_address
from mcpsurfr.page import Page
from mcpsurfr.rank.terms import Terms, normal_forms

# Of a page. A large manual's general index has about this many; more take longer to weigh.
_MOST_LINKS = 30_000
# On each side of a link. More finds more of the question near it, also by chance.
_NEAR_CHARS = 150

_LINK = re.compile(r"(?<!!)\[([^\[\]]{1,200}+)\]\(<?((?:[^\s()<>\[]|\([^\s()\[]*+\))++)>?\)?")
# The whole text of a link to a list of everything that a site has, and to a list of much of it.
_INDEX = re.compile(
    r"(?:(?:general|full|complete|alphabetical|a-z) )?(?:index|(?:table of )?contents|site ?map)"
    r"(?: on one page)?|(?:view (?:on|as) )?(?:a )?single page"
    r"|目次|総?索引|目录|inhalt|índice|sommaire",
    re.IGNORECASE,
)
_LISTING = re.compile(
    r"(?:\w{1,20} ){0,2}(?:index|reference|api|docs|documentation|manual|guides?|commands)"
    r"|リファレンス|ドキュメント|文档",
    re.IGNORECASE,
)
_NOT_TO_READ = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|zip|gz|tgz|bz2|xz|7z|exe|msi|dmg|pkg|deb|rpm|whl|jar"
    r"|iso|mp[34]|webm|mov|woff2?|ttf|epub)$|/(?:log|sign)[-_]?(?:in|on|out|off|up)/?$",
    re.IGNORECASE,
)

Found = tuple[int, ...]  # Terms, by their places in `Terms.asked`.


class Breadth(IntEnum):
    """How much of its site a page is likely to list, by the text of a link to it."""

    NONE = 0
    PART = 1
    ALL = 2


@dataclass(frozen=True, slots=True)
class Mention:
    """Which of the question's terms one link has."""

    in_text: Found
    nearby: Found
    text_words: int
    nearby_words: int
    is_deep: bool  # It leads to a part of the page.


@dataclass(frozen=True, slots=True)
class Lead:
    url: str
    in_name: Found  # In the last part of its path.
    name_words: int
    breadth: Breadth
    mentions: list[Mention] = field(default_factory=list)


class _Link(NamedTuple):
    url: str
    is_deep: bool
    breadth: Breadth
    name: str
    text: str
    nearby: str


def same_site(url: str, other: str) -> bool:
    first, second = (urlsplit(each).netloc.removeprefix("www.") for each in (url, other))
    return first == second


def allowed(robots: str, addresses: list[str]) -> list[bool]:
    """By the text of the site's robots.txt."""
    rules = Protego.parse(robots)
    return [rules.can_fetch(address, "mcpsurfr") for address in addresses]


def leads_of(page: Page, terms: Terms) -> list[Lead]:
    """One for each other page of its site that it links to."""
    links, normal = _links(page, terms.english)

    @cache
    def found_in(text: str) -> Found:
        words = normal[text]
        return tuple([place for place, term in enumerate(terms.asked) if term in words])

    def words_in(text: str) -> int:
        return normal[text].count(" ") - 1

    breadths: dict[str, Breadth] = {}
    for link in links:
        breadths[link.url] = max(link.breadth, breadths.get(link.url, Breadth.NONE))
    leads: dict[str, Lead] = {}
    for url, is_deep, _, name, text, nearby in links:
        if url not in leads:
            leads[url] = Lead(url, found_in(name), words_in(name), breadths[url])
        if found_in(text) or found_in(nearby):
            leads[url].mentions.append(
                Mention(found_in(text), found_in(nearby), words_in(text), words_in(nearby), is_deep)
            )
    return list(leads.values())


def _links(page: Page, english: bool) -> tuple[Sequence[_Link], dict[str, str]]:
    """With the normal form of each of their texts."""
    links = []
    for target, text, nearby in islice(_described(page), _MOST_LINKS):
        url, _, fragment = target.partition("#")
        path = unquote(urlsplit(url).path)
        if len(url) > MAX_URL or not same_site(url, page.url) or _NOT_TO_READ.search(path):
            continue
        name = re.sub(r"(?:/index)?(?:\.\w{1,5})?/?$", "", path).rpartition("/")[2]
        breadth = Breadth.NONE if fragment else _breadth(text)
        links.append(_Link(url, bool(fragment), breadth, name, text, f"{nearby} {fragment}"))
    texts = list({text for link in links for text in (link.name, link.text, link.nearby)})
    return links, dict(zip(texts, normal_forms(texts, english=english), strict=True))


def _breadth(text: str) -> Breadth:
    if _INDEX.fullmatch(text):
        return Breadth.ALL
    return Breadth.PART if _LISTING.fullmatch(text) else Breadth.NONE


def _described(page: Page) -> Iterator[tuple[str, str, str]]:
    """Each link's address, its text, and the text that describes it."""
    for link in page.links:
        yield link.url, link.text, ""
    outer_items: list[tuple[int, str]] = []
    for block, following in zip(page.blocks, [*page.blocks[1:], None], strict=True):
        if block.kind == "verbatim":
            for line in block.text.splitlines():
                yield from _in_markdown(page.url, line, "")
            continue
        description = ""
        if block.kind == "item":
            indent = len(block.text) - len(block.text.lstrip())
            outer_items = [item for item in outer_items if item[0] < indent]
            description = outer_items[-1][1] if outer_items else ""
            outer_items.append((indent, block.text[:_NEAR_CHARS]))
        elif block.kind in ("term", "heading") and following:
            description = following.text[:_NEAR_CHARS]
        yield from _in_markdown(page.url, block.linked, description)


def _in_markdown(base: str, text: str, description: str) -> Iterator[tuple[str, str, str]]:
    parts = _LINK.split(text)
    for place in range(1, len(parts), 3):
        before, words, reference, after = parts[place - 1 : place + 3]
        if url := web_address(base, reference):
            yield url, words, f"{before[-_NEAR_CHARS:]} {after[:_NEAR_CHARS]} {description}"
