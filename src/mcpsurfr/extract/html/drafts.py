"""A page between being walked and being scored."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from turbohtml import Element

Kind = Literal["heading", "term", "prose", "item", "code", "row"]
Role = Literal["Question", "Answer", "Accepted answer", "Comment", "Reply", "Post"]


class Keep(IntEnum):
    """What becomes of a block."""

    NO = 0  # Surely furniture: menus, banners and the like.
    DOUBTFUL = 1  # Searched, but not shown as part of the page.
    MAIN = 2


@dataclass(frozen=True, slots=True, eq=False)
class Post:
    """What one person says in a thread."""

    role: Role
    author: str  # Empty if the page names no one.
    parent: "Post | None" = None


@dataclass(slots=True)
class Draft:
    """A block that has yet to be scored."""

    kind: Kind
    text: str
    linked: str
    link_chars: int
    box: int
    level: int = 0
    language: str = ""
    header: str = ""
    images: int = 0  # Since the block before.
    controls: int = 0
    depth: int = 0
    groups: tuple[int, ...] = ()
    indent: int = 0
    ids: tuple[str, ...] = ()  # Those inside it, and those of empty targets just before it.
    # For a heading or a term: where its links into the page lead, and whether each is a bare mark.
    local_links: tuple[tuple[str, bool], ...] = ()
    post: Post | None = None


@dataclass(slots=True)
class Box:
    """A block-level element. Its blocks are `drafts[start:end]`."""

    element: Element
    tag: str
    parent: int
    start: int
    end: int = 0
    post: Post | None = None


@dataclass(slots=True)
class Walked:
    """What a walk over a page found."""

    drafts: list[Draft] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # Parents come first.
    truncated: bool = False
