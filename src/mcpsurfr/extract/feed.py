"""An RSS, Atom or JSON feed as a page with a section for each entry."""

import io
import json
import re
import time
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple

import feedparser
import turbohtml

from mcpsurfr.extract.converted import page_of
from mcpsurfr.extract.dates import iso_date
from mcpsurfr.extract.links import web_address
from mcpsurfr.extract.text import read_text
from mcpsurfr.page import Download, Page

_HEADING_TAG = re.compile(r"(</?h)([1-6])\b", re.IGNORECASE)


class _Entry(NamedTuple):
    title: str  # As HTML, like `body`.
    body: str
    url: str = ""
    date: str = ""
    author: str = ""
    files: tuple[str, ...] = ()  # The addresses of what it encloses, such as a podcast's episode.


def read_feed(download: Download) -> Page:
    """A file that only starts like a feed is read as text."""
    is_json = download.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    try:
        about, *entries = _json_feed(download) if is_json else _xml_feed(download)
    except (ValueError, LookupError, TypeError, AttributeError):
        return read_text(download)
    if not entries:
        return read_text(download)
    sections = "".join(_section(entry, download.url) for entry in entries)
    page = page_of(f"<h1>{about.title}</h1><div>{about.body}</div>{sections}", download.url)
    date = max(entry.date for entry in entries)
    return replace(page, date=date, truncated=page.truncated or download.truncated)


def _section(entry: _Entry, base: str) -> str:
    addresses = filter(None, (web_address(base, url) for url in (entry.url, *entry.files) if url))
    # Spelled out, so that they stay when a passage is quoted without its links.
    links = [f'<a href="{escape(url)}">{escape(url)}</a>' for url in addresses]
    line = " · ".join(filter(None, [entry.date, escape(entry.author), *links]))
    # An entry's own headings go under its title, and its open tags must not reach the next one.
    body = _HEADING_TAG.sub(lambda tag: f"{tag[1]}{min(int(tag[2]) + 2, 6)}", entry.body)
    body = turbohtml.parse_fragment(body).inner_html if "<" in body else body
    return f"<h2>{entry.title or entry.date or '(untitled)'}</h2><p>{line}</p><div>{body}</div>"


def _xml_feed(download: Download) -> list[_Entry]:
    charset = f"; charset={download.charset}" if download.charset else ""
    # Given bytes, feedparser would try them as a file's name.
    feed = feedparser.parse(
        io.BytesIO(download.body),
        response_headers={"content-type": f"application/xml{charset}"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    about = _Entry(_html(feed.feed.get("title_detail")), _html(feed.feed.get("subtitle_detail")))
    return [about, *map(_xml_entry, feed.entries)]


def _xml_entry(entry: Any) -> _Entry:
    bodies = map(_html, [*entry.get("content", ()), entry.get("summary_detail")])
    when = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    return _Entry(
        title=_html(entry.get("title_detail")),
        body=max(bodies, key=len),
        url=entry.get("link", ""),
        date=iso_date(time.strftime("%Y-%m-%d", when)) if when else "",
        author=entry.get("author", ""),
        files=tuple(file.get("href", "") for file in entry.get("enclosures", ())),
    )


def _html(detail: Any) -> str:
    if not detail:
        return ""
    return str(detail["value"]) if "html" in detail["type"] else _from_plain(detail["value"])


def _from_plain(text: str | None) -> str:
    return escape((text or "").strip()).replace("\n\n", "<p>")


def _json_feed(download: Download) -> list[_Entry]:
    feed = json.loads(download.body)
    about = _Entry(_from_plain(feed.get("title")), _from_plain(feed.get("description")))
    return [about, *map(_json_entry, feed["items"])]


def _json_entry(item: Any) -> _Entry:
    authors = item.get("authors") or [item.get("author") or {}]
    text = item.get("content_text") or item.get("summary")
    return _Entry(
        title=_from_plain(item.get("title")),
        body=str(item.get("content_html") or _from_plain(text)),
        url=str(item.get("url") or item.get("external_url") or ""),
        date=iso_date(item.get("date_published") or item.get("date_modified")),
        author=", ".join(author["name"] for author in authors if author.get("name")),
        files=tuple(str(file["url"]) for file in item.get("attachments") or ()),
    )
