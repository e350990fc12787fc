"""Which post answers which, by how they are nested or set in."""

import re
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

# How many of a post's first elements may be the spacer that sets it in.
MAX_SPACER_DEPTH = 6

_PARENT_LINK = (
    "a[href*='#']:is([class*=reply-to], [class*=replyto i], [class*=parent], [rel=in-reply-to],"
    "[itemprop=parentItem], [class*=reply-to] > *)"
)
_REPLIES = re.compile(r"child|replies|nested|indent|sub-?comment|responses", re.IGNORECASE)
_LEVEL_ATTRIBUTES = ("indent", "depth", "data-depth", "data-level", "data-indent", "aria-level")
_LEVEL_CLASS = re.compile(r"(?:depth|level|indent|lvl)[-_]{0,2}(\d{1,3})\b|\bm[ls]-(\d{1,2})\b")
_MARGIN = re.compile(
    r"(?:(?:margin|padding)-(?:left|inline-start)|--depth|--level): ?(\d{1,4}(?:\.\d)?)"
)


def parents(posts: list[Element]) -> dict[Element, Element]:
    """For each reply, the earlier post that it answers. `posts` are in page order."""
    found: dict[Element, Element] = {}
    by_id: dict[str, Element] = {}
    all_posts = set(posts)
    holders: set[Element] = set()
    open_ones: list[_Place] = []
    for post in posts:
        above = [node for node in post.ancestors if isinstance(node, Element)]
        wrappers = [box for box in above[:2] if box not in holders]
        holders.update(above)
        place = _Place(post, above, wrappers, _indent(post, wrappers))
        while open_ones and not open_ones[-1].leads_to(place):
            open_ones.pop()
        stated = _number(_stated_parent(post, all_posts))
        if stated in by_id:
            found[post] = by_id[stated]
        elif open_ones:
            found[post] = open_ones[-1].post
        if name := _number(post.attr("data-id") or post.attr("id") or ""):
            by_id[name] = post
        open_ones.append(place)
    return found


@dataclass(frozen=True, slots=True)
class _Place:
    post: Element
    above: list[Element]  # Its ancestors, the nearest first.
    wrappers: list[Element]  # The nearest of those, if it is the first post in them.
    indent: float

    def leads_to(self, later: "_Place") -> bool:
        """Whether the later post stands under this one."""
        deeper = len(later.above) - len(self.above)
        if deeper <= 0:
            return deeper == 0 and later.indent > self.indent
        if later.above[deeper - 1] == self.post:
            return True
        if later.above[deeper] == self.above[0]:
            return bool(self.wrappers) or any(map(_holds_replies, later.above[:deeper]))
        shares_wrapper = len(self.wrappers) > 1 and later.above[deeper + 1] == self.wrappers[1]
        return shares_wrapper and any(map(_holds_replies, later.above[: deeper + 1]))


def _stated_parent(post: Element, all_posts: set[Element]) -> str:
    if stated := post.attr("data-parent-id") or post.attr("data-parent"):
        return stated
    link = post.select_one(_PARENT_LINK)
    is_own = link and next(box for box in link.ancestors if box in all_posts) == post
    return (link.attr("href") or "").rpartition("#")[2] if link and is_own else ""


def _holds_replies(box: Element) -> bool:
    if box.tag in ("ul", "ol", "blockquote") or _MARGIN.search(box.attr("style") or ""):
        return True
    return bool(_REPLIES.search(box.attr("class") or ""))


def _indent(post: Element, wrappers: list[Element]) -> float:
    """How far it is set in, in whatever unit its thread uses."""
    inside = list(islice(post.iter_elements(), MAX_SPACER_DEPTH))
    for element in (post, *inside, *wrappers[:1]):
        stated = next(filter(None, map(element.attr, _LEVEL_ATTRIBUTES)), "")
        if element.tag == "img" and element.attr("height") == "1":
            stated = element.attr("width") or ""
        if stated.isdecimal() and len(stated) < 6:
            return int(stated)
    for element in (post, *inside[:1], *wrappers[:1]):
        if level := _LEVEL_CLASS.search(element.attr("class") or ""):
            return int(level[1] or level[2])
        if element.tag not in ("img", "span", "a") and (
            margin := _MARGIN.search(element.attr("style") or "")
        ):
            return float(margin[1])
    return 0


def _number(name: str) -> str:
    """Of an id such as "comment-12", which another post may give as "12"."""
    return name.rpartition("-")[2].rpartition("_")[2].lstrip("#cp")
