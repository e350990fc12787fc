"""Collects the blocks and boxes of a page as a walk comes to them."""

from collections.abc import Callable

from turbohtml import Element

from mcpsurfr.extract.bounds import MAX_HEADING
from mcpsurfr.extract.html import tags
from mcpsurfr.extract.html.anchors import MAX_ANCHORS
from mcpsurfr.extract.html.drafts import Box, Draft, Kind
from mcpsurfr.extract.html.inline_run import InlineRun, Leave
from mcpsurfr.extract.html.measure import has_one_sibling, longer_than
from mcpsurfr.extract.html.nesting import MAX_INDENT, Nesting, Numbering
from mcpsurfr.extract.links import Resolver
from mcpsurfr.extract.markdown import escape_lines


class Builder:
    def __init__(self, root: Element, resolver: Resolver) -> None:
        self.drafts: list[Draft] = []
        self.boxes = [Box(root, root.tag, 0, 0)]
        self.box = 0
        self.run = InlineRun(resolver)
        self.parts = self.run.parts
        self.images = self.controls = 0
        self.nesting = Nesting(Numbering())
        self.group_count = 0
        self.last_terms: dict[int, int] = {}  # By depth, the number of the latest term.
        self.marker = ""  # Of an item that has no block yet.
        self.indent = ""
        self.ids: list[str] = []  # For the next block.
        self.ids_before_text = 0  # How many of them some text has followed.
        self.local_links: list[tuple[str, bool]] = []

    def flush(self) -> None:
        """Makes a block of the inline content so far."""
        nesting = self.nesting
        is_name = nesting.level or nesting.in_term
        text, linked, link_chars = self.run.take(" " if is_name else "\n")
        if not text:
            return
        kind: Kind = "term" if nesting.in_term else "prose"
        first = rest = "> " if nesting.quoted and not is_name else ""
        if nesting.level:
            kind, first = "heading", self.marker if self.marker[:1].isdigit() else ""
        else:
            text, linked = escape_lines(text), linked and escape_lines(linked)
            if self.marker:
                kind, first = "item", self.indent + self.marker
                rest = " " * len(first)
                self.indent = rest[:MAX_INDENT]
        self.marker = ""
        if first:
            text = first + text.replace("\n", "\n" + rest)
            linked = linked and first + linked.replace("\n", "\n" + rest)
        self.add(Draft(kind, text, linked, link_chars, self.box, nesting.level))

    def flush_marker(self) -> None:
        """For an item that starts with something other than text."""
        if self.marker:
            text, self.marker = self.indent + self.marker, ""
            self.add(Draft("item", text.rstrip(), "", 0, self.box))
            self.indent = " " * min(len(text), MAX_INDENT)

    def add(self, draft: Draft) -> None:
        draft.images, draft.controls = self.images, self.controls
        self.images = self.controls = 0
        draft.depth, draft.groups = self.nesting.depth, self.nesting.groups
        if draft.kind != "item":
            draft.indent = len(self.indent)
        if draft.kind == "term":
            self.last_terms[draft.depth] = len(self.drafts)
        if self.ids:
            draft.ids = tuple(self.ids)
            self.ids.clear()
            self.ids_before_text = 0
        if self.local_links:
            draft.local_links = tuple(self.local_links)
            self.local_links.clear()
        self.drafts.append(draft)

    def open_box(self, element: Element, tag: str) -> None:
        if self.parts:
            # Empty targets between some text and this box lead to the box.
            targets = self.ids[self.ids_before_text :]
            del self.ids[self.ids_before_text :]
            self.flush()
            self.ids += targets[-MAX_ANCHORS:]
        self.boxes.append(Box(element, tag, self.box, len(self.drafts)))
        self.box = len(self.boxes) - 1

    def close_box(self) -> None:
        if self.parts:
            self.flush()
        box = self.boxes[self.box]
        box.end = len(self.drafts)
        if box.start == box.end:
            del self.boxes[self.box :]
            if (name := box.element.attr("id")) and not len(box.element):
                self.ids.append(name)
        self.box = box.parent

    def enter_nesting(self, element: Element, tag: str) -> Callable[[], None]:
        """For the box that has just been opened. What it returns also closes the box."""
        outer = self.nesting
        self.nesting = self.nested(element, tag)

        def leave() -> None:
            self.close_box()
            self.nesting = outer
            if tag == "summary" and self.has_term() and self.boxes[self.box].tag == "details":
                # The rest of <details> is its description.
                outer.depth += 1
                outer.definitions_start = None

        return leave

    def nested(self, element: Element, tag: str) -> Nesting:
        inner = self.nesting.copy()
        if tag in tags.HEADINGS:
            # A heading that was never closed holds the rest of the page.
            inner.level = 0 if longer_than(element, MAX_HEADING) else tags.HEADINGS[tag]
        elif tag == "blockquote":
            inner.quoted = True
        elif tag in ("dt", "summary"):
            inner.in_term = inner.definitions_start is not None
        else:
            inner.in_term = False
        if tag == "dd" and self.has_term():
            inner.depth += 1
        if tag in ("dl", "details"):
            inner.definitions_start = len(self.drafts)
        if tag in ("ul", "ol"):
            inner.numbering = Numbering.of(element)
        if tag in tags.LISTS or tag == "table":
            self.group_count += 1
            inner.join_group(self.group_count)
        return inner

    def has_term(self) -> bool:
        """Whether the innermost <dl> or <details> has had a term. Pages also use them to indent."""
        start = self.nesting.definitions_start
        return start is not None and self.last_terms.get(self.nesting.depth, -1) >= start

    def enter_item(self, element: Element) -> Leave:
        indent = self.indent
        self.marker = self.nesting.numbering.marker(element)

        def leave() -> None:
            self.close_box()
            self.marker, self.indent = "", indent

        return leave

    def stands_beside_heading(self, link: Element) -> bool:
        """As a permalink does that shares a wrapper with its heading, and with nothing else."""
        box = self.boxes[self.box]
        if box.start != len(self.drafts) - 1 or not self.drafts[-1].level:
            return False
        return link.parent == box.element and has_one_sibling(link)

    def give_heading_permalink(self, fragment: str) -> None:
        heading = self.drafts[-1]
        heading.ids += tuple(self.ids)
        heading.local_links += ((fragment, True),)
        self.ids.clear()
