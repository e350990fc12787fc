import pytest

from mcpsurfr.extract.markdown import markdown
from mcpsurfr.faults import Unreadable
from mcpsurfr.page import Page
from standin.proxy import Reply

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
HELLO = OK + b"Content-Length: 12\r\n\r\n<p>Hello</p>"
PARAGRAPHS = b"<p>Tides follow the moon, and the sun a little.</p>" * 40


def redirect(location, *headers):
    return Reply(status=302, headers=(("location", location), *headers))


async def failure(fetcher, url, timeout=20):
    with pytest.raises(Unreadable) as caught:
        await fetcher.get(url, timeout=timeout)
    return caught.value


async def reason(fetcher, url, timeout=20):
    return str(await failure(fetcher, url, timeout))


def text_of(page):
    assert isinstance(page, Page), str(page)
    return markdown((block for block in page.blocks if block.main), links=True)


def html(body, head="", **options):
    return Reply(f"<!doctype html><html><head>{head}</head><body>{body}</body></html>", **options)
