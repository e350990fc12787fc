import json

import pytest

from tests.read.replies import html, redirect, text_of

pytestmark = pytest.mark.anyio
URL = "https://www.youtube.com/watch?v=aaaaaaaaaa1"
ABOUT = 'We true a wheel.\n\n0:00 "Spokes" <b>first</b>};\n2:10 Aim for 110 kgf.'
PLAYER = json.dumps(
    {"videoDetails": {"title": "Truing", "author": "Shed", "shortDescription": ABOUT}}
)
AROUND = [
    {"videoPrimaryInfoRenderer": {"title": {"runs": [{"text": "Truing"}]}}},
    {"videoSecondaryInfoRenderer": {"attributedDescription": {"content": ABOUT}}},
]
ESCAPED = "".join(c if c.isalnum() else f"\\x{ord(c):02x}" for c in PLAYER)


@pytest.mark.parametrize(
    "script",
    [
        f"var ytInitialPlayerResponse = null; var ytInitialPlayerResponse = {PLAYER};var a = {{}};",
        f'window["ytInitialData"] = {json.dumps({"contents": AROUND})};',
        f"var ytInitialData = '{ESCAPED}';",
    ],
    ids=["player", "withheld", "phone"],
)
async def test_a_video_has_its_title_and_whole_description(read, web, script):
    web.pages[URL] = html(f"<script>{script}</script>")
    page = await read(URL)
    assert page.title == "Truing" and "110 kgf" in text_of(page) and "<b>first" in text_of(page)
    assert "transcript" in page.gaps[0]


@pytest.mark.parametrize("url", ["youtu.be/aaaaaaaaaa1", "youtube-nocookie.com/embed/aaaaaaaaaa1"])
async def test_a_short_or_embedded_link_leads_to_the_video(read, web, url):
    web.hosts["youtu.be"] = redirect(URL)
    web.pages[URL] = html(f"<script>var ytInitialPlayerResponse = {PLAYER};</script>")
    assert "Description, by Shed" in text_of(await read(url))
