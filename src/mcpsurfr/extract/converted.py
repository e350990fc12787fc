"""The blocks of a file that a reader has turned into HTML."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from mcpsurfr.extract.html.reader import read_html
from mcpsurfr.page import Download, Page
from mcpsurfr.text import one_line


def page_of(html: str, url: str) -> Page:
    """All of it is content. Its title is its first main heading, or else its file's name."""
    body = f"<!doctype html><body>{html}".encode(errors="replace")
    page = read_html(Download(url, "html", body, "utf-8", content_only=True))
    headings = (block.text for block in page.blocks[:5] if block.level == 1)
    return replace(page, title=next(headings, file_name(url)), date="", canonical="")


def file_name(url: str) -> str:
    return one_line(PurePosixPath(unquote(urlsplit(url).path)).name)
