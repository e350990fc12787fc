"""A page's blocks as numbers: their text's shape, the markup around them, and their neighbours.

Nothing here knows a word of any page's language, or counts on spaces. The model finds each feature
by its name, so a feature whose meaning changes must get a new name, and the model new training.

No feature tells how far into a long text a block stands, or the model would learn to drop the end
of one. A position is that of all the blocks of one style, and a distance is measured up to `NEAR`.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.extract.html.layout import PARAGRAPH, Floats, Ints, Layout, running_sums

# By name: a value for each block, or one for the whole page.
Features = dict[str, Any]

_PAGE_TYPES = ("article", "posting", "product", "forum", "question", "list", "collection")
_PAGE_ROLES = ("main", "article", "comments", "thread", "product", "card")
_TAGS = {"p": 1, "li": 2, "td": 3, "dd": 3, "dt": 4, "summary": 4, "div": 5}
_KINDS = {"prose": 0, "term": 0, "item": 1, "row": 2, "code": 3, "heading": 4}
_POSTS = {"Comment": 1, "Reply": 2, "Post": 3, "Answer": 4, "Accepted answer": 4, "Question": 5}
_SIDES = ("before", "after")
# In blocks. Higher tells more about a page's edges, and lets more of a text differ from its start.
NEAR = 16


def block_features(page: Layout, name_weights: Floats) -> Features:
    """`name_weights` has, for each of `page.words`, its learned weight nearby and further up."""
    features = _own_features(page)
    features |= _markup_features(page, name_weights)
    level, share_of_title = features["level"], features["share_of_title"]
    like_title = (level == 1) | (share_of_title > 0.5)
    title = int(np.argmax(like_title + (level == 1) * (share_of_title > 0.3) * 1.0))
    heading = features["kind"] == _KINDS["heading"]

    boxes = _box_measures(page, features, heading, like_title)
    features |= _ancestor_features(page, boxes)
    features |= _page_features(page, boxes)
    features |= _neighbour_features(page, heading)
    features |= _position_features(page, title, heading, features["name_weight"])
    features |= _title_features(page, title, boxes, heading & (page.linked > 0.5))
    return features | _style_features(page) | _post_features(page)


def _own_features(page: Layout) -> Features:
    """A block's own text, and how it compares with the page's metadata."""
    drafts, boxes = page.walked.drafts, page.walked.boxes
    title, description = page.metadata.title, page.metadata.description
    texts = [draft.text for draft in drafts]
    copies: dict[str, int] = {}
    holders: dict[str, int] = {}
    copy_numbers = []
    for draft in drafts:
        # Text that is repeated within one box, as a song's chorus is, counts once.
        holder = boxes[draft.box].parent
        copies[draft.text] = copies.get(draft.text, 0) + (holders.get(draft.text) != holder)
        holders[draft.text] = holder
        copy_numbers.append(copies[draft.text])
    lists: Features = {
        "kind": [_KINDS[draft.kind] for draft in drafts],
        "tag": [_TAGS.get(boxes[draft.box].tag, 0) for draft in drafts],
        "level": [draft.level for draft in drafts],
        "images": [draft.images for draft in drafts],
        "controls": [draft.controls for draft in drafts],
        "copy_number": copy_numbers,
        "share_of_title": [len(text) / len(title) if text in title else 0 for text in texts],
        "has_description": [len(description) > 30 and description[:30] in text for text in texts],
        "links_stay_on_page": [draft.link_chars > 0 and not draft.linked for draft in drafts],
        "ends_with.ellipsis": [text.endswith(("…", "...", "…]")) for text in texts],
        "copies": [copies[text] for text in texts],
        "post": [_POSTS[draft.post.role] if draft.post else 0 for draft in drafts],
    }
    return {
        **{name: np.array(values, np.float32) for name, values in lists.items()},
        "size": page.size,
        "linked": page.linked,
        **_prefixed("share_of", page.share_of),
        "ends_with.stop": page.ends_with["stop"],
        "ends_with.colon": page.ends_with["colon"],
    }


def _markup_features(page: Layout, name_weights: Floats) -> Features:
    near, far = name_weights[page.name].T
    weight = page.over_ancestors(far) + near[page.box] + near[page.parent[page.box]]
    total = page.size.sum()
    return {
        "name_weight": weight,
        **_prefixed("in_role", page.roles),
        "own_name_weight": near[page.box],
        "boxes_around": page.over_ancestors(np.ones_like(far)),
        "share_of_page": page.size / total,
        "name_weight_above_mean": weight - (page.size * weight).sum() / total,
        "negative_name_weight": page.over_ancestors(np.minimum(far, 0)),
    }


def _box_measures(
    page: Layout, own: Features, heading: NDArray[np.bool_], like_title: NDArray[np.bool_]
) -> dict[str, Floats]:
    """A value for each box, not for each block."""
    size, blocks = page.in_boxes(page.size), (page.end - page.start).astype(np.float32)
    prose = page.in_boxes(page.prose)

    def by_size(values: NDArray[Any]) -> Floats:
        return page.in_boxes(page.size * values) / size

    return {
        "share_of_page": size / page.size.sum(),
        "share_of_prose": prose / (page.prose.sum() + 1),
        "blocks": blocks,
        "mean_size": size / blocks,
        "linked": by_size(page.linked),
        "prose": prose / size,
        "sentences": by_size(page.ends_with["stop"]),
        "repeated": by_size(own["copies"] > 1),
        "name_weight": by_size(own["name_weight"]),
        "posts": by_size(own["post"] > 0),
        "images": page.in_boxes(own["images"]) / blocks,
        "controls": page.in_boxes(own["controls"]) / blocks,
        "headings": page.in_boxes(heading.astype(np.float32)) / blocks,
        "titles": page.in_boxes(like_title.astype(np.float32)),
        "descriptions": page.in_boxes(own["has_description"]),
        "boxes_alike": np.bincount(page.style)[page.style].astype(np.float32),
    }


def _ancestor_features(page: Layout, boxes: dict[str, Floats]) -> Features:
    features: Features = {}
    size_before, box_size = running_sums(page.size), page.in_boxes(page.size)
    for name, box in page.ancestors.items():
        features |= _of_boxes(name, boxes, box)
        passed = size_before[np.maximum(page.style_start, page.start[box])]
        features[f"{name}.style_position"] = (passed - size_before[page.start[box]]) / box_size[box]
    return features


def _page_features(page: Layout, boxes: dict[str, Floats]) -> Features:
    total = page.size.sum()
    left_out = ("titles", "descriptions", "boxes_alike")
    return {
        **{f"page.{name}": values[0] for name, values in boxes.items() if name not in left_out},
        "page.size": total,
        "page.prose_size": page.prose.sum() + 1,
        **{f"page.in_role.{role}": page.roles[role] @ page.size / total for role in _PAGE_ROLES},
        **{f"page.type.{name}": name in page.metadata.types for name in _PAGE_TYPES},
    }


def _neighbour_features(page: Layout, heading: NDArray[np.bool_]) -> Features:
    features: Features = {}
    values = np.array([page.size, page.size * page.linked, page.prose, heading], np.float32)
    for reach in (1, 3, 10):
        for side, sums in zip(_SIDES, page.around(values, reach), strict=True):
            size, linked, prose, headings = sums
            features[f"{side}_{reach}.size"] = size
            features[f"{side}_{reach}.linked"] = linked / (size + 1)
            features[f"{side}_{reach}.prose"] = prose / (size + 1)
            features[f"{side}_{reach}.headings"] = headings
    return features


def _position_features(
    page: Layout, title: int, heading: NDArray[np.bool_], name_weight: Floats
) -> Features:
    at = np.arange(page.count)
    prose_before, all_prose = running_sums(page.prose), page.prose.sum() + 1
    since_paragraph, until_paragraph = _distances(page.prose > 2 * PARAGRAPH)
    above = _latest(heading)
    levels = np.array([draft.level for draft in page.walked.drafts])
    return {
        "style.prose_before": prose_before[page.style_start] / all_prose,
        "style.prose_after": 1 - prose_before[page.style_end] / all_prose,
        "style.prose_since_title": (prose_before[page.style_start] - prose_before[title])
        / all_prose,
        "style.blocks_since_title": page.style_start - title,
        "style.blocks_until_end": page.count - page.style_end,
        "near.style_end": np.minimum(page.style_end - at, NEAR),
        "near.title": np.clip(at - title, -NEAR, NEAR),
        "near.end": np.minimum(page.count - at, NEAR),
        "near.paragraph_before": since_paragraph,
        "near.paragraph_after": until_paragraph,
        "near.heading": _distances(heading)[0],
        "heading.level": levels[above],
        "heading.size": page.size[above],
        "heading.linked": page.linked[above],
        "heading.name_weight": name_weight[above],
    }


def _title_features(
    page: Layout, title: int, boxes: dict[str, Floats], linked_heading: NDArray[np.bool_]
) -> Features:
    """A page's own text shares a box with its title; other pages' follows a linked heading."""
    has_title = (page.start <= title) & (title < page.end)
    is_article = np.array(["<article>" in words for words in page.words])[page.name]
    with_title, beside_title, article, story = page.nearest(
        has_title, has_title[page.parent], is_article, has_title & (boxes["share_of_prose"] > 0.1)
    )
    extent = {name: boxes[name] for name in ("share_of_page", "share_of_prose", "blocks")}
    sizes = extent | {"mean_size": boxes["mean_size"]}
    text = sizes | {"linked": boxes["linked"], "prose": boxes["prose"]}
    linked_headings = page.in_boxes(linked_heading.astype(np.float32)) / boxes["blocks"]
    return {
        **_of_boxes("with_title", sizes, with_title),
        **_of_boxes("beside_title", text, beside_title),
        "boxes_from_title": page.over_ancestors(has_title.astype(np.float32)) - has_title.sum(),
        "in_story": story == story[title],
        **_of_boxes("story", extent, story[title]),
        "article.has_title": np.where(article > 0, 1 + has_title[article], 0),
        "article.share_of_prose": boxes["share_of_prose"][article],
        "page.articles": is_article.sum(),
        "near.linked_heading": _distances(linked_heading)[0],
        "linked_heading_since_title": _latest(linked_heading) > title,
        **{f"{name}.linked_headings": linked_headings[box] for name, box in page.ancestors.items()},
    }


def _style_features(page: Layout) -> Features:
    """Of all the blocks whose ancestors are like this one's."""
    size, blocks = page.in_style(page.size), page.in_style(np.ones_like(page.size))
    return {
        "style.share_of_page": size / page.size.sum(),
        "style.blocks": blocks,
        "style.mean_size": size / blocks,
        "style.linked": page.in_style(page.size * page.linked) / size,
        "style.share_of_prose": page.in_style(page.prose) / (page.prose.sum() + 1),
    }


def _post_features(page: Layout) -> Features:
    """A post's byline and signature stand at its ends, and are a small part of it."""
    posts = [draft.post for draft in page.walked.drafts]
    in_post = np.array([post is not None for post in posts])
    opens = np.array([True, *(post is not before for before, post in pairwise(posts))])
    number = opens.cumsum() - 1
    return {
        "post.share": in_post * page.size / np.bincount(number, page.size)[number],
        "near.post_start": in_post * (1 + _distances(opens)[0]),
        "near.post_end": in_post * (1 + _distances(np.roll(opens, -1))[1]),
    }


def context_features(page: Layout, chance: Floats) -> Features:
    """The chances that the first round of trees gave to each block's surroundings."""
    at = np.arange(page.count)
    content = page.size * chance  # How much content each block is expected to hold.
    all_content = content.sum() + 1e-3
    values = np.array([page.size, content, np.ones_like(chance), chance], np.float32)
    box_size, box_content, box_blocks, box_chances = page.in_boxes(values)
    share = box_content / all_content
    # The F1 of each box, if the main content had to be one box.
    fit = 2 * box_content / (box_size + all_content)
    best = fit.argmax()
    inside_best = np.minimum(at - page.start[best], page.end[best] - 1 - at)
    features: Features = {
        "chance": chance,
        "page.content_size": all_content,
        "page.content": all_content / page.size.sum(),
        "best_box.fit": fit[best],
        "near.best_box_edge": np.minimum(inside_best, NEAR),
    }

    boxes = {
        "content": box_content / box_size,
        "mean_chance": box_chances / box_blocks,
        "share_of_content": share,
    }
    fifth, part = page.nearest(share > 0.2, share[page.parent] > 0.8)
    for name, box in (page.ancestors | {"content_fifth": fifth, "content_part": part}).items():
        features |= _of_boxes(name, boxes, box)
    for reach in (1, 2, 5, 15):
        for side, sums in zip(_SIDES, page.around(values, reach), strict=True):
            size, near_content, blocks, chances = sums
            features[f"{side}_{reach}.content"] = near_content / (size + 1e-3)
            features[f"{side}_{reach}.mean_chance"] = chances / (blocks + 1e-3)

    content_before = running_sums(content) / all_content
    since_content, until_content = _distances((chance > 0.7) & (page.size > PARAGRAPH))
    heading = _latest(np.array([draft.level > 0 for draft in page.walked.drafts]))
    section_content = np.bincount(heading, content) / (np.bincount(heading, page.size) + 1)
    return features | {
        "style.content_before": content_before[page.style_start],
        "style.content_after": 1 - content_before[page.style_end],
        "near.content_before": since_content,
        "near.content_after": until_content,
        "style.content": page.in_style(content) / page.in_style(page.size),
        "style.share_of_content": page.in_style(content) / all_content,
        "heading.chance": chance[heading],
        "section.content": section_content[heading],
    }


def _prefixed(prefix: str, values: Mapping[str, Floats]) -> Features:
    return {f"{prefix}.{name}": value for name, value in values.items()}


def _of_boxes(prefix: str, measures: Mapping[str, Floats], box: Ints) -> Features:
    """For each block, the measures of the box that `box` names for it."""
    return {f"{prefix}.{name}": values[box] for name, values in measures.items()}


def _latest(marked: NDArray[np.bool_]) -> Ints:
    """For each block, the last marked one up to it, or else the first block."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def _distances(marked: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """How many blocks back the last marked one is, and how many ahead the next, up to `NEAR`."""
    at, far = np.arange(len(marked)), 1_000_000
    back = at - np.maximum.accumulate(np.where(marked, at, -far))
    ahead = np.minimum.accumulate(np.where(marked, at, far)[::-1])[::-1] - at
    return np.minimum(back, NEAR), np.minimum(ahead, NEAR)
