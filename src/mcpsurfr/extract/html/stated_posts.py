"""The posts of a thread, as a page's JSON-LD states them."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from mcpsurfr.extract.html.authors import MAX_NAME
from mcpsurfr.extract.html.drafts import Post, Role
from mcpsurfr.text import one_line

_TYPES: dict[str, Role] = {
    "Question": "Question",
    "Answer": "Answer",
    "Comment": "Comment",
    "DiscussionForumPosting": "Post",
    "SocialMediaPosting": "Post",
}
# In the order in which they are read. The others hold other pages' posts.
_KEYS = ("@graph", "mainEntity", "comment", "acceptedAnswer", "suggestedAnswer")
_TAG = re.compile(r"</?[a-z][^<>]*>")


class StatedPost(NamedTuple):
    post: Post
    text: str  # Plain, or HTML.


def stated_posts(data: object) -> Iterator[StatedPost]:
    stack: list[tuple[object, str, Post | None]] = [(data, "", None)]
    while stack:
        value, key, parent = stack.pop()
        if isinstance(value, list):
            stack += ((each, key, parent) for each in reversed(value))
        # A site's own list of questions is not a thread.
        elif isinstance(value, dict) and "FAQPage" not in str(value.get("@type")):
            role = _TYPES.get(str(value.get("@type")))
            text = value.get("text") or value.get("articleBody")
            if role:
                role = "Accepted answer" if key == "acceptedAnswer" else role
                post = Post(role, _author(value), parent)
                if isinstance(text, str):
                    yield StatedPost(post, text)
                # All of a forum's posts are "comments" on the first, whomever they answer.
                parent = None if role == "Post" else post
            stack += ((value[name], name, parent) for name in reversed(_KEYS) if name in value)


def _author(thing: dict[str, Any]) -> str:
    author = thing.get("author")
    if isinstance(author, list) and author:
        author = author[0]
    if isinstance(author, dict):
        author = author.get("name")
    return one_line(without_tags(author))[:MAX_NAME] if isinstance(author, str) else ""


def without_tags(text: str) -> str:
    return unescape(_TAG.sub("", text))
