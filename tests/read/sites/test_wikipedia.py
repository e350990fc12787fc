import pytest
import turbohtml

from standin.proxy import Reply

pytestmark = pytest.mark.anyio
ARTICLE = (
    '<h2>潮汐<span class="mw-editsection">[編集]</span></h2>'
    '<p>月による。<sup class="reference">[1]</sup>m<sup>2</sup></p>'
    '<table class="infobox"><tr><td>周期</td></tr></table>'
    '<ol class="references"><li>出典</li></ol><div class="navbox">海洋</div>'
)


async def test_only_wikipedia_comes_with_a_selector_for_its_clutter(fetcher, web):
    web.hosts["ja.m.wikipedia.org"] = web.hosts["notwikipedia.org"] = Reply(ARTICLE)
    download = await fetcher.get("https://ja.m.wikipedia.org/wiki/潮汐", timeout=20)
    clutter = turbohtml.parse(ARTICLE).select(download.clutter)
    assert [element.text for element in clutter] == ["[編集]", "[1]", "出典", "海洋"]
    assert (await fetcher.get("notwikipedia.org/wiki/Tide", timeout=20)).clutter == ""
