import codecs
import contextlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.extract import Redirected, extract
from mcpsurfr.extract.html.reader import read_html
from mcpsurfr.faults import Cause, Fault, Unreadable
from mcpsurfr.page import Download
from mcpsurfr.read.response import PageResponse
from mcpsurfr.text import visible
from tests.extract.pages import ENGLISH, JAPANESE, URL, main_text, paragraphs, read, site


@pytest.mark.parametrize(
    ("charset", "text"),
    [
        ("Shift_JIS", JAPANESE[0]),
        ("EUC-JP", JAPANESE[0]),
        ("EUC-KR", "사리는 보름과 그믐 이틀 뒤에 일어납니다."),
        ("GBK", "大潮出现在新月和满月之后两天左右。"),
        ("windows-1251", "Сизигийный прилив наступает через два дня."),
    ],
)
def test_a_charset_named_only_in_meta_reads_like_utf8(charset, text):
    html = site(f"<p>{text}</p>", head=f'<meta charset="{charset}">')
    assert main_text(html.encode(charset)) == f"# Tides\n\n{text}"


CLEAN = site(f"<p>Marée\nhaute. {JAPANESE[0]}</p><pre>a\n  b</pre>")


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        (CLEAN.encode(), None),
        (CLEAN.encode(), "no-such-charset"),
        (CLEAN.encode(), "\ud800\0"),
        (codecs.BOM_UTF8 + CLEAN.encode(), "iso-8859-1"),
        (CLEAN.encode("utf-16"), None),
        (CLEAN.replace("\n", "\r\n").encode(), None),
        (CLEAN.replace("\n", "\r").encode(), None),
        (re.sub(r"</?\w+", lambda tag: tag[0].upper(), CLEAN).encode(), None),
    ],
    ids=range(8),
)
def test_a_page_as_people_save_it_reads_like_a_clean_one(body, charset):
    expected = f"# Tides\n\nMarée haute. {JAPANESE[0]}\n\n```\na\n  b\n```"
    assert main_text(body, charset=charset) == expected


def test_a_page_cut_inside_a_character_is_still_utf8():
    response = PageResponse()
    response.status, response.broken_off = 200, Fault(Cause.CONNECTION_LOST)
    response.take_body(f"<p>{JAPANESE[0] * 3}".encode()[:-1])
    page = extract(response.download(URL))
    assert page.truncated
    assert page.blocks[0].text == (JAPANESE[0] * 3)[:-1]


def test_a_page_of_too_many_blocks_is_cut_and_says_so(monkeypatch):
    monkeypatch.setattr("mcpsurfr.extract.html.walk.MAX_BLOCKS", 3)
    page = read(paragraphs(ENGLISH))
    assert page.truncated
    assert [block.text for block in page.blocks] == ENGLISH[:3]


def test_posts_in_noscript_are_read_when_the_body_is_empty():
    html = f'<div id="app"></div><noscript>{paragraphs(ENGLISH)}</noscript><script></script>'
    assert main_text(html) == "\n\n".join(ENGLISH)


def test_json_ld_is_read_when_the_body_is_empty():
    data = {"@graph": [{"headline": "Tides", "articleBody": "\n".join(ENGLISH[:2])}]}
    html = f'<script type="application/ld+json">{json.dumps(data)}</script><div id="root"></div>'
    assert main_text(html) == "\n\n".join(["## Tides", *ENGLISH[:2]])


@pytest.mark.parametrize("content", ["0; url=/new", "2;URL='../new'", " 0 , /new"])
def test_a_refresh_on_an_empty_page_is_a_redirect(content):
    with pytest.raises(Redirected) as raised:
        read(f'<meta http-equiv="Refresh" content="{content}"><p>This page has moved.</p>')
    assert raised.value.url == "https://harbour.example/new"


@pytest.mark.parametrize("content", ["300", "0; url=tides", "0; url=file:///etc/hosts", "900;/out"])
def test_a_reload_or_a_refresh_that_leaves_the_web_is_not_followed(content):
    assert main_text(f'<meta http-equiv="refresh" content="{content}"><p>4 m</p>') == "4 m"


def test_a_refresh_on_a_full_page_is_ignored():
    head = '<meta http-equiv="refresh" content="0; url=/new">'
    assert ENGLISH[0] in main_text(site(paragraphs(ENGLISH), head))


TAGS = "a b br code del div h2 li math msup nav noscript ol p pre q sup table td th tr ul button"
ATTRIBUTES = ["", " href=/a", " hidden", " colspan=2", " rowspan=0", " class=line", " id=S:0"]
SOUP = st.lists(
    st.builds("<{}{}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES))
    | st.builds("</{}>".format, st.sampled_from(TAGS.split()))
    | st.text("ab 潮\n\x01\x06`[]()|#1.", max_size=6),
    max_size=40,
).map("".join)


@given(SOUP)
def test_any_markup_gives_clean_blocks_or_a_reason(html):
    with contextlib.suppress(Unreadable):
        blocks = read_html(Download(URL, "html", html.encode())).blocks
        assert any(block.main for block in blocks)
        for block in blocks:
            assert block.text.strip()
            assert visible(block.text + block.linked) == block.text + block.linked
            assert block.kind not in ("row", "heading") or "\n" not in block.text
