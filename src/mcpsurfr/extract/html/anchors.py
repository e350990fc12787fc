"""The fragments that lead to each block."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from turbohtml import Element

from mcpsurfr.extract.html.drafts import Walked

# For one block. More finds more of a page's old names for a section, and keeps more in memory.
MAX_ANCHORS = 12
MAX_ANCHOR_CHARS = 200

# Counters and hashes, which change when the page is built again.
_GENERATED = re.compile(
    r"[_-]*(?:id[a-z]?|index|auto|aen|toc|ref|hlk|d\d+e|ftn\.id)?[-_.]?\d[\d._-]*"
    r"|.*(?=[a-f]*\d)[0-9a-f]{8}.*|.*[:«]r\w+[:»].*",
    re.IGNORECASE,
)


def ids_within(element: Element) -> list[str]:
    """The first few, for an element whose content is not walked."""
    found = islice(element.select("[id], a[name]"), MAX_ANCHORS)
    return [target.attr("id") or target.attr("name") or "" for target in found]


def anchors(walked: Walked, kept: Sequence[int]) -> dict[int, tuple[str, ...]]:
    """By block number, best first. `kept` has the numbers of the blocks that stay, in order."""
    own, wrappers = _box_ids(walked, kept)
    everywhere = {name for draft in walked.drafts for name in draft.ids}
    everywhere.update(*own.values(), *wrappers.values())
    found: dict[int, tuple[str, ...]] = {}
    taken: set[str] = set()  # As in a browser, a name leads to the first place that has it.
    for number in kept:
        draft = walked.drafts[number]
        if not (draft.ids or draft.local_links or number in own or number in wrappers):
            continue
        names = [*own.get(number, ()), *draft.ids, *reversed(wrappers.get(number, ()))]
        permalinks = []
        for fragment, is_mark in draft.local_links[:MAX_ANCHORS]:
            name = fragment if fragment in everywhere else unquote(fragment)
            # Some sites leave it to a script to find the heading that a permalink names.
            if name in names or (is_mark and name not in everywhere and name != "top"):
                permalinks.append(name)
        usable = [
            name
            for name in dict.fromkeys([*permalinks, *names])
            if 0 < len(name) <= MAX_ANCHOR_CHARS and name.isprintable() and name not in taken
        ]
        if len(usable) > 1:
            usable.sort(key=lambda name: bool(_GENERATED.fullmatch(name)))
        found[number] = tuple(usable[:MAX_ANCHORS])
        taken.update(usable)
    return found


def _box_ids(
    walked: Walked, kept: Sequence[int]
) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """For each block: the id of its own box, and those of the boxes that it opens, outermost first.

    A box's id goes to the first of its blocks that stays, and never to a block outside it.
    """
    own: dict[int, list[str]] = defaultdict(list)
    wrappers: dict[int, list[str]] = defaultdict(list)
    position = 0
    for index, box in enumerate(walked.boxes):
        if not (name := box.element.attr("id")):
            continue
        while position < len(kept) and kept[position] < box.start:
            position += 1
        if position < len(kept) and (first := kept[position]) < box.end:
            (own if walked.drafts[first].box == index else wrappers)[first].append(name)
    return own, wrappers
