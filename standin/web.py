"""A small web to put behind the proxy: engines that list results, and the pages they list."""

from collections.abc import Callable
from html import escape

from standin.apis import APIS, arguments_of, wikipedia
from standin.proxy import Reply, Request, Site
from standin.serp import ENGINES, Results

BOT_WALL = "<html><title>Just a moment...</title><body>Checking your browser.</body></html>"


class Web:
    """Every engine and API lists `results`, unless `hosts` gives that host another reply."""

    def __init__(self) -> None:
        self.results: Results | Callable[[str], Results] = []
        self.pages: dict[str, Reply | Site] = {}  # By URL.
        self.hosts: dict[str, Reply | Site] = {}

    def publish(self, url: str, title: str, article: str, snippet: str = "") -> None:
        """Adds a page, and lists it last in the results."""
        assert isinstance(self.results, list)
        self.pages[url] = Reply(framed(title, article))
        self.results.append({"url": url, "title": title, "snippet": snippet})

    def __call__(self, request: Request) -> Reply:
        if reply := self.pages.get(request.url) or self.hosts.get(request.host):
            return reply if isinstance(reply, Reply) else reply(request)
        if query := query_of(request):
            if request.host in ENGINES:
                return Reply(ENGINES[request.host](self._results_for(query)))
            if request.host in APIS:
                return APIS[request.host](self._results_for(query), request)
            if "srsearch" in request.fields:
                return wikipedia(self._results_for(query), request)
        return side_door(request)

    def _results_for(self, query: str) -> Results:
        return self.results(query) if callable(self.results) else self.results


def query_of(request: Request) -> str:
    """What a request to an engine or an API searches for. Empty for any other request."""
    sent = {name: values[0] for name, values in request.fields.items()} | arguments_of(request)
    names = ("q", "p", "query", "objective", "srsearch")
    return next((sent[name] for name in names if name in sent), "")


def side_door(request: Request) -> Reply:
    """What engines ask besides a results page: Startpage's form, and Grokipedia's titles."""
    if request.host == "www.startpage.com":
        return Reply('<form id="search"><input name="sc" value="0"></form>')
    if request.host == "grokipedia.com":
        return Reply('{"results": []}', content_type="application/json")
    return Reply("Not found", 404)


def framed(title: str, article: str, language: str = "en") -> str:
    """An article's HTML inside a site's usual furniture."""
    menu = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(40))
    title = escape(title)
    return (
        f'<!doctype html><html lang="{language}"><head><meta charset="utf-8">'
        f"<title>{title}</title><script>{'window.n = 1;' * 4000}</script></head><body>"
        f'<header><nav><ul>{menu}</ul></nav></header><div class="cookie-banner">'
        "<p>We use cookies to improve your visit.</p><button>Accept all</button></div>"
        f"<main><article><h1>{title}</h1>{article}</article></main>"
        f"<footer><ul>{menu}</ul><p>All rights reserved.</p></footer></body></html>"
    )
