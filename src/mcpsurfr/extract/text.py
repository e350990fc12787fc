"""Plain text, Markdown, source code and JSON, passed through in blocks of whole lines."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from turbohtml.detect import detect

from mcpsurfr.extract.bounds import MAX_HEADING
from mcpsurfr.extract.links import Resolver
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import MAX_BLOCKS, Block, Download, Page
from mcpsurfr.text import one_line, visible

# Lines with no blank one between them are grouped up to this size: finer cuts against more blocks.
BLOCK_CHARS = 2_000

_HEADING = re.compile(r"(#{1,6})[ \t]+\S")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_LIST_OR_TABLE = re.compile(r" {0,3}(?:(?P<list>[-+*]|\d{1,9}[.)])[ \t]|(?P<table>\|))")
_INLINE_LINK = re.compile(r"(?<!!)\[([^\[\]]{1,200}+)\]\(<?((?:[^\s()<>\[]|\([^\s()\[]*+\))++)")
_STATED_ANCHOR = re.compile(r"\{#([^\s{}]{1,200})\}$")
_NOT_IN_ANCHOR = re.compile(r"[^\w\- ]|(?<!\S)_|_(?!\S)")


def read_text(download: Download) -> Page:
    text = visible(_decoded(download).replace("\r\n", "\n").replace("\r", "\n"))
    if not text.strip():
        raise Unreadable(Cause.NO_TEXT)
    path = PurePosixPath(unquote(urlsplit(download.url).path))
    is_markdown = download.is_markdown or _is_markdown(text, path.suffix.lower())
    found = markdown_blocks(text, Counter()) if is_markdown else _blocks(text, is_markdown=False)
    blocks = tuple(islice(found, MAX_BLOCKS))
    headings = (block.text.strip("# \t\n") for block in blocks[:5] if block.level == 1)
    return Page(
        url=download.url,
        title=one_line(next(headings, path.name)),
        blocks=blocks,
        truncated=download.truncated or any(found),
        links=Resolver(download.url).links(markdown_references(text)) if is_markdown else (),
    )


def markdown_blocks(text: str, anchors: Counter[str]) -> Iterator[Block]:
    """`anchors` counts those that the document has used, so that none is given twice."""
    return _with_structure(_blocks(text, is_markdown=True), anchors)


def markdown_references(text: str) -> Iterator[tuple[str, str]]:
    return ((link[2], link[1]) for link in _INLINE_LINK.finditer(text))


def _decoded(download: Download) -> str:
    # A <meta> in a source file is its subject, not its charset.
    found = detect(download.body.replace(b"<", b" "))
    if download.charset and not found.bom:
        try:
            return download.body.decode(f"whatwg-{download.charset.strip()}")
        except (LookupError, ValueError):
            pass
    return download.body.decode(found.codec or "utf-8", "replace")


def _is_markdown(text: str, suffix: str) -> bool:
    """In a script, a line that starts with # is a comment."""
    if suffix in (".md", ".markdown", ".mdx"):
        return True
    signs = ("\n```" in text) + ("\n\n## " in text) + ("](http" in text)
    return signs + (suffix in ("", ".txt")) >= 2


def _blocks(text: str, is_markdown: bool) -> Iterator[Block]:
    start = end = level = 0
    fence, ended, has_words = "", False, False
    for line in io.StringIO(text):
        if line.isspace():
            ended = ended or not fence
        else:
            heading = _HEADING.match(line) if is_markdown and not fence else None
            if has_words and (ended or heading or level or end - start > BLOCK_CHARS):
                yield Block("verbatim", text[start:end], level=level)
                start = end
            level, ended, has_words = len(heading[1]) if heading else 0, False, True
            if is_markdown and (mark := _FENCE.match(line)):
                if not fence:
                    fence = mark[1]
                elif mark[1].startswith(fence) and line.strip() == mark[1]:
                    fence = ""
        end += len(line)
    yield Block("verbatim", text[start:], level=level)


def _with_structure(blocks: Iterator[Block], uses: Counter[str]) -> Iterator[Block]:
    """Anchors for Markdown's headings, and a number for each outermost list and each table."""
    group, group_kind = 0, None
    for block in blocks:
        start = _LIST_OR_TABLE.match(block.text)
        kind = start.lastgroup if start else None
        if group_kind == "list" and block.text.startswith(("  ", "\t")) and not block.level:
            kind = "list"  # An item's later paragraph.
        group += bool(kind) and kind != group_kind
        group_kind = kind
        if kind:
            yield replace(block, groups=(group,))
        elif block.level and (anchor := _anchor(block.text)):
            unique = f"{anchor}-{uses[anchor]}" if uses[anchor] else anchor
            uses[anchor] += 1
            yield replace(block, anchors=(unique,))
        else:
            yield block


def _anchor(heading: str) -> str:
    """The one that the heading states, or else the one that GitHub would give it."""
    words = heading.strip("# \t\n")[:MAX_HEADING]
    if stated := _STATED_ANCHOR.search(words):
        return stated[1]
    return _NOT_IN_ANCHOR.sub("", _INLINE_LINK.sub(r"\1", words).lower()).replace(" ", "-")
