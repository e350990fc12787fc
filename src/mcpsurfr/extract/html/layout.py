"""A page's blocks and boxes as arrays, and the sums that can be taken over them."""

import re
import string

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.extract.html.drafts import Walked
from mcpsurfr.extract.html.metadata import Metadata

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

# What authors call the parts of a page, in tags, roles, classes and ids.
_ROLES = {
    "main": "<main> main",
    "article": "<article>",
    "sidebar": "<aside> complementary sidebar side rail widget widgets aside",
    "header": "<header> header banner masthead topbar head",
    "footer": "footer foot bottom copyright legal disclaimer",
    "form": "<form> form newsletter subscribe signup login cta contact",
    "list": "<ul> <ol>",
    "table": "<table>",
    "figure": "<figure> <figcaption> caption credit gallery",
    "quote": "<blockquote> quote testimonial testimonials",
    "folded": "<details> <dl> faq faqs accordion tab tabs tabpanel",
    "menu": "nav navbar navigation menu submenu dropdown pagination pager toc toolbar",
    "comments": "comment comments respond disqus review reviews",
    "related": "related recommended recommendations recent popular trending more similar next"
    " prev latest",
    "story": "article entry post story prose markdown rich richtext rte wysiwyg blog",
    "content": "content body text description",
    "thread": "message reply answer thread topic forum question",
    "byline": "author byline bio meta date tags share social signature user",
    "advert": "ad ads advert advertisement promo sponsor sponsored",
    "overlay": "modal popup drawer overlay dialog cart mobile tooltip",
    "product": "product products price collection",
    "card": "card cards item grid teaser tile",
    "carousel": "carousel slider swiper slick slide",
    "filter": "filter filters facet facets sort search",
    "hero": "hero intro title",
    "article_body": "articlebody",
}
_ROLE_BITS = {word: 1 << bit for bit, words in enumerate(_ROLES.values()) for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]{2,20}|[A-Z]{2,20}")
_DIGITS = re.compile(r"\d+")

_CHARACTER_CLASSES = {
    "stop": ".!?。！？؟।",
    "comma": ",;、，；،",
    "digit": string.digits,
    "currency": "$€£¥₹円",
    "separator": "|·•»›→©/",
    "colon": ":：",
    "capital": string.ascii_uppercase,
}
# By code point: how many letters a character is worth, then whether it is in each class.
_CHARACTERS = np.zeros((0x10000, 1 + len(_CHARACTER_CLASSES)), np.uint8)
_CHARACTERS[:, 0] = 1
_CHARACTERS[0x3040:0x3100, 0] = _CHARACTERS[0xAC00:0xD7A4, 0] = 2
_CHARACTERS[0x3400:0xA000, 0] = 3
for _column, _members in enumerate(_CHARACTER_CLASSES.values(), 1):
    _CHARACTERS[[ord(c) for c in _members], _column] = 1
# A block's make-up is measured on this many characters at its end.
_SAMPLE = 240
# A block of this size reads as a paragraph rather than a label.
PARAGRAPH = 80


class Layout:
    """The blocks and boxes of one page, as arrays."""

    def __init__(self, walked: Walked, metadata: Metadata) -> None:
        drafts, boxes = walked.drafts, walked.boxes
        self.walked, self.metadata = walked, metadata
        self.count = len(drafts)
        self.box: Ints = np.array([draft.box for draft in drafts])
        self.parent: Ints = np.array([box.parent for box in boxes])
        self.start: Ints = np.array([box.start for box in boxes])
        self.end: Ints = np.array([box.end for box in boxes])
        self._read_names()
        self._find_styles()
        self._read_text()
        self._choose_ancestors()
        self._read_roles()

    def _read_names(self) -> None:
        """`words[name[box]]` is what a box is called; blocks of one `style` have like ancestors."""
        names: dict[tuple[str | None, ...], int] = {}
        styles: dict[tuple[int, str, str], int] = {}
        self.words: list[set[str]] = [set()]
        looks, name, style = [""], [0], [0]
        for box in self.walked.boxes[1:]:
            attr = box.element.attr
            key = box.tag, attr("class"), attr("id"), attr("role") or attr("itemprop")
            if (number := names.get(key)) is None:
                number = names[key] = len(self.words)
                # The body's classes describe the page, and the id of a heading, or of a
                # document's plain section, repeats the heading's words.
                is_titled = box.tag[-1].isdigit() or (key[1] or box.tag) == "section"
                own = () if box.tag == "body" else key[1:2] if is_titled else key[1:]
                said = " ".join(filter(None, own))[:200]
                self.words.append({f"<{box.tag}>", *map(str.lower, _WORD.findall(said))})
                if key[3] == "articleBody":
                    self.words[-1].add("articlebody")
                looks.append(_DIGITS.sub("", key[1].partition(" ")[0]) if key[1] else "")
            name.append(number)
            # A reply to a reply is like any other post, however deep it stands.
            like = (
                (-1, box.post.role, "") if box.post else (style[box.parent], box.tag, looks[number])
            )
            style.append(styles.setdefault(like, len(styles) + 1))
        self.name: Ints = np.array(name)
        self.style: Ints = np.array(style)

    def _find_styles(self) -> None:
        """For each block: the first block of its style, and the one after the last."""
        style, at = self.style[self.box], np.arange(self.count)
        first, last = np.full(style.max() + 1, self.count), np.zeros(style.max() + 1, np.intp)
        np.minimum.at(first, style, at)
        np.maximum.at(last, style, at)
        self.style_start: Ints = first[style]
        self.style_end: Ints = last[style] + 1

    def _read_text(self) -> None:
        drafts = self.walked.drafts
        samples = [draft.text[-_SAMPLE:] for draft in drafts]
        sampled = np.array([len(sample) for sample in samples])
        ends = sampled.cumsum()
        points = np.frombuffer("".join(samples).encode("utf-32-le"), np.uint32).astype(np.uint16)
        kinds = _CHARACTERS.take(points, axis=0)
        counts = np.add.reduceat(kinds, ends - sampled, dtype=np.uint16).T
        shares = (counts[1:] / counts[0]).astype(np.float32)
        self.share_of: dict[str, Floats] = dict(zip(_CHARACTER_CLASSES, shares, strict=True))
        self.ends_with = dict(zip(_CHARACTER_CLASSES, kinds[ends - 1].T[1:], strict=True))
        chars = np.array([len(draft.text) for draft in drafts])
        self.size: Floats = (chars * (counts[0] / sampled)).astype(np.float32)
        linked = np.array([draft.link_chars for draft in drafts]) / chars
        self.linked: Floats = np.minimum(linked, 1).astype(np.float32)
        self.prose: Floats = self.size * (1 - self.linked) * (self.size > PARAGRAPH)

    def _choose_ancestors(self) -> None:
        """For each block, the boxes that are described along with it: the nearest to hold more
        blocks, and the nearest to hold a good part of the page."""
        blocks = self.end - self.start
        share = self.in_boxes(self.size) / self.size.sum()
        prose = self.in_boxes(self.prose) / (self.prose.sum() + 1)
        several, many, tenth, half = self.nearest(blocks > 1, blocks > 7, share > 0.1, prose > 0.5)
        # The widest box that has less than half of the prose: a sidebar, a section, a post.
        (branch,) = self.nearest(prose[self.parent] > 0.5)
        self.ancestors: dict[str, Ints] = {
            "parent": several,
            "cluster": many,
            "tenth": tenth,
            "half": half,
            "branch": branch,
        }

    def _read_roles(self) -> None:
        bits = np.array(
            [sum({_ROLE_BITS[w] for w in words if w in _ROLE_BITS}) for words in self.words]
        )
        # A name such as "has-sidebar", on a box that holds nearly everything, tells nothing.
        bits = bits[self.name] * (self.in_boxes(self.size) < 0.9 * self.size.sum())
        named = np.flatnonzero(bits)
        which, role = np.nonzero((bits[named, None] >> np.arange(len(_ROLES))) & 1)
        steps = np.zeros((len(_ROLES), self.count + 1), np.float32)
        np.add.at(steps, (role, self.start[named[which]]), np.float32(1))
        np.add.at(steps, (role, self.end[named[which]]), np.float32(-1))
        # For each role and block, how many of the boxes that hold the block have that role.
        self.roles: dict[str, Floats] = dict(zip(_ROLES, steps[:, :-1].cumsum(axis=1), strict=True))

    def in_roles(self, *names: str) -> NDArray[np.bool_]:
        return np.asarray(np.any([self.roles[name] for name in names], axis=0))

    def nearest(self, *conditions: NDArray[np.bool_]) -> Ints:
        """For each condition and block, the innermost box that meets it, or else the root."""
        offsets = np.arange(len(conditions))[:, None] * len(self.parent)
        up = (np.where(conditions, np.arange(len(self.parent)), self.parent) + offsets).ravel()
        while not np.array_equal(further := up[up], up):
            up = further
        found: Ints = up[self.box + offsets] - offsets
        return found

    def in_boxes(self, values: Floats) -> Floats:
        """Sums over each box's blocks."""
        running = running_sums(values)
        return (running.take(self.end, -1) - running.take(self.start, -1)).astype(np.float32)

    def over_ancestors(self, values: Floats) -> Floats:
        """For each block, the sum over the boxes that hold it."""
        size = self.count + 1
        steps = np.bincount(self.start, values, size) - np.bincount(self.end, values, size)
        return steps[:-1].cumsum().astype(np.float32)

    def around(self, values: Floats, reach: int) -> tuple[Floats, Floats]:
        """Sums over the `reach` blocks before each block, and over those after it."""
        running, at = running_sums(values), np.arange(self.count)
        before = running[..., :-1] - running.take(at - reach, -1, mode="clip")
        after = running.take(at + 1 + reach, -1, mode="clip") - running[..., 1:]
        return before.astype(np.float32), after.astype(np.float32)

    def in_style(self, values: Floats) -> Floats:
        style = self.style[self.box]
        return np.bincount(style, values)[style].astype(np.float32)


def running_sums(values: Floats) -> NDArray[np.float64]:
    running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, dtype=np.float64, out=running[..., 1:])
    return running
