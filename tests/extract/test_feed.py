import json

import pytest

from tests.extract.files import read, texts

BODY = "<h1>Why</h1><p>It reopens on 3 March, café too.</p>"
RSS = (
    '<rss version="2.0"><channel><title>News</title><item><title>Slip &amp; quay</title>'
    "<link>/n/1</link><pubDate>Sat, 09 Mar 2024 12:00:00 GMT</pubDate>"
    f"<description><![CDATA[{BODY}]]></description></item></channel></rss>"
)
ATOM = (
    '<!-- generated --><feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry>'
    '<title>Slip &amp; quay</title><link href="/n/1"/><updated>2024-03-09T12:00:00Z</updated>'
    f'<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{BODY}</div></content>'
    "</entry></feed>"
)
ITEM = {"title": "Slip & quay", "url": "/n/1", "date_published": "2024-03-09", "content_html": BODY}
JSON = json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": [ITEM]})
LATIN = f'<?xml version="1.0" encoding="ISO-8859-1"?>\n{RSS}'.encode("latin-1")


@pytest.mark.parametrize("declared", ["application/octet-stream", "text/xml", "text/html"])
@pytest.mark.parametrize("body", [RSS, ATOM, JSON, LATIN, RSS.encode("utf-16")], ids=range(5))
def test_an_entry_is_a_section_with_its_date_and_address(body, declared):
    page = read(body, declared)
    assert (page.title, page.date) == ("News", "2024-03-09")
    assert [(block.level, block.text) for block in page.blocks] == [
        (1, "News"),
        (2, "Slip & quay"),
        (0, "2024-03-09 · https://harbour.example/n/1"),
        (3, "Why"),
        (0, "It reopens on 3 March, café too."),
    ]


def test_an_entry_with_open_tags_does_not_swallow_the_next():
    items = [{"title": "One", "content_html": "a<script>"}, {"title": "Two", "content_text": "b"}]
    feed = {"version": "https://jsonfeed.org/version/1", "items": items}
    assert texts(read(json.dumps(feed))) == ["One", "a", "Two", "b"]


def test_what_only_starts_like_a_feed_is_text():
    body = "<feed><hay>3 kg</hay></feed>"
    assert texts(read(body)) == [body]
