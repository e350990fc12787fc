from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr import urls
from mcpsurfr.results import Filters

PIECES = [
    *"/\\?#@:.[]%&= \t\n<>-0ßあ。\u200b",
    "http://",
    "0x",
    "::1",
    "a.com",
    "amp",
    "www.",
    "%2e",
]
url_like = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("https://example.com/view?id=1&q=C%2B%2B", "https://example.com/view?id=1&q=C%2B%2B"),
        ("https://example.com/a%2fb/(c)?d[]=|#e", "https://example.com/a%2fb/(c)?d[]=|#e"),
        ("  <HTTP://Example.COM/Path>\n", "http://example.com/Path"),
        ('\u3000"example.com/a"', "https://example.com/a"),
        ("example.com:8080/a", "https://example.com:8080/a"),
        ("intranet:8080", "https://intranet:8080"),
        ("//example.com/a", "https://example.com/a"),
        ("https:/example.com", "https://example.com"),
        ("example.com/go?to=http://b.org", "https://example.com/go?to=http://b.org"),
        ("https://example.com/a b/猫?q=é", "https://example.com/a%20b/%E7%8C%AB?q=%C3%A9"),
        ("https://example.com/a\x1b\u202eb", "https://example.com/a%1B%E2%80%AEb"),
        ("https://example.com/wrapped\r\nline", "https://example.com/wrappedline"),
        ("https://日本語。ＪＰ/", "https://xn--wgv71a119e.jp/"),
        ("https://雜草工作室.香港", "https://xn--2qq421aovb6v1e3pu.xn--j6w193g"),
        ("https://faß.de", "https://xn--fa-hia.de"),
        ("https://example.com\\@other.org/", "https://example.com/@other.org/"),
        ("http://[2001:DB8:0::1]:81/", "http://[2001:db8::1]:81/"),
    ],
)
def test_urls_are_read_as_people_write_them(text, url):
    assert urls.parse(text) == url


@pytest.mark.parametrize(
    "name",
    ["2130706433", "0x7f000001", "0X7F.1", "0177.0.0.01", "127.1", "127.0.0.1.", "１２７。0.0.%31"],
)
def test_every_spelling_of_an_address_becomes_the_plain_one(name):
    assert urls.parse(f"http://{name}/") == "http://127.0.0.1/"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file:///notes.txt", "scheme"),
        ("FTP://example.com", "scheme"),
        ("javascript:alert(1)", "scheme"),
        ("mailto:a@example.com", "scheme"),
        ("C:\\notes.txt", "scheme"),
        ("", "no host"),
        ("https://", "no host"),
        ("/just/a/path", "no host"),
        ("how do I sort a list", "host is not"),
        ("http://a..b/", "host is not"),
        ("http://1.2.3.256/", "host is not"),
        ("http://1.2.3.4.5/", "host is not"),
        ("http://[::1%25eth0]/", "host is not"),
        ("http://[::1]58/", "host is not"),
        ("http://[::1]example.com/", "host is not"),
        ("http://a%2fb.com/", "host is not"),
        ("http://example.com:99999/", "port"),
        ("http://example.com:http/", "port"),
        ("http://me:secret@example.com/", "password"),
        pytest.param("example.com/" + "a" * 9000, "longer than 8,192", id="long"),
        pytest.param("example.com/" + "猫" * 1000, "longer than 8,192", id="long-once-escaped"),
    ],
)
def test_what_is_no_web_address_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        urls.parse(text)


@given(url_like)
def test_a_parsed_url_is_plain_and_stays_as_it_is(text):
    key = urls.identity(text)
    try:
        url = urls.parse(text)
    except ValueError:
        assert urls.host(text) == ""
        return
    assert all("!" <= character <= "~" for character in url)
    assert urls.parse(url) == url
    assert urlsplit(url).hostname.removesuffix(".") == urls.host(text)
    assert urls.identity(url) == key


@pytest.mark.parametrize(
    ("tail", "kept"),
    [
        ("?utm_source=x&q=C%2B%2B&FBCLID=1&b#top", "?q=C%2B%2B&b#top"),
        ("?gclid=1&utm_medium=a", ""),
        ("?ref=main&source=a&&q=utm_source", "?ref=main&source=a&&q=utm_source"),
        ("#a?utm_source=x", "#a?utm_source=x"),
        ("?", "?"),
    ],
)
def test_only_tracking_parameters_are_dropped(tail, kept):
    assert urls.without_tracking("https://a.com/" + tail) == "https://a.com/" + kept


@pytest.mark.parametrize(
    "variant",
    [
        "http://WWW.example.com:80/news/caf%c3%a9-to-close/#comments",
        "https://example.com.:443/news/café-to-close?utm_source=feed",
        "https://m.example.com/%6Eews/café-to-close",
        "https://amp.example.com/news/café-to-close?amp=1",
        "https://example.com/news/café-to-close/amp/",
        "https://example.com/news/café-to-close.amp",
        "https://example.com/amp/news/café-to-close",
        "https://www.google.co.jp/amp/s/www.example.com/news/café-to-close/amp",
        "https://example-com.cdn.ampproject.org/c/s/example.com/news/café-to-close?outputType=amp",
    ],
)
def test_the_urls_of_one_page_share_an_identity(variant):
    assert urls.identity(variant) == urls.identity("https://example.com/news/café-to-close")


def test_only_one_amp_cache_is_unwrapped():
    assert urls.identity("Google.fr/amp/" * 500 + "a.com").lower().count("google") == 499


def test_mobile_wikipedia_is_wikipedia():
    mobile = urls.identity("https://en.m.wikipedia.org/wiki/Go_%28game%29")
    assert mobile == urls.identity("https://en.wikipedia.org/wiki/Go_(game)")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.com/Page", "a.com/page"),
        ("a.com/?id=1", "a.com/?id=2"),
        ("a.com/?q=C%2B%2B", "a.com/?q=C++"),
        ("a.com/x%2Fy", "a.com/x/y"),
        ("a.com:8443/", "a.com/"),
        ("a.com/#/install", "a.com/#/usage"),
        ("a.com/tags/amp", "a.com/tags"),
        ("a.com/amp/guide", "a.com/guide"),
        ("a.com/?amp=20", "a.com/"),
        ("amp.dev", "dev"),
        ("m.github.io", "github.io"),
        ("m.co.uk", "amp.co.uk"),
        ("m.herokuapp.com", "amp.herokuapp.com"),
        ("m.substack.com", "substack.com"),
        ("en.m.wikipedia.org/wiki/Go", "de.m.wikipedia.org/wiki/Go"),
    ],
)
def test_different_pages_keep_different_identities(one, other):
    assert urls.identity(one) != urls.identity(other)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("https://www.Example.com/", "example.com"),
        ("https://www.Example.com/x/?a=1#b", "example.com/x"),
        ("site:docs.python.org/3.11/*", "docs.python.org/3.11"),
        ("www.nhs.uk", "www.nhs.uk"),
        (" *.example.com ", "example.com"),
        ("https://*.example.com/*", "example.com"),
        ("Site: docs.example.com", "docs.example.com"),
        (".gov", "gov"),
        ("www.www.example.com", "example.com"),
        ("www.gov.uk", "www.gov.uk"),
        ("日本語.jp", "xn--wgv71a119e.jp"),
    ],
)
def test_domains_are_read_as_people_type_them(text, domain):
    assert urls.domain(text) == domain


@pytest.mark.parametrize(
    "text", ["", "*", "site:", "two words", "a.com,b.com", "ftp://a.com", "[2::]", "2024"]
)
def test_nonsense_is_no_domain(text):
    with pytest.raises(ValueError, match="is not a domain"):
        urls.domain(text)


def test_a_domain_holds_itself_and_its_subdomains_only():
    domains = ["example.com", "gov"]
    for inside in ["https://EXAMPLE.com.:8/", "https://a.b.example.com", "https://nasa.gov"]:
        assert urls.within(inside, domains)
    for outside in ["https://notexample.com", "https://example.com.a.org/example.com", "", "::"]:
        assert not urls.within(outside, domains)


@pytest.mark.parametrize(
    ("path", "inside"),
    [
        ("/3.11", True),
        ("/3.11/library/os.html?a=1", True),
        ("/3%2E11/", True),
        ("/3.110", False),
        ("/3/3.11", False),
        ("/3.11/../3.12/", False),
        ("/?v=/3.11", False),
    ],
)
def test_a_path_holds_by_whole_segments(path, inside):
    url, domains = f"https://docs.python.org{path}", (urls.domain("docs.python.org/3.11/"),)
    assert urls.admitted(url, Filters(include_domains=domains)) == inside
    assert urls.admitted(url, Filters(exclude_domains=domains)) != inside


def test_a_path_holds_in_any_case_and_script():
    assert urls.within("https://github.com/Python/CPython", [urls.domain("github.com/python")])
    assert urls.within("https://a.jp/%e7%8c%ab/1", [urls.domain("a.jp/猫")])


@pytest.mark.parametrize(
    "written",
    [
        "[the guide](https://a.example/x_(y))",
        "[https://b.example/](https://a.example/x_(y)).",
        '[a [b] c](https://a.example/x_(y) "A (short) title")',
        "[guide]( <https://a.example/x_(y)> 'Title' )",
        r"[guide](https://a.example/x\_\(y\))",
        "![chart](a.example/x_(y))",
        "[![badge](https://b.example/b.svg)](https://a.example/x_(y))",
        "**[guide](https://a.example/x_(y))**",
        "`[guide](https://a.example/x_(y))`",
        "- [1](https://a.example/x_(y)): the guide",
        '[1]: https://a.example/x_(y) "Title"',
        "[https://a.example/x_(y)]",
        "[https://a.example/x_(y)][1]",
    ],
)
def test_a_markdown_link_is_read_as_its_address(written):
    assert urls.parse(written) == "https://a.example/x_(y)"
