"""A Jupyter notebook as a page: its Markdown, its code, and what the code printed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

from mcpsurfr.extract.converted import file_name, page_of
from mcpsurfr.extract.links import Resolver
from mcpsurfr.extract.text import markdown_blocks, markdown_references, read_text
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import MAX_BLOCKS, Block, Download, Page
from mcpsurfr.text import CUT, one_line, visible

# Of a longer output, such as a training log, the two ends are kept. In characters.
MAX_OUTPUT = 20_000

_PASTED_IMAGE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]++")
_LANGUAGE = re.compile(r"[\w+#-]{1,20}")
_OUTPUT = "output"  # As the language of a block of code.


def read_notebook(download: Download) -> Page:
    """A file that only starts like a notebook is read as text."""
    try:
        notebook = json.loads(download.body)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        reader = _Cells(download.url, _language(notebook.get("metadata") or {}))
        found = (block for cell in cells for block in reader.blocks(cell))
        blocks = _trimmed(list(islice(found, MAX_BLOCKS)))
    except (ValueError, LookupError, TypeError, AttributeError):
        return read_text(download)
    if not blocks:
        raise Unreadable(Cause.NO_TEXT)
    headings = (block.text.strip("# \t\n") for block in blocks[:5] if block.level == 1)
    texts = (block.text for block in blocks if block.kind == "verbatim")
    return Page(
        download.url,
        one_line(next(headings, file_name(download.url))),
        blocks,
        truncated=any(found),
        links=Resolver(download.url).links(x for text in texts for x in markdown_references(text)),
        gaps=("the middle of long outputs is left out",) if reader.has_cut else (),
    )


def _trimmed(blocks: list[Block]) -> tuple[Block, ...]:
    """Markdown needs its closing empty line only before more Markdown."""
    for number, (block, after) in enumerate(zip_longest(blocks, blocks[1:])):
        if block.kind == "verbatim" and not (after and after.kind == "verbatim"):
            blocks[number] = replace(block, text=block.text.rstrip("\n"))
    return tuple(blocks)


def _language(metadata: Any) -> str:
    name = (metadata.get("language_info") or {}).get("name")
    name = name or (metadata.get("kernelspec") or {}).get("language") or ""
    return name.lower() if _LANGUAGE.fullmatch(name) else ""


def _text(lines: str | list[str] | None) -> str:
    """Of a line that a progress bar wrote over, what was left on the screen."""
    text = "".join(lines or "").replace("\r\n", "\n")
    return visible("\n".join(x.rstrip("\r").rpartition("\r")[2] for x in text.split("\n")))


class _Cells:
    def __init__(self, url: str, language: str) -> None:
        self._url = url
        self._language = language
        self._groups = 0  # The highest number that a list or table has.
        self._anchors: Counter[str] = Counter()
        self.has_cut = False

    def blocks(self, cell: Any) -> Iterator[Block]:
        source = _text(cell.get("source") or cell.get("input")).strip("\n")
        if cell["cell_type"] == "heading":
            source = f"{'#' * min(cell.get('level', 1), 6)} {source}"
        if cell["cell_type"] != "code":
            yield from self._markdown(source)
        elif source.strip():
            yield Block("code", source, language=self._language)
        for output in cell.get("outputs") or ():
            yield from self._output(output)

    def _markdown(self, text: str) -> Iterator[Block]:
        if text.strip():
            blocks = markdown_blocks(_PASTED_IMAGE.sub("", text) + "\n\n", self._anchors)
            yield from self._renumbered(tuple(blocks))

    def _output(self, output: Any) -> Iterator[Block]:
        forms = output.get("data") or {}
        plain = _text(forms.get("text/plain") or output.get("text"))
        if "ename" in output:
            plain = _text(f"{output['ename']}: {output.get('evalue', '')}")
        # Such as `<Figure size 640x480>`, which stands for what the other forms show.
        is_stand_in = len(forms) > 1 and (not plain or plain.startswith("<"))
        html = "".join(forms.get("text/html", ""))
        if "text/markdown" in forms:
            yield from self._markdown(_text(forms["text/markdown"]))
        elif html and ("<table" in html or is_stand_in or not plain):
            with suppress(Unreadable):  # It may be only a script.
                yield from self._renumbered(page_of(html, self._url).blocks)
        elif "text/latex" in forms:
            yield from self._markdown(_text(forms["text/latex"]))
        elif plain.strip() and not is_stand_in:
            if len(plain) > MAX_OUTPUT:
                self.has_cut = True
                plain = f"{plain[: MAX_OUTPUT // 2]}\n{CUT}\n{plain[-MAX_OUTPUT // 2 :]}"
            yield Block("code", plain.strip("\n"), language=_OUTPUT)

    def _renumbered(self, blocks: tuple[Block, ...]) -> Iterator[Block]:
        """Each cell's lists and tables are numbered from the start."""
        base = self._groups + 1
        for block in blocks:
            groups = tuple(base + group for group in block.groups)
            self._groups = max([self._groups, *groups])
            yield replace(block, groups=groups) if groups else block
