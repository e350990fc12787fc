import pytest

from mcpsurfr.faults import Kind, Unreadable
from tests.extract.pages import ENGLISH, main_text, paragraphs, read, site

SCRIPT = '<script src="/app.js"></script>'


def refusal(html):
    with pytest.raises(Unreadable) as raised:
        read(html)
    return str(raised.value), raised.value.fault.kind is Kind.REFUSAL


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Just a moment...</title><noscript>Turn on scripts to go on.</noscript>{SCRIPT}",
        '<h1>Gleich</h1><script src="/cdn-cgi/challenge-platform/h/orchestrate/x"></script>',
        '<title>shop</title><iframe src="https://geo.captcha-delivery.com/x"></iframe>',
        '<p>Hold the button.</p><div id="px-captcha"></div>',
        "<title>Access Denied</title><p>You don't have permission to access this server.</p>",
        '<p>Please verify that you are human.</p><div class="g-recaptcha"></div>',
    ],
)
def test_a_bot_wall_is_skipped_as_blocked(html):
    assert refusal(html) == ("blocked by a bot check", True)


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div>',
        '<noscript>You need to enable JavaScript to see this.</noscript><div id="root"></div>',
        "<noscript>このサイトを見るにはJavaScriptを有効にしてください。</noscript>",
        '<nav><a href="/">Home</a></nav><main>Loading…</main><footer>Harbour Ltd</footer>',
        '<header>Harbour</header><div id="app"></div>',
    ],
)
def test_a_script_shell_is_skipped_as_needing_javascript(body):
    assert refusal(f"<title>Harbour</title>{body}{SCRIPT}") == ("needs JavaScript", False)


@pytest.mark.parametrize("html", ["", " \n", '<title>Photo</title><img src="a.png">'])
def test_an_empty_page_has_no_text(html):
    assert refusal(html) == ("no text", False)


@pytest.mark.parametrize("more", [[], ENGLISH])
@pytest.mark.parametrize(
    "note",
    [
        "Cloudflare shows “Verify you are human” before it lets a visitor in.",
        "The app says that you need to enable JavaScript when its bundle fails to load.",
    ],
)
def test_a_page_that_talks_about_walls_is_read(note, more):
    assert note in main_text(site(paragraphs([note, *more]), SCRIPT, title="Just a moment..."))


def test_a_form_with_a_captcha_is_not_a_wall():
    html = f'<p>{ENGLISH[0]}</p><form><div class="g-recaptcha"></div></form>{SCRIPT}'
    assert main_text(html) == ENGLISH[0]
