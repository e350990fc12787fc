"""One pass over a tidied page, giving its blocks and the boxes that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass

from turbohtml import Element, Node, Text

from mcpsurfr.extract import inline, tables
from mcpsurfr.extract.code import code_language, code_text
from mcpsurfr.extract.formats import MAX_BLOCKS
from mcpsurfr.extract.inline import BREAK, SEAM
from mcpsurfr.extract.markdown import escape_lines
from mcpsurfr.extract.outline import Box, Draft, Kind, Outline
from mcpsurfr.extract.run import Leave, Run, nothing
from mcpsurfr.text import visible

# Deeper lists are written at this indent.
MAX_INDENT = 24

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOXES = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "dir",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hgroup",
        "hr",
        "html",
        "legend",
        "li",
        "main",
        "menu",
        "nav",
        "noscript",
        "ol",
        "p",
        "search",
        "section",
        "summary",
        "table",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "ul",
    ]
)
_CODE_TAGS = frozenset(("code", "kbd", "samp", "tt"))
_DELETIONS = ("del", "s", "strike")
_SPECIAL = frozenset(
    (
        "a",
        "br",
        "q",
        "img",
        "button",
        "sup",
        "sub",
        "pre",
        "xmp",
        "listing",
        *_CODE_TAGS,
        *_DELETIONS,
    )
)
_RUNNING_TEXT = frozenset(("p", "pre", *_HEADINGS))


@dataclass(slots=True)
class _List:
    number: int | None
    step: int = 1


def walk(root: Element, url: str) -> Outline:
    """`url` is the page's own address: links to it are not kept."""
    return _Walker(root, url).walk()


class _Walker:
    def __init__(self, root: Element, url: str) -> None:
        self.root = root
        self.drafts: list[Draft] = []
        self.boxes = [Box(root, root.tag, 0, 0)]
        self.box = 0
        self.run = Run(url)
        self.parts = self.run.parts
        self.images = self.controls = self.quotes = self.level = 0
        self.lists = [_List(None)]
        self.marker = self.indent = ""
        self.grid: tables.Grid | None = None
        self.cells: list[tables.Cell] = []
        self.in_cell = False
        self.held: list[Draft] = []  # Code from a cell, which follows its row.
        self.span_budget = tables.SPAN_BUDGET

    def walk(self) -> Outline:
        parts, drafts = self.parts, self.drafts
        stack: list[tuple[Iterator[Node], Leave]] = [(iter(self.root), self.flush)]
        closed = False  # An inline element has just ended.
        while stack and len(drafts) < MAX_BLOCKS:
            for node in stack[-1][0]:
                if type(node) is Text:
                    data = node.data
                    if not data.isspace():
                        clean = data.isprintable() or data.strip(" \t\n").isprintable()
                        parts.append(data if clean else visible(data))
                    elif parts:
                        parts.append("\n" if "\n" in data else " ")
                    closed = False
                elif type(node) is Element:
                    tag, leave = node.tag, None
                    if tag in _BOXES:
                        leave = self.enter_box(node, tag)
                    else:
                        if closed and parts and self.boxes[self.box].tag not in _RUNNING_TEXT:
                            parts.append(SEAM)
                        if tag in _SPECIAL:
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
        return Outline(drafts, self.boxes, truncated)

    def flush(self) -> None:
        text, linked, link_chars = self.run.take(" " if self.level else "\n")
        if not text:
            return
        kind: Kind = "prose"
        first = rest = "> " if self.quotes else ""
        if self.level:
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
        self.add(Draft(kind, text, linked, link_chars, self.box, self.level))

    def add(self, draft: Draft) -> None:
        draft.images, draft.controls = self.images, self.controls
        self.images = self.controls = 0
        self.drafts.append(draft)

    def open_box(self, element: Element, tag: str) -> None:
        if self.parts:
            self.flush()
        self.boxes.append(Box(element, tag, self.box, len(self.drafts)))
        self.box = len(self.boxes) - 1

    def close_box(self) -> None:
        if self.parts:
            self.flush()
        box = self.boxes[self.box]
        box.end = len(self.drafts)
        if box.start == box.end:
            del self.boxes[self.box :]
        self.box = box.parent

    def enter_box(self, element: Element, tag: str) -> Leave:
        if self.in_cell:
            self.parts.append(BREAK if tag in ("li", "tr") else " ")
            return self.run.space
        if self.grid and tag in ("td", "th"):
            return self.enter_cell(element)
        self.open_box(element, tag)
        if tag == "div" or tag == "p":
            return self.close_box
        if tag == "li":
            return self.enter_item(element)
        if tag == "tr" and self.grid:
            return self.leave_row
        if tag == "table" and not self.grid and tables.holds_data(element):
            self.grid = tables.Grid(self.span_budget)
            return self.leave_table
        if tag in ("tbody", "tfoot") and self.grid:
            self.grid.above.clear()
        level, quotes, lists = self.level, self.quotes, len(self.lists)
        if tag in _HEADINGS:
            # A heading that was never closed holds the rest of the page.
            self.level = _HEADINGS[tag] if len(element.text.strip()) < 500 else 0
        elif tag == "blockquote":
            self.quotes += 1
        elif tag == "ul":
            self.lists.append(_List(None))
        elif tag == "ol":
            down = element.attr("reversed") is not None
            count = sum(isinstance(child, Element) for child in element) if down else 1
            self.lists.append(_List(_integer(element.attr("start"), count), -1 if down else 1))
        else:
            return self.close_box

        def leave() -> None:
            self.close_box()
            self.level, self.quotes = level, quotes
            del self.lists[lists:]

        return leave

    def enter_item(self, element: Element) -> Leave:
        indent, current = self.indent, self.lists[-1]
        if current.number is None:
            self.marker = "- "
        else:
            number = _integer(element.attr("value"), current.number)
            self.marker, current.number = f"{number}. ", number + current.step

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

    def leave_table(self) -> None:
        assert self.grid
        header = self.grid.header()
        for draft in self.drafts[self.boxes[self.box].start :]:
            if draft.kind == "row":
                draft.header = header
        if not self.grid.started:
            for heads in self.grid.heads:
                self.add(tables.row_draft(heads, self.box, is_title=False))
        self.span_budget, self.grid = self.grid.budget, None
        self.close_box()

    def enter_inline(self, element: Element, tag: str) -> Leave:
        """None if the element's content has been dealt with."""
        parts = self.parts
        if tag == "a":
            is_permalink = (
                self.level and len(element.text.strip()) < 2 and self.run.is_local(element)
            )
            return None if is_permalink else self.run.enter_link(element)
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
            if self.level or self.in_cell or _names_content(element):
                self.run.space()
                return self.run.space
        elif tag == "q":
            self.run.quotation_mark()
            return self.run.quotation_mark
        elif tag in _DELETIONS:
            return self.run.enter_deletion()
        elif tag in ("sup", "sub"):
            parts.append(inline.shifted(tag, visible(element.text)))
        elif tag in _CODE_TAGS and element.select_one("pre"):
            return nothing
        else:
            self.code(element, tag)
        return None

    def code(self, element: Element, tag: str) -> None:
        if tag in _CODE_TAGS:
            text = visible(element.text)
            several = "\n" in text.strip() and self.boxes[self.box].tag not in _RUNNING_TEXT
            is_block = not self.level and bool(
                element.select_one("br, div") or (several and not self.parts)
            )
        else:
            is_block = True
        if is_block:
            text = code_text(element)
            is_block = "\n" in text or not (self.in_cell or tag in _CODE_TAGS)
        if not text.strip():
            self.run.space()
        elif not is_block:
            self.run.code(element, text)
        elif self.in_cell:
            self.held.append(Draft("code", text, "", 0, self.box, language=code_language(element)))
        else:
            self.open_box(element, "pre")
            self.add(Draft("code", text, "", 0, self.box, language=code_language(element)))
            self.close_box()


def _integer(value: str | None, default: int) -> int:
    value = (value or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _names_content(button: Element) -> bool:
    """A tab's name or a question that opens its answer, as opposed to Copy or Subscribe."""
    text = button.text.strip()
    opens = button.attr("aria-expanded") is not None and len(text) > 8
    return opens or button.attr("role") == "tab" or text.endswith(("?", "？")) or len(text) > 40
