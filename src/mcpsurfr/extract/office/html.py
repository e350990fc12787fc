"""anydoc's model of a document as HTML, of which we already make blocks."""

from collections.abc import Iterator
from html import escape

import anydoc

from mcpsurfr.extract.office.sheets import Cell, sheet_html, table_html


class Writer:
    def __init__(self, document: anydoc.Document, *, is_workbook: bool) -> None:
        self._document = document
        self._is_workbook = is_workbook
        self._note_numbers = {note.id: n for n, note in enumerate(document.notes, 1)}

    def html(self) -> str:
        notes = (
            f"<p>[{self._note_numbers[note.id]}] {self._within(note.blocks)}</p>"
            for note in self._document.notes
        )
        return self._blocks(self._document.blocks) + "".join(notes)

    def _blocks(self, blocks: list[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def _within(self, blocks: list[anydoc.Block]) -> str:
        """For a cell, an item or a note, whose lone paragraph needs no element."""
        if len(blocks) == 1 and blocks[0].kind == "paragraph":
            return self._inlines(blocks[0].content)
        return self._blocks(blocks)

    def _block(self, block: anydoc.Block) -> str:
        match block.kind:
            case "heading":
                anchor = f' id="{escape(block.anchor)}"' if block.anchor else ""
                return f"<h{block.level}{anchor}>{self._inlines(block.content)}</h{block.level}>"
            case "paragraph":
                return f"<p>{self._inlines(block.content)}</p>"
            case "list" if items := block.list:
                return self._list(items)
            case "table" if table := block.table:
                return self._table(table)
            case "block_quote":
                return f"<blockquote>{self._blocks(block.blocks or [])}</blockquote>"
            case "code_block":
                return f"<pre>{escape(block.text or '')}</pre>"
            case "math":
                return f"<p>$${escape(block.text or '')}$$</p>"
            case _:
                return ""

    def _list(self, found: anydoc.List) -> str:
        # The text refers to a clause by its label, such as "4.2" or "(b)", and so that stays.
        labels = list(_labels(found))
        items = "".join(
            f"<li>{self._labelled(label, item.blocks)}</li>"
            for label, item in zip(labels, found.items, strict=True)
        )
        if found.marker == "bullet" or any(labels):
            return f"<ul>{items}</ul>"
        return f'<ol start="{found.start}">{items}</ol>'

    def _labelled(self, label: str, blocks: list[anydoc.Block]) -> str:
        return f"{escape(label)} {self._within(blocks[:1])}{self._blocks(blocks[1:])}"

    def _table(self, table: anydoc.Table) -> str:
        grid = table.grid
        if table.kind == "layout":
            return "".join(self._blocks(s.cell.blocks) for row in grid for s in row if s.cell)
        rows = [[self._cell(slot.cell) for slot in row] for row in grid]
        return sheet_html(rows) if self._is_workbook else table_html(rows, table.header_rows)

    def _cell(self, cell: anydoc.Cell | None) -> Cell | None:
        return cell and Cell(self._within(cell.blocks).strip(), cell.col_span, cell.row_span)

    def _inlines(self, inlines: list[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":
                text = escape(inline.text or "", quote=False)
                if (style := inline.style) and style.code:
                    text = f"<code>{text}</code>"
                return f"<s>{text}</s>" if style and style.strike else text
            case "link" if target := inline.target:
                address = ("#" if target.kind == "anchor" else "") + target.value
                return f'<a href="{escape(address)}">{self._inlines(inline.content)}</a>'
            case "anchor":
                return f'<a id="{escape(inline.anchor or "")}"></a>'
            case "image":
                return f" {escape(inline.alt or '')} "
            case "note_ref":
                return f"[{self._note_numbers.get(inline.note_id or '', '?')}]"
            case "math":
                return f"${escape(inline.text or '')}$"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
            case "line_break":
                return "<br>"
            case _:
                return ""


def _labels(found: anydoc.List) -> Iterator[str]:
    for number, item in enumerate(found.items, found.start):
        if item.marker_label and found.marker != "bullet":
            yield item.marker_label
        elif found.marker.endswith("alpha") and 0 < number <= 26:
            yield chr(ord("a" if found.marker == "lower_alpha" else "A") + number - 1) + "."
        else:
            yield ""
