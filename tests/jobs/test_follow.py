import pytest

from mcpsurfr.jobs import follow
from standin.proxy import Reply
from standin.web import framed
from tests.server.scene import (
    ANSWER,
    HANG,
    QUESTION,
    article,
    error_of,
    fetches,
    ours,
    quoted,
    text_of,
)

pytestmark = pytest.mark.anyio
SITE = "https://birds.example"
FRONT = f"{SITE}/guide/"


def listing(*links):
    items = "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in links)
    return Reply(framed("Guide", f"<p>Welcome to the guide, which has these parts.</p><ul>{items}"))


@pytest.fixture(autouse=True)
def answer(web):
    web.pages[f"{FRONT}p7"] = Reply(framed("At sea", f"<p>{ANSWER}</p>{article('a', 3)}"))


async def followed(client):
    return await text_of(client, "read_url", url=FRONT, query=QUESTION, follow=True)


def paths(proxy):
    return {request.url.removeprefix(SITE) for request in proxy.requests}


async def test_only_the_fitting_links_of_the_site_are_read(client, web, proxy):
    elsewhere = ("https://other.example/dive", "Emperor penguins dive deep")
    picture = ("dive.png", "Emperor penguins dive")
    web.pages[FRONT] = listing(("p1", "Nests"), ("p7", "Diving"), elsewhere, picture)
    text = await followed(client)
    assert ANSWER in quoted(text) and f"{FRONT}p7" in text
    assert paths(proxy) == {"/guide/", "/guide/p7", "/robots.txt", "/llms.txt", "/guide/llms.txt"}


async def test_an_index_leads_on(client, web):
    web.pages[FRONT] = listing(("p1", "Nests"), ("all", "Index"))
    web.pages[f"{FRONT}all"] = listing(("p1", "eggs"), ("p7#depth", "dive, depth of"))
    assert ANSWER in quoted(await followed(client))


async def test_llms_txt_names_pages_that_the_front_page_does_not(client, web):
    web.pages[FRONT] = listing(("p1", "Nests"))
    guide = "# Birds\n\n- [Eggs](/guide/p1): nests\n- [At sea](/guide/p7): how deep they dive\n"
    web.pages[f"{SITE}/llms.txt"] = Reply(guide, content_type="text/plain")
    assert ANSWER in quoted(await followed(client))


async def test_llms_txt_stands_in_for_a_front_page_that_is_empty(connect, web):
    web.pages[FRONT] = Reply('<div id="root"></div><script src="/app.js"></script>')
    async with connect(browser="off") as client:
        error = await error_of(client, "read_url", url=FRONT, query=QUESTION, follow=True)
        assert "JavaScript" in error
        web.pages[f"{FRONT}llms.txt"] = Reply("- [Diving](p7)\n", content_type="text/plain")
        assert ANSWER in quoted(await followed(client))


async def test_robots_txt_is_obeyed(client, web, proxy):
    web.pages[FRONT] = listing(("p7", "Diving"))
    rules = "User-agent: *\nDisallow: /*/p7\n"
    web.pages[f"{SITE}/robots.txt"] = Reply(rules, content_type="text/plain")
    assert "robots.txt" in ours(await followed(client), "warnings")
    assert not fetches(proxy, f"{FRONT}p7")


async def test_a_site_that_forbids_what_it_lacks_has_not_refused_us(client, web):
    web.hosts["birds.example"] = Reply("No", 403)
    web.pages[FRONT] = listing(("p7", "Diving"))
    assert ANSWER in quoted(await followed(client))


async def test_few_pages_are_read_and_a_slow_one_is_left(client, web, proxy, monkeypatch):
    monkeypatch.setattr(follow, "_HOP_S", 2)
    many = [(f"q{n}", f"Penguins {n}") for n in range(60)]
    web.pages[FRONT] = listing(("slow", "Emperor penguins dive deep"), ("p7", "Diving"), *many)
    web.pages[f"{FRONT}slow"] = HANG
    text = await followed(client)
    assert ANSWER in quoted(text) and "too slow" in ours(text, "warnings")
    assert len(proxy.requests) == 4 + sum(follow.PAGES_BY_HOP)


async def test_follow_without_a_query_is_said_to_be_unused(client, web):
    web.pages[FRONT] = listing(("p7", "Diving"))
    assert "follow" in ours(await text_of(client, "read_url", url=FRONT, follow=True), "warnings")
