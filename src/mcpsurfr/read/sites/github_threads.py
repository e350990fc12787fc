"""A GitHub issue or pull request with every comment.

An issue's page carries its comments as data, which costs none of the API's quota. The API is asked
only for a pull request, and for the middle of a long thread.

https://docs.github.com/en/rest/issues/comments
https://docs.github.com/en/rest/pulls/comments
https://docs.github.com/en/rest/pulls/reviews
"""

import asyncio
import re
from dataclasses import replace
from urllib.parse import urlsplit

from mcpsurfr import urls
from mcpsurfr.extract.threads import thread
from mcpsurfr.page import Download
from mcpsurfr.read.response import Ask
from mcpsurfr.read.sites import github_posts as posts
from mcpsurfr.read.sites.github_api import GitHubApi
from mcpsurfr.read.sites.github_posts import Comment, Issue
from mcpsurfr.workers import Workers

_PATH = re.compile(r"/(?P<repository>[\w-]+/[\w.-]+)/(?P<kind>issues|pull)/(?P<number>\d{1,9})/?")
_WITH_HTML = "application/vnd.github.full+json"
_PER_PAGE = 100
# Of one list. More reads a longer thread, and spends more of the hour's 60 requests.
_MOST_PAGES = 10
_SOME_MISSING = "some comments are missing: GitHub's API did not list them all"
_MAY_BE_MISSING = "comments may be missing: GitHub's API did not answer"


class GitHubThreads:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api

    async def complete(self, download: Download, workers: Workers, ask: Ask) -> Download:
        place = _PATH.fullmatch(urlsplit(download.url).path)
        if not place or urls.host(download.url).removeprefix("www.") != "github.com":
            return download
        asking = _Asking(self._api, workers, ask, place["repository"], place["number"])
        is_pull = place["kind"] == "pull"
        issue = await workers.run(posts.issue_in_page, download.body) or await asking.issue(is_pull)
        if not issue:
            return replace(download, gaps=(*download.gaps, _MAY_BE_MISSING))

        comments, is_whole = await asking.comments(issue)
        if not is_whole and not comments and is_pull:
            # Unlike an issue's, its page shows most of the comments.
            return replace(download, gaps=(*download.gaps, _MAY_BE_MISSING))
        in_order = [issue.opening, *sorted(comments, key=lambda comment: comment.time)]
        body = thread(issue.title, issue.opening.time, (comment.post for comment in in_order))
        gaps = () if is_whole else (_SOME_MISSING,)
        return Download(download.url, "html", body, "utf-8", content_only=True, gaps=gaps)


class _Asking:
    def __init__(
        self, api: GitHubApi, workers: Workers, ask: Ask, repository: str, number: str
    ) -> None:
        self._api = api
        self._workers = workers
        self._ask = ask
        self._issue = f"/repos/{repository}/issues/{number}"
        self._pull = f"/repos/{repository}/pulls/{number}"

    async def issue(self, is_pull: bool) -> Issue | None:
        """Every pull request is an issue too, but only its own record counts its reviews."""
        for path in (self._pull, self._issue) if is_pull else (self._issue,):
            response = await self._api.get(self._ask, path, _WITH_HTML)
            if response.ok:
                return await self._workers.run(posts.issue_in_reply, bytes(response.body), is_pull)
            if response.status != 404:
                break
        return None

    async def comments(self, issue: Issue) -> tuple[list[Comment], bool]:
        """Those that could be had, and whether they are all."""
        paths = [f"{self._issue}/comments"] if issue.lacks_comments else []
        if issue.is_pull:
            paths.append(f"{self._pull}/reviews")
        if issue.is_pull and issue.has_review_comments:
            paths.append(f"{self._pull}/comments")
        lists = await asyncio.gather(*map(self._list, paths))
        listed = [comment for comments, _ in lists for comment in comments]
        known = {_identity(comment) for comment in listed}
        others = [comment for comment in issue.comments if _identity(comment) not in known]
        return listed + others, all(is_whole for _, is_whole in lists)

    async def _list(self, path: str) -> tuple[list[Comment], bool]:
        comments: list[Comment] = []
        for number in range(1, _MOST_PAGES + 1):
            query = f"?per_page={_PER_PAGE}&page={number}"
            response = await self._api.get(self._ask, path + query, _WITH_HTML)
            if not response.ok:
                break
            listed = await self._workers.run(posts.comments_in_reply, bytes(response.body))
            if not listed:
                break
            if listed.comments and listed.comments[0] in comments:
                return comments, True
            comments += listed.comments
            link = response.headers.get("link")
            if not ('rel="next"' in link if link else listed.count == _PER_PAGE):
                return comments, True
        return comments, False


def _identity(comment: Comment) -> tuple[str, str]:
    return comment.post.label, comment.time
