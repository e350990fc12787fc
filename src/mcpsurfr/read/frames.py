"""A page and its frames as one page."""

from collections.abc import Sequence
from dataclasses import replace

from mcpsurfr.extract.bounds import MAX_TITLE
from mcpsurfr.extract.html.clues import Frame
from mcpsurfr.extract.links import MAX_LINKS
from mcpsurfr.page import MAX_BLOCKS, Block, Page
from mcpsurfr.text import one_line


def joined(
    page: Page, title: str, frames: Sequence[Frame], contents: Sequence[Page | None]
) -> Page:
    """Each frame's text follows the page's own, under its address. None is for one not read."""
    blocks, links, gaps = list(page.blocks), list(page.links), list(page.gaps)
    for frame, content in zip(frames, contents, strict=True):
        if frame.url:
            label = "Frame" if content else "Frame, not read"
            blocks.append(Block("prose", f"[{label}: {frame.url}]"))
        if not content:
            continue
        taken = max((group for block in blocks for group in block.groups), default=0) + 1
        for block in content.blocks:
            groups = tuple(taken + group for group in block.groups)
            blocks.append(replace(block, groups=groups, page=0))
        links += content.links
        if content.truncated or content.gaps:
            gaps.append("a frame was read only in part; call read_url on its address")
    titles = (content.title for content in contents if content)
    return replace(
        page,
        title=page.title or one_line(title[:MAX_TITLE]) or next(titles, ""),
        blocks=tuple(blocks[:MAX_BLOCKS]),
        truncated=page.truncated or len(blocks) > MAX_BLOCKS,
        links=tuple(links[:MAX_LINKS]),
        gaps=tuple(dict.fromkeys(gaps)),
    )
