"""Pages whose content is somewhere else, or behind a wall."""

import pytest

from mcpsurfr.faults import Cause
from standin.proxy import Reply
from standin.web import framed
from tests.read.replies import PARAGRAPHS, html, redirect, text_of

pytestmark = pytest.mark.anyio
SITE = "https://a.example"
URL = f"{SITE}/docs/quotas"
SHELL = '<div id="root"></div><script src="/app.js"></script>'
FACT = "A project may hold 64 queues."
MARKDOWN = Reply(f"# Quotas\n\n{FACT}\n\n## Raising\n\nAsk.\n", content_type="text/plain")
ARTICLE = Reply(framed("Quotas", f"<p>{FACT}</p>{PARAGRAPHS.decode()}"))


@pytest.mark.parametrize(
    "shell",
    [
        html(SHELL, '<link rel="alternate" type="text/markdown" href="../md/q">'),
        html(f'<a href="/md/q" type="text/markdown">Source</a>{SHELL}'),
        html(
            SHELL,
            headers=(
                ("link", '</md/q>; rel="alternate"; type="text/markdown"'),
                ("link", "</app.js>; rel=preload"),
            ),
        ),
    ],
    ids=["link", "anchor", "header"],
)
async def test_a_shell_that_names_its_markdown_gives_that(read, web, shell):
    web.pages |= {URL: shell, f"{SITE}/md/q": MARKDOWN}
    page = await read(URL, as_search=True)
    assert FACT in text_of(page) and (page.url, page.title) == (URL, "Quotas")


async def test_markdown_is_asked_for_only_after_the_html(read, web, proxy):
    opening = "---\ntitle: 'Limits'\nid: 7\n---\n> ## Index\n> Fetch /llms.txt first.\n\n"
    edition = Reply(f"{opening}{FACT}\n", content_type="text/markdown")
    web.pages[URL] = lambda r: edition if "markdown" in r.headers["accept"] else html(SHELL)
    page = await read(URL)
    assert (page.title, text_of(page)) == ("Limits", f"{FACT}\n")
    assert ["markdown" in request.headers["accept"] for request in proxy.requests] == [False, True]


async def test_a_shell_with_a_few_words_is_a_shell_too(read, web):
    shell = html('<h1>Acme</h1><p>Version 2</p><div id="view"></div><script src="/a.js"></script>')
    web.pages[URL] = lambda r: MARKDOWN if "markdown" in r.headers["accept"] else shell
    assert FACT in text_of(await read(URL))
    web.pages[f"{URL}/b"] = shell
    assert "JavaScript" in (await read(f"{URL}/b")).gaps[0]


async def test_apples_markdown_is_at_the_same_path(read, web):
    url = "https://developer.apple.com/documentation/swift/array"
    web.pages |= {f"{url}/": html(SHELL), f"{url}.md": MARKDOWN}
    assert FACT in text_of(await read(f"{url}/"))


async def test_a_shell_with_no_edition_needs_javascript(read, web):
    web.pages[URL] = html(SHELL, '<link rel="alternate" type="text/markdown" href="/gone.md">')
    assert (await read(URL)).cause is Cause.NEEDS_SCRIPT


@pytest.mark.parametrize(
    "outer",
    [
        Reply('<frameset><frame name="menu" src="/menu"><frame src="/inner"></frameset>'),
        Reply('<frameset><frame src="/nested"></frameset>'),
        html('<h1>Rules</h1><p>See below.</p><iframe src="../inner" width="100%"></iframe>'),
        html(f'<iframe src="about:blank" data-src="/inner"></iframe>{SHELL}'),
        html(f'<iframe srcdoc="&lt;p&gt;{FACT}"></iframe>'),
    ],
    ids=["frameset", "nested", "iframe", "lazy", "srcdoc"],
)
async def test_a_page_whose_content_is_in_a_frame_has_its_text(read, web, outer):
    web.pages |= {URL: outer, f"{SITE}/inner": ARTICLE}
    web.pages[f"{SITE}/nested"] = Reply('<frameset><frame src="/inner"></frameset>')
    assert FACT in text_of(await read(URL, as_search=True))


async def test_a_frame_that_is_not_read_is_named_and_a_tracker_is_not(read, web, proxy):
    hidden = '<iframe src="/t" width="1"></iframe><iframe src="/u" style="display:none"></iframe>'
    body = f'{PARAGRAPHS.decode()}<iframe src="/inner"></iframe>{hidden}'
    web.pages[URL] = Reply(framed("Tides", body))
    text = text_of(await read(URL))
    assert text.count("Frame") == 1 and f"{SITE}/inner" in text and len(proxy.requests) == 1


async def test_a_frame_is_behind_the_guard_and_cannot_loop(read, web, proxy):
    frames = f'<iframe src="{proxy.url}/private"></iframe><iframe src="/again"></iframe>'
    web.hosts["a.example"] = lambda request: html(frames.replace("again", request.url[-5:] + "x"))
    assert "not read" in text_of(await read(URL))
    assert {request.host for request in proxy.requests} == {"a.example"}
    assert len(proxy.requests) == 3


@pytest.mark.parametrize(
    ("target", "body"),
    [
        ("https://consent.b.example/v2?s=1", "<p>Valitse.</p><button>Kyllä</button>"),
        (f"{SITE}/cookie-wall?to={URL}", f"<p>{'Partner 7 reads your device. ' * 400}</p>"),
        (f"{SITE}/zustimmung?url=%2Fdocs%2Fquotas", SHELL),
        (
            f"{SITE}/gate?next=/docs/quotas",
            "<p>当サイトはクッキーを使用します。</p><a href=/y>はい</a>",
        ),
        (
            f"{SITE}/avant",
            "<p>Nous et nos partenaires utilisons des cookies pour mesurer l'audience.</p>"
            "<button>Accepter</button><button>Refuser</button>",
        ),
        (
            "https://b.example/x",
            '<form method="post"><p>Мы используем куки, чтобы сайт работал лучше.</p>'
            '<input type="submit"></form>',
        ),
    ],
    ids=["host", "long", "empty", "way-back", "buttons", "form"],
)
async def test_a_redirect_to_a_consent_page_is_a_wall(read, web, target, body):
    web.pages |= {URL: redirect(target), target: html(body)}
    assert (await read(URL)).cause is Cause.CONSENT_WALL


@pytest.mark.parametrize(
    ("asked", "target", "text"),
    [
        (URL, f"{SITE}/new/limits", FACT),
        (URL, f"{SITE}/v2/quotas", "A cookie may hold 4,096 bytes."),
        (f"{SITE}/cookies", f"{SITE}/legal/cookie-policy", "We use cookies to count visits."),
        (
            f"{SITE}/r/7",
            f"{SITE}/oat-cookies",
            "Bake the cookies for twelve minutes, and let them cool.",
        ),
    ],
    ids=["banner", "subject", "policy", "recipe"],
)
async def test_a_page_that_moved_is_read_whatever_it_says_of_cookies(
    read, web, asked, target, text
):
    web.pages |= {asked: redirect(target), target: Reply(framed("Page", f"<p>{text}</p>"))}
    assert text.strip() in text_of(await read(asked))


@pytest.mark.parametrize("reply", [Reply("No", 403), html(SHELL)])
async def test_reddit_is_said_to_be_closed(read, web, reply):
    web.hosts["www.reddit.com"] = reply
    fault = await read("https://www.reddit.com/r/kilns/comments/1", browser="auto")
    assert (fault.cause, fault.detail) == (Cause.SITE_CLOSED, "Reddit")
