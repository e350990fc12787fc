import json

import pytest

from standin.proxy import Reply
from tests.read.replies import html, text_of

pytestmark = pytest.mark.anyio
SITE, API = "https://github.com/ada/tides", "https://api.github.com/repos/ada/tides"


def when(n):
    return f"2026-02-03T10:{n // 60:02}:{n % 60:02}Z"


def issue_page(front, back, total):
    def timeline(numbers):
        nodes = [
            {"__typename": "IssueComment", "id": f"IC_{n}", "databaseId": n, "createdAt": when(n)}
            | {"author": {"login": f"user{n}"}, "bodyHTML": f"<h2>Note</h2><p>Said {n}.</p>"}
            for n in numbers
        ]
        return {"totalCount": total, "edges": [{"node": node} for node in nodes]}

    issue = {"title": "Export stops", "state": "OPEN", "author": None, "bodyHTML": "It stops."}
    issue |= {"frontTimelineItems": timeline(front), "backTimelineItems": timeline(back)}
    data = {
        "payload": {
            "preloadedQueries": [{}, {"result": {"data": {"repository": {"issue": issue}}}}]
        }
    }
    return html(f'<script data-target="react-app.embeddedData">{json.dumps(data)}</script>')


def comment(n, **more):
    return {
        "id": n,
        "user": {"login": f"user{n}"},
        "body": f"Said {n}.",
        "created_at": when(n),
    } | more


def serve_api(web, replies):
    def api(request):
        value = replies[request.url.removeprefix(API).partition("?")[0]]
        if isinstance(value, list):
            start = 100 * (int(request.fields["page"][0]) - 1)
            value = value[start : start + 100]
        return Reply(json.dumps(value), content_type="application/json")

    web.hosts["api.github.com"] = api


def labels(page):
    return [block.text.removesuffix(", 2026-02-03") for block in page.blocks if block.level > 1]


async def test_a_short_issue_comes_whole_from_its_page(read, web, proxy):
    web.pages[f"{SITE}/issues/7"] = issue_page([1, 2], [1, 2], 2)
    page = await read(f"{SITE}/issues/7")
    assert labels(page) == ["Open issue by ghost", "Comment by user1", "Comment by user2"]
    assert ("issuecomment-2",) in [block.anchors for block in page.blocks]
    assert "Said 2." in text_of(page) and not page.gaps and len(proxy.requests) == 1


async def test_the_middle_of_a_long_issue_comes_from_the_api(read, web):
    web.pages[f"{SITE}/issues/7"] = issue_page([0, 1], [229], 230)
    serve_api(web, {"/issues/7/comments": list(map(comment, range(230)))})
    page = await read(f"{SITE}/issues/7")
    assert labels(page)[1:] == [f"Comment by user{n}" for n in range(230)] and not page.gaps


async def test_comments_that_cannot_be_had_are_said_to_be_missing(read, web):
    web.pages[f"{SITE}/issues/7"] = issue_page([0], [229], 230)
    web.hosts["api.github.com"] = Reply("{}", 403)
    page = await read(f"{SITE}/issues/7")
    assert "Said 229." in text_of(page) and "missing" in page.gaps[0]


async def test_a_pull_request_has_its_reviews_in_order(read, web):
    web.pages[f"{SITE}/pull/8"] = html("<p>The page</p>")
    replies = {
        "/pulls/8": comment(0, title="Chunk it", state="closed", merged=True, comments=1),
        "/issues/8/comments": [comment(3)],
        "/pulls/8/reviews": [comment(4, state="APPROVED"), comment(1, state="COMMENTED", body="")],
        "/pulls/8/comments": [comment(2, path="export.py", diff_hunk="@@\n+size = 500")],
    }
    serve_api(web, replies)
    page = await read(f"{SITE}/pull/8")
    assert labels(page) == [
        "Merged pull request by user0",
        "Review comment on export.py by user2",
        "Comment by user3",
        "Approval by user4",
    ]
    assert "+size = 500" in text_of(page)


async def test_without_the_api_a_pull_request_is_its_page(read, web):
    web.pages[f"{SITE}/pull/8"] = html("<p>The page</p>")
    web.hosts["api.github.com"] = Reply("[[", content_type="application/json")
    page = await read(f"{SITE}/pull/8")
    assert text_of(page) == "The page" and "missing" in page.gaps[0]
