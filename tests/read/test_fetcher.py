import pytest

from mcpsurfr.faults import Kind
from mcpsurfr.page import Download
from standin.proxy import Reply
from tests.read.replies import HELLO, failure, reason, redirect

pytestmark = pytest.mark.anyio


async def test_a_page_arrives_unchanged_from_a_browser_like_request(fetcher, web, proxy):
    url, body = "https://a.example/view?id=1&q=C%2B%2B", "<p>猫</p>".encode("shift_jis")
    web.pages[url] = Reply(body, content_type='Text/HTML; Charset="Shift_JIS"')
    assert await fetcher.get(f" <{url}> ", timeout=20) == Download(url, "html", body, "shift_jis")
    assert "Chrome/" in proxy.requests[0].headers["user-agent"]


async def test_the_address_to_cite_is_where_the_redirects_ended(fetcher, web):
    web.pages["http://a.example/old/page"] = redirect("../new page?q=C%2B%2B")
    unescaped = "HTTPS://B.example/猫".encode().decode("latin-1")
    web.pages["http://a.example/new%20page?q=C%2B%2B"] = redirect(unescaped)
    web.hosts["b.example"] = Reply("Hello")
    page = await fetcher.get("http://a.example/old/page", timeout=20)
    assert (page.url, page.body) == ("https://b.example/%E7%8C%AB", b"Hello")


async def test_cookies_last_for_one_fetch_and_stay_with_their_site(fetcher, web, proxy):
    def gate(request):
        if request.headers["cookie"]:
            return redirect("https://b.example/")
        return redirect("/", ("set-cookie", "seen=1; Secure; HttpOnly"))

    web.hosts.update({"a.example": gate, "b.example": Reply("Hello")})
    for _ in range(2):
        await fetcher.get("https://a.example/", timeout=20)
    assert [request.headers["cookie"] for request in proxy.requests] == [None, "seen=1", None] * 2


async def test_early_hints_are_not_the_reply(direct, serve):
    server = serve(b"HTTP/1.1 103 Early Hints\r\nContent-Type: image/png\r\n\r\n" + HELLO)
    assert (await direct.get(server.url, timeout=20)).body == b"<p>Hello</p>"


@pytest.mark.parametrize(
    ("reply", "words", "refused"),
    [
        (Reply("No", 403), "blocked (HTTP 403)", True),
        (Reply("No", 429), "rate limited (HTTP 429)", True),
        (Reply("No", 503, headers=(("cf-mitigated", "challenge"),)), "blocked (HTTP 503)", True),
        (Reply("No", 404), "not found (HTTP 404)", False),
        (Reply("No", 503), "server error (HTTP 503)", False),
        (Reply("Nowhere", 302), "no page (HTTP 302)", False),
        (Reply(" \n"), "empty page", False),
        (redirect("http://[words"), "redirect to something other than an http(s) URL", False),
    ],
)
async def test_a_failure_has_a_reason_in_our_own_words(fetcher, web, reply, words, refused):
    web.hosts["a.example"] = reply
    error = await failure(fetcher, "a.example")
    assert (str(error), error.fault.kind is Kind.REFUSAL) == (words, refused)


async def test_a_bad_url_is_unreadable_like_any_other(fetcher):
    assert await reason(fetcher, "https://") == "the URL has no host"


async def test_a_pdf_is_a_pdf_under_any_type(fetcher, web):
    body = b"%PDF-1.7\n" + bytes(range(256)) * 50
    web.hosts["a.example"] = Reply(body, content_type="application/octet-stream")
    page = await fetcher.get("a.example/download?id=1", timeout=20)
    assert (page.kind, page.body) == ("pdf", body)
