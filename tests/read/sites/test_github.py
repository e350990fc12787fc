import time

import pytest

from standin.proxy import Reply
from tests.read.replies import reason, redirect

pytestmark = pytest.mark.anyio
REPOSITORY = "https://github.com/ada/tides.js"
API = "https://api.github.com/repos/ada/tides.js"
RAW = "https://raw.githubusercontent.com/ada/tides.js"
TEXT = Reply("# Tides\n", content_type="text/plain; charset=utf-8")


@pytest.fixture(autouse=True)
def ordinary_page(web):
    web.hosts["github.com"] = Reply("<p>The page</p>")


@pytest.mark.parametrize(
    ("page", "source"),
    [
        ("/blob/main/docs/a%20b.md?plain=1#L3", f"{RAW}/main/docs/a%20b.md"),
        ("/raw/refs/heads/fix/x/a.py", f"{RAW}/refs/heads/fix/x/a.py"),
        ("", f"{API}/readme"),
        (".git", f"{API}/readme"),
        ("/?tab=readme-ov-file#usage", f"{API}/readme"),
        ("/tree/v2/docs/", f"{API}/readme/docs?ref=v2"),
    ],
)
async def test_files_and_readmes_come_raw_in_one_request(fetcher, web, proxy, page, source):
    web.pages[source] = TEXT
    download = await fetcher.get(REPOSITORY + page, timeout=20)
    assert (download.url, download.kind, download.body) == (REPOSITORY + page, "text", b"# Tides\n")
    assert len(proxy.requests) == 1


async def test_a_renamed_repository_is_followed_with_the_raw_media_type(fetcher, web, proxy):
    web.pages[f"{API}/readme"] = redirect("/repositories/7/readme")
    web.pages["https://api.github.com/repositories/7/readme"] = TEXT
    assert (await fetcher.get(REPOSITORY, timeout=20)).url == REPOSITORY
    assert proxy.requests[-1].headers.get_all("accept") == ["application/vnd.github.raw+json"]


async def test_a_rule_applies_after_a_redirect(fetcher, web):
    web.hosts.update({"short.example": redirect(REPOSITORY), "api.github.com": TEXT})
    download = await fetcher.get("short.example", timeout=20)
    assert (download.url, download.kind) == (REPOSITORY, "text")


@pytest.mark.parametrize(
    "path", ["ada", "ada/tides/issues/1", "topics/tides", "ada/tides?tab=MIT-1-ov-file"]
)
async def test_other_pages_are_fetched_as_they_are(fetcher, proxy, path):
    await fetcher.get(f"https://github.com/{path}", timeout=20)
    assert [request.host for request in proxy.requests] == ["github.com"]


async def test_a_spent_quota_is_left_alone(fetcher, web, proxy):
    limits = (("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", str(int(time.time()) + 900)))
    web.hosts["api.github.com"] = Reply("{}", 403, "application/json", headers=limits)
    web.hosts["raw.githubusercontent.com"] = TEXT
    for url in [REPOSITORY, REPOSITORY + "2"]:
        assert (await fetcher.get(url, timeout=20)).kind == "text"
    asked = [request.url for request in proxy.requests]
    assert asked == [f"{API}/readme", f"{RAW}/HEAD/README.md", f"{RAW}2/HEAD/README.md"]


@pytest.mark.parametrize(
    "reply",
    [Reply("No", 404), Reply("Late", delay=60), Reply("version https://git-lfs.github.com/spec")],
)
async def test_the_page_stands_in_for_a_file_that_cannot_be_had(fetcher, web, reply):
    web.hosts["raw.githubusercontent.com"] = reply
    download = await fetcher.get(f"{REPOSITORY}/blob/main/a.py", timeout=3)
    assert download.body == b"<p>The page</p>"


async def test_a_picture_is_skipped_by_its_type(fetcher, web):
    web.hosts["raw.githubusercontent.com"] = Reply(b"\x89PNG", content_type="image/png")
    assert await reason(fetcher, f"{REPOSITORY}/blob/main/a.png") == "unsupported type image/png"
