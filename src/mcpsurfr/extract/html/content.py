"""Which blocks are a page's main content: the model's scores, and rules that keep things whole."""

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.extract.html.drafts import Keep, Walked
from mcpsurfr.extract.html.layout import Floats, Layout
from mcpsurfr.extract.html.metadata import Metadata
from mcpsurfr.extract.html.model import shipped
from mcpsurfr.extract.html.tags import PICTURE

Mask = NDArray[np.bool_]

# Under this chance no rule keeps a block, and a link is dropped unsearched: higher risks answers.
SURELY_FURNITURE = 0.03
# Added to the cut, since the rules that follow it only ever add blocks.
STRICTNESS = 0.04
# On a page with less text, keeping too much costs a few tokens and dropping may cost the answer.
SHORT_PAGE = 1_000
# A page of more blocks is a book or a table, nearly all content, and scoring takes 3 kB a block.
MAX_SCORED = 10_000

# A box that is content but for this much text is kept whole, for a price or a last step. More
# keeps bylines and requests to subscribe too.
LEFT_OVER = 100
# A picture this many blocks from the content belongs to it: 2 reaches past a caption.
PICTURE_REACH = 2
# Content of this size is a document. Lower keeps more of the offers and asides inside articles.
LONG_DOCUMENT = 20_000
# The shares of the content that a document's box must hold, and of that box that must be content.
NEARLY_ALL, MOSTLY = 0.97, 0.5

_INSERTS = ("comments", "related", "advert", "byline", "card", "carousel", "figure")
_MARGINS = ("sidebar", "header", "footer", "form", "menu", "overlay")


def choose_content(walked: Walked, metadata: Metadata) -> list[Keep]:
    page = Layout(walked, metadata)
    if page.count > MAX_SCORED:
        return apply_rules(page, (~page.in_roles(*_MARGINS) | (page.prose > 0)).astype(np.float32))
    return apply_rules(page, shipped().chance(page))


def apply_rules(page: Layout, chance: Floats) -> list[Keep]:
    """What to keep, given each block's chance of being main content."""
    drafts = page.walked.drafts
    kind = np.array([draft.kind for draft in drafts])
    words, margin = page.linked < 0.5, page.in_roles(*_MARGINS)
    main: Mask = chance >= _threshold(page.size, chance)

    if page.size @ words < SHORT_PAGE:
        main |= words & ~margin
        if page.size.sum() < SHORT_PAGE and (main & words).any():
            main &= words | ~margin
    # Replies to a question look alike, and the last is as much content as the first.
    sure = page.in_style(page.prose * main) > 0.5 * page.in_style(page.prose)
    main |= sure & words & (chance > SURELY_FURNITURE)

    # What stands in the same box as the content on both sides of it belongs to that content.
    back, ahead = _neighbours(main)
    holder = page.ancestors["parent"]
    between = (holder[back] == holder[ahead]) & main[back] & main[ahead]
    main |= between & (holder == holder[back]) & words & (chance > SURELY_FURNITURE)
    # So do the title, price and closing line in a box that has little else but content.
    kept, left = page.in_boxes(np.array([page.size * main, page.size * ~main]))
    filled = (left < LEFT_OVER) & (kept > 5 * left) & (page.end - page.start > 1)
    main |= filled[page.nearest(filled)[0]] & words & ~margin
    main |= _long_document(page, main) & words & ~margin
    main |= (kind == "code") & ((chance > SURELY_FURNITURE) | (main[back] & main[ahead]))

    # A table or a list is kept whole.
    joined = ((kind == "row") | (kind == "item"))[1:] & (kind[1:] == kind[:-1])
    joined &= holder[1:] == holder[:-1]
    run = np.concatenate([[0], np.cumsum(~joined)])
    main |= (np.bincount(run, page.size * main) > 0.4 * np.bincount(run, page.size))[run]

    # The labelled pages give no picture its description, so the text around one decides.
    picture = np.array([box.tag == PICTURE for box in page.walked.boxes])[page.box]
    near_text = np.add(*page.around((main & ~picture).astype(np.float32), PICTURE_REACH)) > 0
    main = np.where(picture, near_text & ~page.in_roles("sidebar", "footer", "advert"), main)

    heading = kind == "heading"
    for _ in range(2):
        main[:-1] |= heading[:-1] & main[1:] & words[:-1]

    body = np.flatnonzero(main & ~(heading & words))
    if len(body) and not main[-1]:
        # Headings after the last of the content head something that was left out.
        main[body[-1] + 1 :] = False

    unlikely = (np.bincount(run, chance) < SURELY_FURNITURE * np.bincount(run))[run]
    menu = ~main & (page.linked > 0.7) & (unlikely | (margin & (page.size < 40)))
    choices = list(Keep)
    return [
        choices[n] for n in np.select([main, menu], [Keep.MAIN, Keep.NO], Keep.DOUBTFUL).tolist()
    ]


def _long_document(page: Layout, main: Mask) -> Mask:
    """The blocks of the smallest box that holds the content, if that is long and has little else.

    A manual repeats itself and has long lists and tables, which the model may take for furniture.
    """
    size, kept = page.in_boxes(np.array([page.size, page.size * main]))
    box = np.flatnonzero(kept >= NEARLY_ALL * kept[0])[-1]
    inside = np.zeros(page.count, np.bool_)
    is_document = kept[box] > LONG_DOCUMENT and kept[box] > MOSTLY * size[box]
    if not is_document or page.walked.boxes[box].tag in ("html", "body"):
        return inside
    inside[page.start[box] : page.end[box]] = True
    # A role that it has only in places marks what was set into it.
    for role in _INSERTS:
        inside &= page.roles[role] <= page.roles[role][page.start[box] : page.end[box]].min()
    inside &= np.array([draft.post is None for draft in page.walked.drafts])
    return inside


def _threshold(size: Floats, chance: Floats) -> float:
    """The cut with the best expected F1. It is never above the best block's chance, so a page
    always has some content."""
    order = np.argsort(-chance)
    right = np.cumsum((size * chance)[order])
    best = (right / (np.cumsum(size[order]) + right[-1])).max()
    return float(min(best + STRICTNESS, chance.max()))


def _neighbours(main: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The nearest main block on each side, or the page's end."""
    at = np.arange(len(main))
    back = np.maximum.accumulate(np.where(main, at, 0))
    return back, np.minimum.accumulate(np.where(main, at, at[-1])[::-1])[::-1]
