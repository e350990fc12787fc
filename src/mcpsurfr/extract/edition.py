"""The Markdown edition that a site offers of one of its pages."""

import re
from dataclasses import replace

from mcpsurfr.extract.bounds import bounded
from mcpsurfr.extract.text import read_text
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page
from mcpsurfr.text import one_line

# Front matter or a note that is longer than this is left in the text.
_OPENING_BYTES = 8_000
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---\r?\n(\w[\w-]*+:.*?)\n---\r?\n", re.DOTALL)
_TITLE = re.compile(rb"^title:(.*)", re.MULTILINE)
_QUOTE = re.compile(rb"\s*+(?:>.*+\n)++")


def read_edition(download: Download) -> Page:
    """Without its front matter, or the note to programs about llms.txt that often opens it."""
    body, title = download.body, ""
    if front := _FRONT_MATTER.match(body[:_OPENING_BYTES]):
        body = body[front.end() :]
        if stated := _TITLE.search(front[1]):
            title = one_line(stated[1].decode(errors="replace")).strip("\"'")
    if (note := _QUOTE.match(body[:_OPENING_BYTES])) and b"llms.txt" in note[0]:
        body = body[note.end() :]
    if not body.strip():
        raise Unreadable(Cause.NO_TEXT)
    page = read_text(replace(download, body=body.lstrip(b"\r\n"), is_markdown=True))
    return bounded(replace(page, title=title or page.title))
