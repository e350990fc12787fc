"""The elements that name who wrote something."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Text

from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.extract.html.measure import longer_than, neighbours
from mcpsurfr.text import one_line

# Longer text is a byline or a biography, and not a name.
MAX_NAME = 50
MAX_BYLINE = 100
# How far up a name is checked for being that of someone quoted, mentioned or thanked.
MAX_CONTEXT = 4

_ATTRIBUTES = ("data-author", "author", "data-author-name", "data-username")
_CANDIDATES = (
    "[itemprop=author], [itemprop=creator], [data-author], [author], [data-author-name], cite,"
    "[data-username], dt > strong, a:is([rel~=author], [href*='/u/'], [href*=user], [href*=member],"
    "[href*=profile], [href*='/~'], [href*='/@'], [href*='/people/'])"
)
_CANDIDATE_CLASS = re.compile(
    r"author|user|poster|nick|creator|comment(?:er|-name)| (?:fn|name|by|who)"
)
_NAME_CLASS = re.compile(
    r"(?:author|(?<!--)user|poster|creator|commenter|nick)(?:[-_]{0,2}(?:info[-_]{0,2})?"
    r"(?:name|link))?(?:-coloured)?(?:\s|$)|(?:^|\s)(?:fn|comment-name)(?:\s|$)",
    re.IGNORECASE,
)
_STATE_CLASS = re.compile(r"\b(?:by|is-|has-|comment-author-|no-)\S+")
_LOOSE_CLASS = re.compile(r"(?:^|\s)(?:name|by|byline|who)(?:\s|$)")
_PROFILE = re.compile(
    r"(?:^|/)(?:u|users?|members?|profiles?|people)/(?!log|sign|register)[^/?#]|/[~@][\w.-]+/?$|(?:^|/)user[?-]"
    r"|(?:member|memberlist|profile)\.php|action=profile"
)
_SOMEONE_ELSE = re.compile(
    r"quote|mention|edited|editor|last-?edit|like[sd]|reaction|thank"
    r"|reply-?to|replying|parent-?(?:a|u|l)",
    re.IGNORECASE,
)
_AROUND_NAME = re.compile(
    r"^(?:(?:posted|written|asked|answered|submitted) )?by:? |^[-–—] ?"
    r"| (?:says|said|wrote|writes):?$|:$",
    re.IGNORECASE,
)
_LEADS_TO_NAME = re.compile(
    r"(?:(?<!edited )\b(?:by|from|von|par|por|de|di|door|от)|[-–—·|:：]|\d)$", re.IGNORECASE
)
_AFTER_NAME = re.compile(r" [·•|–—-] |, | on | \(")
_LIKE_A_NAME = re.compile(r"[^\W\d][\w.'-]{0,30}(?: [\w.'-]{1,20}){0,2}")
_WHEN = re.compile(r"\b(?:ago|wrote|says|said)\b|\d:\d\d|\d{4}-\d\d-\d\d")
_NOT_A_NAME = re.compile(
    r"(?:view |send )?(?:profile|message|pm|follow|reply|report"
    r"|(?:topic |thread )?(?:author|starter)|op|member|user|post|posts?:.*|\W*)"
    r"|#?[\d,.]+k?"
    r"|.*\b(?:ago|\d?\d:\d\d|(?:19|20)\d\d-\d\d)\b.*",
    re.IGNORECASE,
)


class Certainty(IntEnum):
    LOOSE = 0
    LINKED = 1  # To a profile.
    CLASSED = 2
    STATED = 3


class Author(NamedTuple):
    element: Element
    certainty: Certainty


def authors(document: Document, classes: Classes) -> Iterator[Author]:
    """In no order."""
    for element in {*document.select(_CANDIDATES), *classes.matching(_CANDIDATE_CLASS)}:
        if (certainty := _certainty(element)) is not None:
            yield Author(element, certainty)


def name_of(author: Author, post: Element) -> str:
    """Nothing if it turns out not to name the one who wrote `post`."""
    element = author.element
    stated = next(filter(None, map(element.attr, _ATTRIBUTES)), "")
    if element == post:
        return one_line(stated)[:MAX_NAME]
    if _is_someone_else(author, post):
        return ""
    for text in _texts(element, stated):
        name = _AROUND_NAME.sub("", one_line(text[: 20 * MAX_NAME]))
        if len(name) <= MAX_NAME and not _NOT_A_NAME.fullmatch(name):
            return name
    return ""


def name_in_byline(post: Element, *, needs_date: bool) -> str:
    """The name that a post opens with, where no markup says that it is one."""
    texts = (node for node in post.descendants if isinstance(node, Text) and node.data.strip())
    opening = list(islice(texts, 3))
    holder = opening[0].parent if len(opening) > 1 else None
    line = holder.closest("p, div, header, li, article") if isinstance(holder, Element) else None
    if (
        not isinstance(holder, Element)
        or not line
        or (line != post and longer_than(line, MAX_BYLINE))
    ):
        return ""
    name = _AROUND_NAME.sub("", _AFTER_NAME.split(one_line(opening[0].data[:MAX_BYLINE]))[0])
    if not _LIKE_A_NAME.fullmatch(name) or _NOT_A_NAME.fullmatch(name):
        return ""
    is_dated = any(
        (len(text.data.strip()) < MAX_BYLINE and _WHEN.search(text.data))
        or (isinstance(text.parent, Element) and text.parent.tag == "time")
        for text in opening[:2]
    )
    stands_out = holder.tag in ("a", "b", "strong") and line.tag != "p"
    return name if is_dated or (stands_out and not needs_date) else ""


def _certainty(element: Element) -> Certainty | None:
    attr = element.attr
    if attr("itemprop") in ("author", "creator") or attr("data-author") or attr("author"):
        return Certainty.STATED
    names = attr("class") or ""
    if element.tag in ("a", "span") and "avatar" in names.lower():
        return None  # Its text is an initial.
    if attr("data-author-name") or attr("data-username") or "author" in (attr("rel") or ""):
        return Certainty.CLASSED
    if _NAME_CLASS.search(names) and _NAME_CLASS.search(_STATE_CLASS.sub("", names)):
        return Certainty.CLASSED
    if element.tag == "a" and _PROFILE.search(attr("href") or ""):
        return Certainty.LINKED
    return (
        Certainty.LOOSE if element.tag in ("cite", "strong") or _LOOSE_CLASS.search(names) else None
    )


def _texts(element: Element, stated: str) -> Iterator[str]:
    """What may be the name, the likeliest first."""
    if longer_than(element, 10 * MAX_NAME):
        yield stated
        return
    if named := element.select_one("[itemprop~=name], .fn, [class*=name]:not([class*=avatar])"):
        yield named.attr("content") or next(iter(named.stripped_strings), "")
    yield stated
    yield element.attr("content") or ""
    links = [link for link in element.select("a:not([class*=avatar])") if link.text.strip()]
    if links:
        # A link with no name in it, such as a date, leaves no name in the line around it either.
        yield links[0].text
    elif element.select_one("div, p, br, time, span + span, small"):
        yield next(iter(element.stripped_strings), "")
    else:
        yield element.text


def _is_someone_else(author: Author, post: Element) -> bool:
    element = author.element
    for each in (element, *islice(element.ancestors, MAX_CONTEXT)):
        if each == post or not isinstance(each, Element):
            break
        if each.tag == "blockquote" or each.attr("itemprop") == "text":
            return True
        if _SOMEONE_ELSE.search(each.attr("class") or "") and author.certainty < Certainty.STATED:
            return True
    if author.certainty == Certainty.STATED:
        return False
    # In a sentence, a name is a mention. A byline has at most a word such as "by" before it.
    before, after = neighbours(element)
    if isinstance(before, Text):
        words = before.data.strip()
        return any(map(str.isalpha, words)) and not _LEADS_TO_NAME.search(words[-MAX_NAME:])
    opens_sentence = isinstance(after, Text) and len(after.data.strip()) > MAX_NAME
    if author.certainty == Certainty.CLASSED:
        return opens_sentence and element.text.startswith("@")
    return opens_sentence or (after is not None and element.text.startswith("@"))
