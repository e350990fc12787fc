import socket
import subprocess
import sys

import pytest

from mcpsurfr.cli import doctor
from mcpsurfr.rank import models
from mcpsurfr.text import visible
from standin.apis import SEARXNG_URL
from standin.proxy import Proxy, Reply
from standin.web import BOT_WALL
from tests.server.scene import SOURCES, publish_entry, searches

pytestmark = pytest.mark.anyio

FIRST, SECOND = "https://birds.example/emperor", "https://ice.example/emperor"
ARTICLE = "<p>The emperor penguin breeds on the sea ice in winter, and dives deep for fish.</p>"


@pytest.fixture(autouse=True)
def pages(web):
    for url in (FIRST, SECOND):
        web.publish(url, "Emperor penguin", ARTICLE)
    publish_entry(web, "Emperor penguin", "A bird.")


@pytest.fixture
def examine(proxy, tmp_path, monkeypatch, capsys):
    async def examine(**variables):
        usual = proxy.environment() | {"MCPSURFR_MODEL_DIR": str(tmp_path / "models")}
        for name, value in (usual | variables).items():
            monkeypatch.setenv(name, value)
        works = await doctor.examine()
        return works, capsys.readouterr().out

    return examine


def row(report, name):
    return next(line for line in report.splitlines() if line[2:].startswith(name))


def through(url):
    return dict.fromkeys(["HTTPS_PROXY", "https_proxy"], url)


def test_the_command_exits_with_zero_only_when_search_works(environment, web, proxy):
    def run():
        command = [sys.executable, "-m", "mcpsurfr", "doctor"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)

    healthy = run()
    assert (healthy.returncode, healthy.stderr) == (0, "")
    assert "ddgs 9." in healthy.stdout
    assert proxy.url in row(healthy.stdout, "HTTPS_PROXY")
    assert proxy.ca_file.name in row(healthy.stdout, "certificate authorities")
    assert "verified" in row(healthy.stdout, models.MINILM.name)
    assert " s, 2 results" in row(healthy.stdout, "duckduckgo")
    assert "read " in row(healthy.stdout, "birds.example")
    assert "What to do" not in healthy.stdout
    assert healthy.stdout.endswith("Search works: 4 of the 4 web sources asked gave results.\n")
    assert not any(request.url == SECOND for request in proxy.requests)

    web.hosts |= dict.fromkeys(SOURCES, Reply(status=429))
    environment["MCPSURFR_BACKENDS"] = "duckduckgo,brave,yahoo"
    blocked = run()
    assert blocked.returncode == 1
    assert blocked.stdout.count("search less often") == 1


async def test_each_engines_fault_is_told_apart_and_others_still_serve(examine, web):
    web.hosts["html.duckduckgo.com"] = Reply(status=202)
    web.hosts["search.yahoo.com"] = Reply(status=500)
    works, report = await examine()
    assert works
    assert "(HTTP 202); rests for 3 min" in row(report, "duckduckgo")
    assert "server error (HTTP 500);" in row(report, "yahoo")
    assert "duckduckgo:\n    Wait" in report
    assert "yahoo:\n    Try again later" in report
    assert "2 of the 4" in report


async def test_a_silent_engine_does_not_hold_up_the_report(examine, web, monkeypatch):
    monkeypatch.setattr("mcpsurfr.sources.asker.TIMEOUT_S", 2)
    web.hosts["search.yahoo.com"] = Reply(delay=60)
    _, report = await examine()
    assert "timed out;" in row(report, "yahoo")
    assert "Check the network and firewall" in report


async def test_engines_that_list_nothing_are_a_failure(examine, web):
    web.results = []
    works, report = await examine(MCPSURFR_BACKENDS="duckduckgo,brave,keenable")
    assert not works
    assert "Upgrade mcpsurfr and ddgs" in report


async def test_an_unknown_certificate_authority_is_named(examine, web, tmp_path):
    with Proxy(web, tmp_path) as other:
        works, report = await examine(SSL_CERT_FILE=str(other.ca_file))
    assert not works
    assert "set SSL_CERT_FILE" in report


async def test_a_proxy_that_is_down_is_named(examine):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        works, report = await examine(**through(f"http://127.0.0.1:{deaf.getsockname()[1]}"))
    assert not works
    assert "HTTPS_PROXY" in report.partition("What to do")[2]


async def test_one_sites_refusal_is_no_failure_but_every_sites_is(examine, web):
    web.pages[FIRST] = Reply(BOT_WALL)
    works, report = await examine()
    assert works
    assert "bot check" in row(report, "birds.example")
    web.pages[SECOND] = Reply(status=403)
    works, report = await examine()
    assert not works
    assert "only snippets" in report


async def test_missing_and_damaged_models_are_reported_and_not_downloaded(examine, proxy, tmp_path):
    folder = tmp_path / "models" / models.TINYBERT.name
    folder.mkdir(parents=True)
    (folder / "config.json").write_bytes(b"{")
    works, report = await examine()
    assert works
    assert row(report, models.TINYBERT.name).endswith("model damaged")
    assert row(report, models.MINILM.name).endswith("model missing")
    assert not row(report, models.MMINILM.name).startswith("!")
    assert "`mcpsurfr download`" in report
    assert "by keywords only" in report
    assert not any("huggingface" in request.host for request in proxy.requests)


async def test_models_that_are_switched_off_are_no_fault(examine):
    works, report = await examine(MCPSURFR_MODELS="none")
    assert works
    assert "What to do" not in report


@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("MCPSURFR_MAX_CALLS", "many", "not a whole number"),
        ("MCPSURFR_TOKN", "hunter2", "MCPSURFR_TOKEN"),
        ("ALL_PROXY", "127.0.0.1:1:ann:hunter2", "scheme://user:password@host:port"),
        ("SSL_CERT_FILE", "absent.pem", "there is no file"),
    ],
)
async def test_a_bad_setting_is_explained_and_nothing_is_sent(examine, proxy, name, value, fault):
    works, report = await examine(**{name: value})
    assert not works
    assert fault in row(report, name)
    assert "hunter2" not in report
    assert not proxy.requests


@pytest.mark.parametrize("form", ["http://ann:hunter2@{}", "ann:x@hunter2@{}"])
async def test_no_secret_or_control_character_is_printed(examine, proxy, tmp_path, form):
    _, report = await examine(
        **through(form.format(f"127.0.0.1:{proxy.port}")),
        MCPSURFR_TOKEN="hunter2",
        MCPSURFR_MODEL_DIR=str(tmp_path / "a\u202eb"),
        MCPSURFR_ALLOWED_HOSTS="https://ann:hunter2@a.example,\x1b[2J\x07",
    )
    assert row(report, "MCPSURFR_TOKEN").endswith(" set")
    assert "hunter2" not in report
    assert visible(report) == report


async def test_scarce_allowances_are_shown_and_not_spent(examine, proxy, state_file):
    _, report = await examine()
    assert {request.host for request in searches(proxy)} == {
        "html.duckduckgo.com",
        "search.brave.com",
        "search.yahoo.com",
        "api.keenable.ai",
        "en.wikipedia.org",
    }
    assert row(report, "exa").endswith("not asked, to spare it; 35 of 35 requests left")
    assert row(report, "duckduckgo").endswith("59 of 60 requests left")
    assert "only by name" in row(report, "google")
    assert str(state_file) in row(report, "allowances and rests")


async def test_a_source_that_rests_is_shown_and_not_asked(examine, web, proxy):
    web.hosts["search.brave.com"] = Reply(BOT_WALL)
    await examine()
    _, report = await examine()
    assert row(report, "brave").endswith("not asked; rests for 60 min")
    assert sum(request.host == "search.brave.com" for request in proxy.requests) == 1


async def test_sources_that_were_spared_are_named_when_the_others_fail(examine, web):
    web.hosts |= dict.fromkeys(SOURCES, Reply(status=429))
    _, report = await examine()
    assert "not tried: you, parallel, tavily, exa, startpage." in report


async def test_a_changed_layout_is_that_engines_fault(examine, web):
    web.hosts["search.yahoo.com"] = Reply("<div class='new'><a href='/x'>Emperor penguin</a></div>")
    works, report = await examine()
    assert works and row(report, "yahoo").startswith("!")
    assert "unreadable reply" in row(report, "yahoo")


async def test_only_the_listed_backends_are_asked_even_if_that_is_one_site(examine, proxy):
    works, _ = await examine(MCPSURFR_BACKENDS="wikipedia")
    assert works and {request.host for request in proxy.requests} == {"en.wikipedia.org"}


async def test_a_state_folder_that_cannot_be_written_is_named(examine, state_file):
    state_file.parent.write_bytes(b"")
    works, report = await examine()
    assert works and "cannot be shared" in row(report, "allowances and rests")


async def test_a_refused_key_is_explained_and_never_shown(examine, web):
    for host in ("searxng.example", "api.search.brave.com", "api.tavily.com"):
        web.hosts[host] = lambda request: Reply(str(request.headers), 401)
    _, report = await examine(
        MCPSURFR_SEARXNG_URL=SEARXNG_URL.replace("//", "//ann:hunter2@"),
        MCPSURFR_BRAVE_API_KEY="hunter2",
        MCPSURFR_TAVILY_API_KEY="hunter2",
    )
    assert "hunter2" not in report and "Check the API key" in report
