"""A page's blocks as numbers: their text's shape, the markup around them, and their neighbours.

Nothing here knows a word of any page's language, or counts on spaces.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.extract.html.layout import PARAGRAPH, Floats, Ints, Layout, running_sums

_PAGE_TYPES = ("article", "posting", "product", "forum", "question", "list", "collection")
_TAGS = {"p": 1, "li": 2, "td": 3, "dd": 3, "dt": 4, "summary": 4, "div": 5}
_KINDS = {"prose": 0, "term": 0, "item": 1, "row": 2, "code": 3, "heading": 4}


def _table(rows: Sequence[object], count: int) -> Floats:
    """One row for each feature, one column for each block."""
    arrays = [np.asarray(row) for row in rows]
    heights = [len(array) if array.ndim == 2 else 1 for array in arrays]
    table, top = np.empty((sum(heights), count), np.float32), 0
    for array, height in zip(arrays, heights, strict=True):
        table[top : top + height] = array
        top += height
    return table


def _distance(marked: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """How many blocks back the last marked one is, and how many ahead the next."""
    at, far = np.arange(len(marked)), 1_000_000
    back = at - np.maximum.accumulate(np.where(marked, at, -far))
    ahead = np.minimum.accumulate(np.where(marked, at, far)[::-1])[::-1] - at
    return back, ahead


def _own(page: Layout) -> Floats:
    """What each block says of itself, and how it compares with the page's metadata."""
    boxes, title, description = page.walked.boxes, page.metadata.title, page.metadata.description
    seen: dict[str, int] = {}
    holders: dict[str, int] = {}
    rows = []
    for draft in page.walked.drafts:
        text = draft.text
        # A refrain within one box is not a second copy for small screens, nor a label on each card.
        holder = boxes[draft.box].parent
        seen[text] = copy = seen.get(text, 0) + (holders.get(text) != holder)
        holders[text] = holder
        rows.append(
            (
                _KINDS[draft.kind],
                _TAGS.get(boxes[draft.box].tag, 0),
                draft.level,
                draft.images,
                draft.controls,
                copy,
                len(text) / len(title) if text in title else 0,
                len(description) > 30 and description[:30] in text,
                draft.link_chars > 0 and not draft.linked,
                text.endswith(("…", "...", "…]")),
            )
        )
    copies = [seen[draft.text] for draft in page.walked.drafts]
    return _table([np.array(rows, np.float32).T, copies], page.count)


def block_features(page: Layout, name_weights: Floats) -> Floats:
    """`name_weights` has, for each of `page.words`, its learned weight nearby and further up."""
    size, linked, prose, own = page.size, page.linked, page.prose, _own(page)
    kind, _, level, images, controls, _, titled, described, *_, copies = own
    total, all_prose = size.sum(), prose.sum() + 1
    near, far = name_weights[page.name].T
    named = page.over_ancestors(far) + near[page.box] + near[page.parent[page.box]]
    in_role = page.roles

    heading = kind == _KINDS["heading"]
    top = (level == 1) | (titled > 0.5)
    first = int(np.argmax(top + (level == 1) * (titled > 0.3) * 1.0))
    by_size = [size * linked, prose, size * page.last[1], size * (copies > 1), size * named]
    sums = _table([size, 1, *by_size, images, controls, heading, top, described], page.count)
    rows: list[object] = [own, size, linked, page.shares, page.last[[1, 6]], named, in_role]
    rows += [near[page.box], page.over_ancestors(np.ones_like(far)), size / total]
    rows += [named - sums[6].sum() / total, page.over_ancestors(np.minimum(far, 0))]

    boxed = page.in_boxes(sums)
    shape = [boxed[0] / total, boxed[3] / all_prose, boxed[1], boxed[0] / boxed[1]]
    shape += [boxed[2:7] / boxed[0], boxed[7:10] / boxed[1], boxed[10:]]
    alike = np.bincount(page.style)[page.style]
    by_box = _table([*shape, alike], len(far))
    through = running_sums(size)
    for group in page.groups:
        inside = (through[:-1] - through[page.start[group]]) / boxed[0, group]
        rows += [by_box[:, group], inside]
    rows += [
        by_box[:12, :1],
        total,
        all_prose,
        in_role[[0, 1, 12, 16, 20, 21]] @ size[:, None] / total,
    ]
    rows += [np.array([[name in page.metadata.types] for name in _PAGE_TYPES])]

    for reach in (1, 3, 10):
        for side in page.around(sums[[0, 2, 3, 9]], reach):
            rows += [side[0], side[1:3] / (side[0] + 1), side[3]]
    passed = running_sums(prose)[:-1]
    rows += [
        passed / all_prose,
        (passed - passed[first]) / all_prose,
        np.arange(page.count) - first,
    ]
    rows += [page.count - np.arange(page.count), *_distance(prose > 2 * PARAGRAPH)]
    back, _ = _distance(heading)
    under = np.maximum(np.arange(page.count) - back, 0)
    rows += [back, level[under], size[under], linked[under], named[under]]

    rows += _by_title(page, first, by_box, heading & (linked > 0.5))
    style_size, style_count = page.in_style(size), page.in_style(sums[1])
    rows += [style_size / total, style_count, style_size / style_count]
    rows += [page.in_style(sums[2]) / style_size, page.in_style(prose) / all_prose]
    return _table(rows, page.count)


def _by_title(page: Layout, title: int, by_box: Floats, teaser: NDArray[np.bool_]) -> list[object]:
    """A page's own text shares a box with its title; other pages' follows a linked heading."""
    titled = (page.start <= title) & (title < page.end)
    is_article = np.array(["<article>" in words for words in page.words])[page.name]
    shared, apart, article, story = page.nearest(
        titled, titled[page.parent], is_article, titled & (by_box[1] > 0.1)
    )
    own = story[title]
    teasers = page.in_boxes(teaser.astype(np.float32))
    return [
        by_box[:4, shared],
        by_box[:6, apart],
        page.over_ancestors(titled.astype(np.float32)) - titled.sum(),
        story == own,
        by_box[:3, own, None],
        np.where(article > 0, 1 + titled[article], 0),
        by_box[1, article],
        is_article.sum(),
        _distance(teaser)[0],
        teasers[page.groups] / (page.end - page.start)[page.groups],
    ]


def context_features(page: Layout, chance: Floats) -> Floats:
    """What a first scoring made of each block's surroundings."""
    sums = _table([page.size, page.size * chance, 1, chance], page.count)
    expected = sums[1].sum() + 1e-3
    boxed = page.in_boxes(sums)
    share = boxed[1] / expected
    by_box = np.array([boxed[1] / boxed[0], boxed[3] / boxed[2], share])
    # The box that would make the best main content if it had to be one box.
    fit = 2 * boxed[1] / (boxed[0] + expected)
    best, at = fit.argmax(), np.arange(page.count)
    rows: list[object] = [chance, expected, expected / sums[0].sum(), fit[best]]
    rows += [np.minimum(at - page.start[best], page.end[best] - 1 - at)]
    for group in (*page.groups, *page.nearest(share > 0.2, share[page.parent] > 0.8)):
        rows.append(by_box[:, group])
    for reach in (1, 2, 5, 15):
        for side in page.around(sums, reach):
            rows.append(side[[1, 3]] / (side[[0, 2]] + 1e-3))
    passed = running_sums(sums[1]) / expected
    rows += [passed[:-1], 1 - passed[1:], *_distance((chance > 0.7) & (page.size > PARAGRAPH))]
    rows += [page.in_style(sums[1]) / page.in_style(sums[0]), page.in_style(sums[1]) / expected]
    back, _ = _distance(np.array([draft.level > 0 for draft in page.walked.drafts]))
    section = np.maximum(at - back, 0)
    rows += [
        chance[section],
        (np.bincount(section, sums[1]) / (np.bincount(section, sums[0]) + 1))[section],
    ]
    return _table(rows, page.count)
