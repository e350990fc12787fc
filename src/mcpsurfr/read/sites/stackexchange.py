"""A Stack Exchange question with its answers and comments, through the keyless API.

https://api.stackexchange.com/docs/filters
"""

import asyncio
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from html import unescape
from typing import Any
from urllib.parse import urlencode, urlsplit

from platformdirs import user_state_path

from mcpsurfr import urls
from mcpsurfr.extract.threads import Post, thread
from mcpsurfr.net.rests import Rests
from mcpsurfr.page import Download
from mcpsurfr.read.response import Ask

_API = "https://api.stackexchange.com/2.3"
_PATH = re.compile(r"/(?:(?:questions|q)/(?P<question>\d+)|a/(?P<answer>\d+))(?:/.*)?")
# Beside the default fields, these bring a whole thread in one request of the day's 300.
_FIELDS = (
    "question.body;question.comments;question.answers;answer.body;answer.comments;comment.body"
)
_BAD_PARAMETER, _THROTTLE_VIOLATION = 400, 502
# When the API does not say how long to stay away. Sooner would be rude; later loses answers.
_THROTTLED_S = 600
_QUOTA_SPENT_S = 3600

_MISSHAPEN = (
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    ArithmeticError,
    OSError,
    RecursionError,
)

_Item = dict[str, Any]


class StackExchange:
    def __init__(self) -> None:
        self._backoff = Rests((1,))
        self._filter = ""
        self._making_filter = asyncio.Lock()
        name = f"stackexchange-filter-{zlib.crc32(_FIELDS.encode()):08x}"
        self._file = user_state_path("mcpsurfr", appauthor=False) / name

    def knows(self, url: str) -> bool:
        return bool(_PATH.fullmatch(urlsplit(url).path))

    async def read(self, url: str, ask: Ask) -> Download | None:
        post = _PATH.fullmatch(urlsplit(url).path)
        assert post
        site = urls.host(url).removeprefix("www.")
        try:
            thread_filter = await self._thread_filter(ask)
            number = post["question"]
            if not number:
                answer = await self._first(ask, f"answers/{post['answer']}", site=site)
                number = int(answer["question_id"])
            question = await self._first(
                ask, f"questions/{number}", site=site, filter=thread_filter
            )
            body = _page(question)
        except _MISSHAPEN:
            return None  # No reply, no such post, or not the shape that the API documents.
        return Download(url, "html", body, "utf-8", content_only=True)

    async def _thread_filter(self, ask: Ask) -> str:
        # Only the API can name a filter. It never expires, so we ask once and keep it on disk.
        async with self._making_filter:
            with suppress(OSError, ValueError):
                self._filter = self._filter or self._file.read_text(encoding="ascii")
            if not self._filter:
                made = await self._first(ask, "filters/create", include=_FIELDS, unsafe="false")
                self._filter = str(made["filter"])
                with suppress(OSError):
                    self._file.parent.mkdir(parents=True, exist_ok=True)
                    self._file.write_text(self._filter, encoding="ascii")
        return self._filter

    def _forget_filter(self) -> None:
        self._filter = ""
        with suppress(OSError):
            self._file.unlink()

    async def _first(self, ask: Ask, method: str, **parameters: str) -> _Item:
        if self._backoff.remaining(_API):
            raise LookupError
        response = await ask(f"{_API}/{method}?{urlencode(parameters)}", "application/json")
        reply = json.loads(response.body)
        if seconds := _pause(reply):
            self._backoff.refused(_API, at_least=seconds)
        if reply.get("error_id") == _BAD_PARAMETER and "filter" in reply.get("error_message", ""):
            self._forget_filter()
        return dict(reply["items"][0])


def _pause(reply: _Item) -> float:
    if reply.get("error_id") == _THROTTLE_VIOLATION:
        told = re.search(r"(\d{1,9}) seconds", reply.get("error_message", ""))
        return int(told[1]) if told else _THROTTLED_S
    if reply.get("quota_remaining") == 0:
        return _QUOTA_SPENT_S
    return float(reply.get("backoff", 0))


def _page(question: _Item) -> bytes:
    asked = datetime.fromtimestamp(question["creation_date"], UTC).date()
    posts = [Post(f"Question by {_author(question)}", question["body"], "question")]
    posts += _comments(question, "the question")
    answers = question.get("answers", [])
    for answer in sorted(answers, key=lambda a: (not a.get("is_accepted"), -a["score"])):
        kind = "Accepted answer" if answer.get("is_accepted") else "Answer"
        label = f"{kind} by {_author(answer)} (score {int(answer['score'])})"
        posts.append(Post(label, answer["body"], str(answer.get("answer_id", ""))))
        posts += _comments(answer, f"the answer by {_author(answer)}")
    return thread(unescape(question["title"]), str(asked), posts)


def _comments(post: _Item, subject: str) -> Iterator[Post]:
    for comment in post.get("comments", []):
        has_anchor = comment.keys() >= {"comment_id", "post_id"}
        anchor = f"comment{comment['comment_id']}_{comment['post_id']}" if has_anchor else ""
        yield Post(f"Comment by {_author(comment)} on {subject}", comment["body"], anchor, level=3)


def _author(post: _Item) -> str:
    return unescape(str(post.get("owner", {}).get("display_name", "a deleted user")))
