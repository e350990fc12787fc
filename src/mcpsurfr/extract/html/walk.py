"""One pass over a tidied page, giving its blocks and the boxes that hold them."""

from collections.abc import Iterator

from turbohtml import Element, Node, Text

from mcpsurfr.extract.html import inline, tables, tags
from mcpsurfr.extract.html.anchors import ids_within
from mcpsurfr.extract.html.builder import Builder
from mcpsurfr.extract.html.code import code_language, code_text
from mcpsurfr.extract.html.drafts import Draft, Walked
from mcpsurfr.extract.html.inline import BREAK, SEAM
from mcpsurfr.extract.html.inline_run import Leave, nothing
from mcpsurfr.extract.html.measure import longer_than
from mcpsurfr.extract.links import Resolver
from mcpsurfr.page import MAX_BLOCKS
from mcpsurfr.text import visible


def walk(root: Element, resolver: Resolver) -> Walked:
    return _Walker(root, resolver).walk()


class _Walker:
    def __init__(self, root: Element, resolver: Resolver) -> None:
        self.root = root
        self.out = Builder(root, resolver)
        self.run = self.out.run
        self.grid: tables.Grid | None = None
        self.cells: list[tables.Cell] = []
        self.in_cell = False
        self.held: list[Draft] = []  # Code from a cell, which follows its row.
        self.span_budget = tables.SPAN_BUDGET

    def walk(self) -> Walked:
        parts, drafts, ids = self.out.parts, self.out.drafts, self.out.ids
        stack: list[tuple[Iterator[Node], Leave]] = [(iter(self.root), self.out.flush)]
        closed = False  # An inline element has just ended.
        while stack and len(drafts) < MAX_BLOCKS:
            for node in stack[-1][0]:
                if type(node) is Text:
                    data = node.data
                    if not data.isspace():
                        clean = data.isascii() and data.strip(" \t\n").isprintable()
                        parts.append(data if clean else visible(data))
                        self.out.ids_before_text = len(ids)
                    elif parts:
                        parts.append("\n" if "\n" in data else " ")
                    closed = False
                elif type(node) is Element:
                    tag, leave = node.tag, None
                    if tag in tags.BOXES:
                        leave = self.enter_box(node, tag)
                    else:
                        if (name := node.attr("id")) and tag not in tags.CONTROLS:
                            ids.append(name)
                        if (
                            closed
                            and parts
                            and self.out.boxes[self.out.box].tag not in tags.RUNNING_TEXT
                        ):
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
        self.out.boxes[0].end = len(drafts)
        return Walked(drafts, self.out.boxes, truncated)

    def enter_box(self, element: Element, tag: str) -> Leave:
        if self.in_cell or (self.grid and tag in ("td", "th")):
            if name := element.attr("id"):
                self.out.ids.append(name)
            if not self.in_cell:
                return self.enter_cell(element)
            self.out.parts.append(BREAK if tag in ("li", "tr") else " ")
            return self.run.space
        is_data = tag == "table" and not self.grid and tables.holds_data(element)
        if self.out.marker and (is_data or (tag in ("ul", "ol") and self.out.marker[0].isdigit())):
            self.out.flush()
            self.out.flush_marker()
        self.out.open_box(element, tag)
        if tag == "li":
            return self.out.enter_item(element)
        if self.grid and tag == "tr":
            return self.leave_row
        if self.grid and tag in ("tbody", "tfoot"):
            self.grid.above.clear()
        if tag not in tags.NESTING or (tag == "table" and not is_data):
            return self.out.close_box

        leave_nesting = self.out.enter_nesting(element, tag)
        if not is_data:
            return leave_nesting
        self.grid = tables.Grid(self.span_budget)

        def leave_table() -> None:
            self.finish_table()
            leave_nesting()

        return leave_table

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
        in_head = self.out.boxes[self.out.boxes[self.out.box].parent].tag == "thead"
        if row := self.grid.add(self.cells, in_head):
            self.out.add(tables.row_draft(row, self.out.box, is_title=not self.grid.started))
        for draft in self.held:
            self.out.add(draft)
        self.cells, self.held = [], []
        self.out.close_box()

    def finish_table(self) -> None:
        assert self.grid
        header = self.grid.header()
        for draft in self.out.drafts[self.out.boxes[self.out.box].start :]:
            if draft.kind == "row":
                draft.header = header
        if not self.grid.started:
            for heads in self.grid.heads:
                self.out.add(tables.row_draft(heads, self.out.box, is_title=False))
        self.span_budget, self.grid = self.grid.budget, None

    def enter_inline(self, element: Element, tag: str) -> Leave:
        """None if the element's content has been dealt with."""
        parts = self.out.parts
        if tag == "a":
            return self.enter_link(element)
        if tag == "br":
            if self.in_cell:
                self.run.space()
            elif BREAK in parts[-2:] and parts[-1] in (BREAK, " ", "\n"):
                self.out.flush()
            elif parts:
                parts.append(BREAK)
        elif tag == "img":
            self.out.images += 1
        elif tag == "button":
            self.out.controls += 1
            if self.out.nesting.level or self.in_cell or _names_content(element):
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
            self.out.ids.append(name)
        reference = element.attr("href")
        if reference is None:
            return nothing
        url = self.run.resolver.resolve(reference)
        if url.startswith("#"):
            is_mark = not longer_than(element, 1)
            if self.out.nesting.level or self.out.nesting.in_term:
                self.out.local_links.append((url[1:], is_mark))
                if is_mark and (self.out.nesting.level or not element.text.strip().isalnum()):
                    return None
            elif is_mark and self.out.stands_beside_heading(element):
                self.out.give_heading_permalink(url[1:])
                return None
        return self.run.enter_link(url)

    def code(self, element: Element, tag: str) -> None:
        if tag in tags.CODE:
            text = visible(element.text)
            several = (
                "\n" in text.strip() and self.out.boxes[self.out.box].tag not in tags.RUNNING_TEXT
            )
            is_block = not self.out.nesting.level and bool(
                element.select_one("br, div") or (several and not self.out.parts)
            )
        else:
            is_block = True
        if is_block:
            text = code_text(element)
            is_block = "\n" in text or not (self.in_cell or tag in tags.CODE)
        if is_block or self.out.nesting.level or self.out.nesting.in_term:
            self.out.ids += ids_within(element)
        if not text.strip():
            self.run.space()
        elif not is_block:
            self.out.ids_before_text = len(self.out.ids)
            self.run.code(element, text)
        elif self.in_cell:
            self.held.append(
                Draft("code", text, "", 0, self.out.box, language=code_language(element))
            )
        else:
            self.out.open_box(element, "pre")
            self.out.flush_marker()
            self.out.add(Draft("code", text, "", 0, self.out.box, language=code_language(element)))
            self.out.close_box()


def _names_content(button: Element) -> bool:
    """A tab's name or a question that opens its answer, as opposed to Copy or Subscribe."""
    text = button.text.strip()
    opens = button.attr("aria-expanded") is not None and len(text) > 8
    return opens or button.attr("role") == "tab" or text.endswith(("?", "？")) or len(text) > 40
