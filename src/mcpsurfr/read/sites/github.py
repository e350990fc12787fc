"""GitHub's files and READMEs as raw text.

https://docs.github.com/en/rest/repos/contents
"""

import re
from urllib.parse import urlsplit

from mcpsurfr import urls
from mcpsurfr.page import Download
from mcpsurfr.read.response import Ask, PageResponse
from mcpsurfr.read.sites.github_api import GitHubApi

_RAW = "https://raw.githubusercontent.com"
_PATH = re.compile(
    r"/(?P<repository>(?P<owner>[\w-]+)/[\w.-]+?)(?:\.git)?"
    r"(?:/(?P<view>blob|raw|tree)/(?P<ref>[^/]+)(?P<path>(?:/[^/]+)*))?/?"
)
# GitHub's own pages, which look like repositories. One missing here costs a request.
_NOT_OWNERS = re.compile(
    r"about|advisories|apps|collections|customer-stories|enterprise|features|login|marketplace"
    r"|orgs|readme|resources|security|settings|solutions|sponsors|topics|trending|users"
)
_LFS_POINTER = b"version https://git-lfs."


class GitHub:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api

    def knows(self, url: str) -> bool:
        return _place(url) is not None

    async def read(self, url: str, ask: Ask) -> Download | None:
        place = _place(url)
        assert place
        repository, ref, path = place["repository"], place["ref"], place["path"] or ""
        if place["view"] in ("blob", "raw"):
            response = await ask(f"{_RAW}/{repository}/{ref}{path}")
        else:
            response = await self._readme(repository, ref, path, ask)
        if not response.ok or response.broken_off or not response.body:
            return None
        return None if response.body.startswith(_LFS_POINTER) else response.download(url)

    async def _readme(
        self, repository: str, ref: str | None, folder: str, ask: Ask
    ) -> PageResponse:
        # The API knows the README under any name, but answers only 60 times an hour.
        path = f"/repos/{repository}/readme{folder}" + (f"?ref={ref}" if ref else "")
        response = await self._api.get(ask, path, "application/vnd.github.raw+json")
        if response.ok or response.status == 404:
            return response
        return await ask(f"{_RAW}/{repository}/{ref or 'HEAD'}{folder}/README.md")


def _place(url: str) -> re.Match[str] | None:
    parts = urlsplit(url)
    place = _PATH.fullmatch(parts.path)
    if not place or urls.host(url).removeprefix("www.") != "github.com":
        return None
    # Other tabs of a repository's front page show its licence, security policy and so on.
    other_tab = re.search(r"(?:^|&)tab=(?!readme)", parts.query)
    return None if other_tab or _NOT_OWNERS.fullmatch(place["owner"].lower()) else place
