"""Plain text, Markdown, source code and JSON, passed through in blocks of whole lines."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from turbohtml.detect import detect

from mcpsurfr.extract.formats import MAX_BLOCKS
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Block, Download, Page
from mcpsurfr.text import one_line, visible

# Lines with no blank one between them are grouped up to this size: finer cuts against more blocks.
BLOCK_CHARS = 2_000

_HEADING = re.compile(r"(#{1,6})[ \t]+\S")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


def read_text(download: Download) -> Page:
    text = visible(_decoded(download).replace("\r\n", "\n").replace("\r", "\n"))
    if not text.strip():
        raise Unreadable(Cause.NO_TEXT)
    path = PurePosixPath(unquote(urlsplit(download.url).path))
    found = _blocks(text, _is_markdown(text, path.suffix.lower()))
    blocks = tuple(islice(found, MAX_BLOCKS))
    headings = (block.text.strip("# \t\n") for block in blocks[:5] if block.level == 1)
    title = one_line(next(headings, path.name))
    return Page(download.url, title, blocks, truncated=download.truncated or any(found))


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
