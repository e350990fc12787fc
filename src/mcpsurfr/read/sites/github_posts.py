"""The posts of an issue or a pull request, from its page's data or the API's. Runs in a worker."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import Any

import turbohtml

from mcpsurfr.extract.threads import Post, paragraphs

_Item = dict[str, Any]
_MISSHAPEN = (LookupError, ValueError, TypeError, AttributeError, RecursionError)
_VERDICTS = {"APPROVED": "Approval", "CHANGES_REQUESTED": "Request for changes"}
# Of the code that a review comment is on. More shows more of the change, with every comment.
_HUNK_LINES = 4


@dataclass(frozen=True, slots=True)
class Comment:
    time: str  # ISO 8601
    post: Post


@dataclass(frozen=True, slots=True)
class Issue:
    title: str
    opening: Comment
    comments: list[Comment] = field(default_factory=list)
    lacks_comments: bool = False
    is_pull: bool = False
    has_review_comments: bool = True  # As far as is known, for a pull request.


@dataclass(frozen=True, slots=True)
class Listed:
    comments: list[Comment]
    count: int  # With the reviews that say nothing, which are left out.


def issue_in_page(html: bytes) -> Issue | None:
    document = turbohtml.parse(html, encoding="utf-8")
    for script in document.select('script[data-target="react-app.embeddedData"]'):
        with suppress(*_MISSHAPEN):
            for query in json.loads(script.text)["payload"]["preloadedQueries"]:
                with suppress(*_MISSHAPEN):
                    repository = query["result"]["data"]["repository"]
                    pull = repository.get("pullRequest")
                    return _embedded(pull or repository["issue"], is_pull=bool(pull))
    return None


def _embedded(issue: _Item, *, is_pull: bool) -> Issue:
    """A long timeline is there only by its two ends, which overlap in a short one."""
    front = issue.get("frontTimelineItems") or issue["timelineItems"]
    back = issue.get("backTimelineItems") or {}
    edges = [*front["edges"], *back.get("edges", ())]
    nodes = {
        str(node.get("id") or node): node for edge in edges if edge and (node := edge.get("node"))
    }
    if "totalCount" in front:
        lacks = front["totalCount"] > len(nodes)
    else:
        lacks = front.get("pageInfo", {}).get("hasNextPage") or back.get("pageInfo", {}).get(
            "hasPreviousPage"
        )
    comments = [
        _comment(node, "Comment", "issuecomment-")
        for node in nodes.values()
        if node.get("__typename") == "IssueComment"
    ]
    return Issue(str(issue["title"]), _opening(issue, is_pull), comments, bool(lacks), is_pull)


def issue_in_reply(body: bytes, is_pull: bool) -> Issue | None:
    with suppress(*_MISSHAPEN):
        issue = json.loads(body)
        is_pull = is_pull or "pull_request" in issue
        return Issue(
            str(issue["title"]),
            _opening(issue, is_pull),
            lacks_comments=issue.get("comments") != 0,
            is_pull=is_pull,
            has_review_comments=issue.get("review_comments") != 0,
        )
    return None


def comments_in_reply(body: bytes) -> Listed | None:
    with suppress(*_MISSHAPEN):
        if isinstance(items := json.loads(body), list):
            return Listed(list(_listed(items)), len(items))
    return None


def _listed(items: list[_Item]) -> Iterator[Comment]:
    for item in items:
        if "path" in item:
            hunk = "\n".join((item.get("diff_hunk") or "").splitlines()[-_HUNK_LINES:])
            is_reply = "in_reply_to_id" in item
            kind = f"{'Reply' if is_reply else 'Review comment'} on {item['path']}"
            code = f"<pre>{escape(hunk)}</pre>" if hunk and not is_reply else ""
            yield _comment(item, kind, "discussion_r", code)
        elif "state" not in item:
            yield _comment(item, "Comment", "issuecomment-")
        elif item.get("body") or item["state"] in _VERDICTS:
            yield _comment(item, _VERDICTS.get(item["state"], "Review"), "pullrequestreview-")


def _opening(issue: _Item, is_pull: bool) -> Comment:
    kind = "pull request" if is_pull else "issue"
    state = "merged" if issue.get("merged") else issue.get("state") or ""
    return _comment(issue, f"{state} {kind}".strip().capitalize(), "issue-")


def _comment(item: _Item, kind: str, anchor_prefix: str, before: str = "") -> Comment:
    """The page's data and the API name the same things differently."""
    author = (item.get("author") or item.get("user") or {}).get("login") or "ghost"
    time = str(item.get("createdAt") or item.get("created_at") or item.get("submitted_at") or "")
    html = item.get("bodyHTML") or item.get("body_html") or paragraphs(item.get("body") or "")
    number = item.get("databaseId") or item.get("id")
    label = f"{kind} by {author}, {time[:10]}" if time else f"{kind} by {author}"
    anchor = f"{anchor_prefix}{number}" if isinstance(number, int) else ""
    return Comment(time, Post(label, before + html, anchor))
