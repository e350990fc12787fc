"""A walked page's drafts as its finished blocks."""

import re

from mcpsurfr.extract.html.anchors import anchors
from mcpsurfr.extract.html.drafts import Box, Keep, Walked
from mcpsurfr.extract.html.threads import labelled, settle_bylines
from mcpsurfr.page import Block

_ASIDE_TAGS = ("aside", "blockquote", "figure")
_ASIDE_CLASS = re.compile(
    r"(?<![a-z])(?:note|tip|hint|warning|caution|important|danger|attention|admonition|callout"
    r"|alert|notice|notecard|example|seealso)(?![a-z])",
    re.IGNORECASE,
)


def finished_blocks(walked: Walked, keep: list[Keep]) -> tuple[Block, ...]:
    settle_bylines(walked, keep)
    _keep_names_with_their_text(walked, keep)
    _confine_titles_of_asides(walked)
    kept = [number for number, choice in enumerate(keep) if choice]
    anchors_of = anchors(walked, kept)
    blocks = []
    for number in kept:
        draft = walked.drafts[number]
        block = Block(
            kind=draft.kind,
            text=draft.text,
            linked=draft.linked,
            main=keep[number] == Keep.MAIN,
            level=draft.level,
            language=draft.language,
            header=draft.header,
            anchors=anchors_of.get(number, ()),
            depth=draft.depth,
            groups=draft.groups,
            link_chars=draft.link_chars,
            indent=draft.indent,
        )
        blocks.append(block)
    posts = [walked.drafts[number].post for number in kept]
    return tuple(labelled(blocks, posts) if any(posts) else blocks)


def _keep_names_with_their_text(walked: Walked, keep: list[Keep]) -> None:
    """Without its heading, term or number, text would stand under the name before it."""
    drafts = walked.drafts
    # Going backwards: the nearest later block that is kept at least so well, and the nearest
    # that would end a section of each level.
    next_kept = {Keep.DOUBTFUL: len(drafts), Keep.MAIN: len(drafts)}
    next_heading = [len(drafts)] * 7
    term_ends: dict[int, int] = {}
    first_main = keep.index(Keep.MAIN) if Keep.MAIN in keep else 0
    for number in reversed(range(len(drafts))):
        draft = drafts[number]
        end = number
        if draft.level:
            end = min(next_heading[draft.level], _holder(walked, number).end)
            next_heading[draft.level :] = [number] * (7 - draft.level)
        elif draft.kind == "term":
            end = term_ends[number] = _description_end(walked, number, term_ends)
        elif draft.kind == "item" and " " not in draft.text.lstrip():
            end = number + 2
        # Above all the content, this is the site's name or the title, which the page has anyway.
        most = Keep.DOUBTFUL if draft.level == 1 and number < first_main else Keep.MAIN
        for choice, position in next_kept.items():
            if position < end and keep[number] < choice <= most:
                keep[number] = choice
            if keep[number] >= choice:
                next_kept[choice] = number


def _holder(walked: Walked, number: int) -> Box:
    """The innermost box that goes on after this block. A sidebar's heading names no more."""
    index = walked.drafts[number].box
    while index and walked.boxes[index].end <= number + 1:
        if walked.boxes[index].start < number and walked.boxes[index].tag not in (
            "header",
            "hgroup",
        ):
            break
        index = walked.boxes[index].parent
    return walked.boxes[index]


def _description_end(walked: Walked, term: int, later_ends: dict[int, int]) -> int:
    drafts = walked.drafts
    depth, end = drafts[term].depth, term + 1
    if end in later_ends and (drafts[end].depth, drafts[end].groups) == (
        depth,
        drafts[term].groups,
    ):
        return later_ends[end]  # Terms in a row share a description.
    while end < len(drafts) and drafts[end].depth > depth:
        end = later_ends.get(end, end + 1)
    return end


def _confine_titles_of_asides(walked: Walked) -> None:
    """The heading of a note or a warning becomes a term, so that it ends where its box does."""
    drafts = walked.drafts
    for box in reversed(walked.boxes[1:]):
        title = drafts[box.start]
        if title.level < 2 or box.end - box.start < 2 or not _is_aside(box):
            continue
        inside = range(box.start + 1, box.end)
        if not any(drafts[number].level for number in inside):
            title.kind, title.level = "term", 0
            for number in inside:
                drafts[number].depth += 1


def _is_aside(box: Box) -> bool:
    if box.tag in _ASIDE_TAGS or box.element.attr("role") in ("note", "alert"):
        return True
    return box.tag == "div" and bool(_ASIDE_CLASS.search(box.element.attr("class") or ""))
