"""One pass over a tidied page, giving its blocks and the boxes that hold them."""

from collections.abc import Iterator

from turbohtml import Element, Node, Text

from mcpsurfr.extract.bounds import MAX_HEADING
from mcpsurfr.extract.html import inline, tables, tags
from mcpsurfr.extract.html.anchors import MAX_ANCHORS, ids_within
from mcpsurfr.extract.html.code import code_language, code_text
from mcpsurfr.extract.html.drafts import Box, Draft, Kind, Walked
from mcpsurfr.extract.html.inline import BREAK, SEAM
from mcpsurfr.extract.html.inline_run import InlineRun, Leave, nothing
from mcpsurfr.extract.html.measure import holds_only, longer_than
from mcpsurfr.extract.html.nesting import MAX_INDENT, Nesting, Numbering
from mcpsurfr.extract.links import Resolver
from mcpsurfr.extract.markdown import escape_lines
from mcpsurfr.page import MAX_BLOCKS
from mcpsurfr.text import visible


def walk(root: Element, resolver: Resolver) -> Walked:
    return _Walker(root, resolver).walk()


class _Walker:
    def __init__(self, root: Element, resolver: Resolver) -> None:
        self.root = root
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
        self.grid: tables.Grid | None = None
        self.cells: list[tables.Cell] = []
        self.in_cell = False
        self.held: list[Draft] = []  # Code from a cell, which follows its row.
        self.span_budget = tables.SPAN_BUDGET

    def walk(self) -> Walked:
        parts, drafts, ids = self.parts, self.drafts, self.ids
        stack: list[tuple[Iterator[Node], Leave]] = [(iter(self.root), self.flush)]
        closed = False  # An inline element has just ended.
        while stack and len(drafts) < MAX_BLOCKS:
            for node in stack[-1][0]:
                if type(node) is Text:
                    data = node.data
                    if not data.isspace():
                        clean = data.isprintable() or data.strip(" \t\n").isprintable()
                        parts.append(data if clean else visible(data))
                        self.ids_before_text = len(ids)
                    elif parts:
                        parts.append("\n" if "\n" in data else " ")
                    closed = False
                elif type(node) is Element:
                    tag, leave = node.tag, None
                    if tag in tags.BOXES:
                        leave = self.enter_box(node, tag)
                    else:
                        if name := node.attr("id"):
                            ids.append(name)
                        if closed and parts and self.boxes[self.box].tag not in tags.RUNNING_TEXT:
                            parts.append(SEAM)
                        if tag in tags.SPECIAL_INLINE:
                            leave = self.enter_inline(node, tag)
                            if leave is None:
                                closed = False
                                continue
                        elif "-" in tag and node.select_one("div, p"):
                            leave = self.enter_box(node, tag)
                    closed = False
                    stack.append((iter(node), leave))
                    break
            else:
                closed = True
                if leave := stack.pop()[1]:
                    leave()
        truncated = bool(stack)
        for _, leave in reversed(stack):
            if leave:
                leave()
        self.boxes[0].end = len(drafts)
        return Walked(drafts, self.boxes, truncated)

    def flush(self) -> None:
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

    def enter_box(self, element: Element, tag: str) -> Leave:
        if self.in_cell or (self.grid and tag in ("td", "th")):
            if name := element.attr("id"):
                self.ids.append(name)
            if not self.in_cell:
                return self.enter_cell(element)
            self.parts.append(BREAK if tag in ("li", "tr") else " ")
            return self.run.space
        is_data = tag == "table" and not self.grid and tables.holds_data(element)
        if self.marker and (is_data or (tag in ("ul", "ol") and self.marker[0].isdigit())):
            self.flush()
            self.flush_marker()
        self.open_box(element, tag)
        if tag == "li":
            return self.enter_item(element)
        if self.grid and tag == "tr":
            return self.leave_row
        if self.grid and tag in ("tbody", "tfoot"):
            self.grid.above.clear()
        if tag not in tags.NESTING or (tag == "table" and not is_data):
            return self.close_box

        outer = self.nesting
        self.nesting = self.nested(element, tag)
        if is_data:
            self.grid = tables.Grid(self.span_budget)

        def leave() -> None:
            if is_data:
                self.finish_table()
            self.close_box()
            self.nesting = outer
            if tag == "summary" and self.has_term():
                # The rest of <details> is its description.
                outer.depth += 1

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

    def enter_cell(self, element: Element) -> Leave:
        self.in_cell = True

        def leave() -> None:
            self.in_cell = False
            text, linked, link_chars = self.run.take("\n")
            text, linked = text.replace("\n", "; "), linked.replace("\n", "; ")
            spans = tables.span(element, "colspan"), tables.span(element, "rowspan", MAX_BLOCKS)
            self.cells.append(tables.Cell(text, linked, link_chars, element.tag == "th", *spans))

        return leave

    def leave_row(self) -> None:
        assert self.grid
        in_head = self.boxes[self.boxes[self.box].parent].tag == "thead"
        if row := self.grid.add(self.cells, in_head):
            self.add(tables.row_draft(row, self.box, is_title=not self.grid.started))
        for draft in self.held:
            self.add(draft)
        self.cells, self.held = [], []
        self.close_box()

    def finish_table(self) -> None:
        assert self.grid
        header = self.grid.header()
        for draft in self.drafts[self.boxes[self.box].start :]:
            if draft.kind == "row":
                draft.header = header
        if not self.grid.started:
            for heads in self.grid.heads:
                self.add(tables.row_draft(heads, self.box, is_title=False))
        self.span_budget, self.grid = self.grid.budget, None

    def enter_inline(self, element: Element, tag: str) -> Leave:
        """None if the element's content has been dealt with."""
        parts = self.parts
        if tag == "a":
            return self.enter_link(element)
        if tag == "br":
            if self.in_cell:
                self.run.space()
            elif BREAK in parts[-2:] and parts[-1] in (BREAK, " ", "\n"):
                self.flush()
            elif parts:
                parts.append(BREAK)
        elif tag == "img":
            self.images += 1
        elif tag == "button":
            self.controls += 1
            if self.nesting.level or self.in_cell or _names_content(element):
                self.run.space()
                return self.run.space
        elif tag == "q":
            self.run.quotation_mark()
            return self.run.quotation_mark
        elif tag in tags.DELETIONS:
            return self.run.enter_deletion()
        elif tag in ("sup", "sub"):
            parts.append(inline.shifted(tag, visible(element.text)))
        elif tag in tags.CODE and element.select_one("pre"):
            return nothing
        else:
            self.code(element, tag)
        return None

    def enter_link(self, element: Element) -> Leave:
        if name := element.attr("name"):
            self.ids.append(name)
        url = self.run.resolver.resolve(element.attr("href") or "")
        if url.startswith("#"):
            is_mark = not longer_than(element, 1)
            if self.nesting.level or self.nesting.in_term:
                self.local_links.append((url[1:], is_mark))
                if is_mark and (self.nesting.level or not element.text.strip().isalnum()):
                    return None
            elif is_mark and self.stands_beside_heading(element):
                heading = self.drafts[-1]
                heading.ids += tuple(self.ids)
                heading.local_links += ((url[1:], True),)
                self.ids.clear()
                return None
        return self.run.enter_link(element)

    def stands_beside_heading(self, link: Element) -> bool:
        """As a permalink does that shares a wrapper with its heading, and with nothing else."""
        box = self.boxes[self.box]
        if box.start != len(self.drafts) - 1 or not self.drafts[-1].level:
            return False
        return link.parent == box.element and holds_only(box.element, elements=2)

    def code(self, element: Element, tag: str) -> None:
        if tag in tags.CODE:
            text = visible(element.text)
            several = "\n" in text.strip() and self.boxes[self.box].tag not in tags.RUNNING_TEXT
            is_block = not self.nesting.level and bool(
                element.select_one("br, div") or (several and not self.parts)
            )
        else:
            is_block = True
        if is_block:
            text = code_text(element)
            is_block = "\n" in text or not (self.in_cell or tag in tags.CODE)
        if is_block or self.nesting.level or self.nesting.in_term:
            self.ids += ids_within(element)
        if not text.strip():
            self.run.space()
        elif not is_block:
            self.ids_before_text = len(self.ids)
            self.run.code(element, text)
        elif self.in_cell:
            self.held.append(Draft("code", text, "", 0, self.box, language=code_language(element)))
        else:
            self.open_box(element, "pre")
            self.flush_marker()
            self.add(Draft("code", text, "", 0, self.box, language=code_language(element)))
            self.close_box()


def _names_content(button: Element) -> bool:
    """A tab's name or a question that opens its answer, as opposed to Copy or Subscribe."""
    text = button.text.strip()
    opens = button.attr("aria-expanded") is not None and len(text) > 8
    return opens or button.attr("role") == "tab" or text.endswith(("?", "？")) or len(text) > 40
