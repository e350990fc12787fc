import pytest

from mcpsurfr.extract import extract
from mcpsurfr.page import Download
from tests.extract.pages import ENGLISH, paragraphs, site

SITE = "https://harbour.example"


def next_page(path, html):
    body = site(paragraphs(ENGLISH) + html).encode()
    return extract(Download(SITE + path, "html", body)).next_page.removeprefix(SITE)


@pytest.mark.parametrize(
    ("path", "form", "following"),
    [
        ("/tides", '<link rel="next" href="{}">', "/tides/2/"),
        ("/tides?page=2", '<a href="?page=1">1</a><a href="{}">Weiter</a>', "/tides?page=3"),
        ("/tides.html", '<a href="{}">下一页</a>', "/tides_2.html"),
        ("/news/123.html", '<a href="{}">下一页</a>', "/news/123_2.html"),
        ("/news/123_2.html", '<a href="{}">下一页</a>', "/news/123_3.html"),
        ("/read?id=4", '<a href="{}">Suivant »</a>', "/read?id=4&s=2"),
        ("/tides/page/4/", '<nav><a href="{}">Seuraava</a></nav>', "/tides/page/5/"),
        ("/how-tides-work/2", '<a href="{}">次へ</a>', "/how-tides-work/3"),
        ("/topic?t=7", '<a rel="next" href="{}">›</a>', "/topic?t=7&start=15"),
        ("/a/7", '<div class="pager"><b>1</b> <a href="{}">2</a> <a href="/c">3</a></div>', "/b"),
        (
            "/tides/2",
            '<ul><li><a href="/tides">1</a><li class="active"><a href="/tides/2">2</a>'
            '<li><a href="{}">3</a></ul>',
            "/tides/3",
        ),
    ],
)
def test_a_page_names_its_continuation(path, form, following):
    assert next_page(path, form.format(following)) == following


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/library/os.html", '<link rel="next" href="io.html"><a href="io.html">next</a>'),
        ("/book/chapter-3", '<a rel="next" href="chapter-4">Next</a>'),
        ("/posts/123", '<a rel="next" href="124">Next</a>'),
        ("/?p=123", '<a rel="next" href="/?p=124">Next</a>'),
        ("/tides", '<a rel="next" href="/tides-2">What the second winter taught the pilots</a>'),
        ("/tides", '<a href="/tides/comment-page-2">Next</a>'),
        ("/tides?page=3", '<div class="pager"><a href="?page=2">2</a> <b>3</b></div>'),
        ("/tides", '<a rel="next" href="https://other.example/tides?page=2">Next</a>'),
    ],
)
def test_another_article_is_no_continuation(path, html):
    assert next_page(path, html) == ""
