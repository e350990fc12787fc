"""A discussion as a page in which each post stands under a heading that says whose it is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

_HEADING_TAG = re.compile(r"<(/?)h[1-6]\b[^<>]*+>", re.IGNORECASE)
_FENCE = re.compile(r"^ {0,3}```.*+\n?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Post:
    label: str  # Such as "Comment by ada, 2026-03-14".
    html: str  # As its site has made it safe.
    anchor: str = ""  # The one that its site gives it.
    level: int = 2


def thread(title: str, date: str, posts: Iterable[Post]) -> bytes:
    parts = [
        f"<!doctype html><html><head><title>{escape(title)}</title>",
        f'<meta property="article:published_time" content="{escape(date)}"></head>',
        f"<body><h1>{escape(title)}</h1>",
    ]
    for post in posts:
        # A post's own headings would end its section, and could pass for another author's.
        body = _HEADING_TAG.sub(lambda tag: "</b></p>" if tag[1] else "<p><b>", post.html)
        anchor = f' id="{escape(post.anchor)}"' if post.anchor else ""
        heading = f"<h{post.level}{anchor}>{escape(post.label)}</h{post.level}>"
        parts.append(f"<section>{heading}<div>{body}</div></section>")
    return "".join([*parts, "</body></html>"]).encode(errors="replace")


def paragraphs(text: str) -> str:
    """Plain text or Markdown as HTML that keeps its lines and its fenced code."""
    parts = []
    for number, run in enumerate(_FENCE.split(text.replace("\r\n", "\n"))):
        if number % 2:
            parts.append(f"<pre>{escape(run)}</pre>")
        else:
            for paragraph in run.split("\n\n"):
                parts.append("<p>" + escape(paragraph).replace("\n", "<br>") + "</p>")
    return "".join(parts)
