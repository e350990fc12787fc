"""Makes each post of a thread a section, named for who says it and to whom."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from turbohtml import Element

from mcpsurfr.extract.html.drafts import Draft, Keep, Post, Walked
from mcpsurfr.extract.html.layout import PARAGRAPH
from mcpsurfr.extract.html.stated_posts import StatedPost, without_tags
from mcpsurfr.extract.markdown import escape_links
from mcpsurfr.page import Block

# A stated post is found in the page by this many of its first letters. Fewer confuses posts that
# start alike, and more misses those whose first paragraph is short.
OPENING_LETTERS = 24

_NOT_LETTERS = re.compile(r"[\W_]+")


def place_posts(walked: Walked, posts: dict[Element, Post]) -> None:
    """A post has the blocks of its box up to the first post inside it, less the page's title."""
    if not posts:
        return
    boxes = [box for box in walked.boxes if box.element in posts]
    for box, following in zip(boxes, [*boxes[1:], None], strict=False):
        box.post = posts[box.element]
        end = min(box.end, following.start) if following else box.end
        own = walked.drafts[box.start : end]
        if box is boxes[0]:
            own = own[next((n + 1 for n, draft in enumerate(own) if draft.level == 1), 0) :]
        if end < box.end:
            # The heading over its answers, and what stands between that and them.
            own = own[: _last_heading(own, walked)]
        for draft in own:
            draft.post = box.post


def _last_heading(drafts: list[Draft], walked: Walked) -> int:
    """The position of a heading near the end that has no paragraph after it, if there is one."""
    for number in reversed(range(1, len(drafts))):
        if drafts[number].level:
            return number
        if (
            walked.boxes[drafts[number].box].tag in ("p", "pre")
            or len(drafts[number].text) > PARAGRAPH
        ):
            break
    return len(drafts)


def place_stated_posts(walked: Walked, stated: list[StatedPost]) -> None:
    """Finds them by their text, on a page whose markup tells no posts."""
    drafts = walked.drafts
    # A site's own questions and answers name no one.
    is_thread = len(stated) > 1 and any(each.post.author for each in stated)
    if not is_thread or any(draft.post for draft in drafts):
        return
    texts = [_letters(draft.text) for draft in drafts]
    starts: dict[str, list[int]] = {}
    for number in reversed(range(len(drafts))):
        if texts[number] and drafts[number].level != 1:
            starts.setdefault(texts[number][:OPENING_LETTERS], []).append(number)
    for post, text in stated:
        whole = _letters(without_tags(text))
        # Its first block may be shorter than an opening.
        openings = (whole[:size] for size in range(OPENING_LETTERS, 0, -1))
        for opening in openings:
            free = starts.get(opening, [])
            while free and drafts[free[-1]].post:
                free.pop()
            if free and _claim(drafts, texts, free[-1], post, whole):
                break


def _claim(drafts: list[Draft], texts: list[str], start: int, post: Post, whole: str) -> bool:
    """Gives the post the blocks from `start` on that spell out its text, if enough of them do."""
    end, at = start, 0
    while end < len(drafts) and at < len(whole) and not drafts[end].post:
        if not whole.startswith(texts[end][: min(OPENING_LETTERS, len(whole) - at)], at):
            break
        at += len(texts[end])
        end += 1
        if at < OPENING_LETTERS < end - start:
            return False  # Blocks with no letters, which every other post would pass over again.
    if at < min(len(whole), OPENING_LETTERS):
        return False
    for draft in drafts[start:end]:
        draft.post = post
    return True


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def settle_bylines(walked: Walked, keep: list[Keep]) -> None:
    """A post's label replaces the line with its author's name, and the headings around that."""
    for number, draft in enumerate(walked.drafts):
        if not draft.post:
            continue
        if draft.text.removeprefix("- ") == draft.post.author:
            keep[number] = Keep.NO
        is_name = draft.kind in ("heading", "term")
        is_subject = draft.text.lower().startswith("re:")
        if is_name and (
            keep[number] == Keep.NO or (draft.level and (keep[number] < Keep.MAIN or is_subject))
        ):
            draft.kind, draft.level = "prose", 0


def labelled(blocks: list[Block], posts: list[Post | None]) -> Iterator[Block]:
    """With a term over each post. A reply is not set under its parent: its label names that."""
    for post, run in groupby(zip(blocks, posts, strict=True), lambda pair: pair[1]):
        own = [block for block, _ in run]
        if not post:
            yield from own
            continue
        depth = min(block.depth for block in own)
        main = any(block.main for block in own)
        yield Block("term", _label(post), main=main, anchors=own[0].anchors, depth=depth)
        yield replace(own[0], depth=own[0].depth + 1, anchors=())
        yield from (replace(block, depth=block.depth + 1) for block in own[1:])


def _label(post: Post) -> str:
    role, parent = post.role, post.parent
    by = f" by {post.author}" if post.author else ""
    if not parent or role in ("Question", "Answer", "Accepted answer"):
        label = f"{role}{by}"
    elif parent.role in ("Question", "Answer", "Accepted answer"):
        whose = f" by {parent.author}" if parent.author else ""
        label = f"{role}{by} {'on' if role == 'Comment' else 'to'} the {parent.role.lower()}{whose}"
    else:
        label = f"Reply{by} to {parent.author}" if parent.author else f"Reply{by}"
    return escape_links(label)
