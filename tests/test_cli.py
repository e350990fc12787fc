import json
import re
import subprocess
import threading
import time
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from mcpsurfr.rank import models
from standin.hub import HOST
from standin.proxy import Reply
from tests.server.scene import (
    ANSWER,
    COMMAND,
    QUESTION,
    URL,
    engines_reply,
    ours,
    publish_answer,
    publish_others,
    quoted,
    run,
    searches,
)

ODD = "Penguins 🐧 dive deep, 水深 535 m. \x1b]0;title\x07\x1b[2J&#27;[31m\x08\x9b\u202e Café."


def test_search_prints_the_reply_and_nothing_else(environment, web):
    publish_others(web, 2)
    publish_answer(web)
    done = run(
        environment,
        "search",
        *QUESTION.split(),
        "-k",
        "depth,metres",
        "--exclude-domains",
        "log0.example",
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert ANSWER in quoted(done.stdout) and "log0" not in done.stdout


def test_json_is_whole_and_in_utf_8_whatever_the_console(environment, web):
    publish_answer(web, f"<p>{ODD}</p>")
    done = run(environment, "search", QUESTION, "--json", PYTHONIOENCODING="cp1252")
    reply = json.loads(done.stdout)
    assert reply.keys() == {"query", "sources", "skipped", "warnings"}
    assert reply["sources"][0]["url"] == URL and "🐧" in str(reply["sources"][0]["quotes"])


@pytest.mark.parametrize("words", [("search", QUESTION), ("read", URL)])
def test_a_legacy_console_gets_no_crash_and_no_control_character(environment, web, words):
    web.publish(URL, ODD, f"<h2>{ODD}</h2><p>{ODD}</p><pre>{ODD}</pre>", ODD)
    done = run(environment, *words, encoding="cp1252", MCPSURFR_MODELS="none")
    assert done.returncode == 0 and "535 m" in done.stdout and "Café" in done.stdout
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f]", done.stdout)


def test_read_goes_on_from_an_offset(environment, web):
    publish_answer(web, length=9)
    first = run(environment, "read", URL, MCPSURFR_MAX_CHARS="2000").stdout
    offset = re.search(r"offset[= ](\d+)", first)[1]
    rest = run(environment, "read", URL, "--offset", offset).stdout
    assert "(a-0)" in first and "(a-0)" not in rest and "(b-8)" in rest


def test_a_failed_search_exits_with_one_line(environment, web):
    engines_reply(web, Reply("Slow down", 429))
    done = run(environment, "search", QUESTION)
    assert (done.returncode, done.stdout) == (1, "")
    assert "blocked" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_bad_argument_is_named_before_any_request(environment, proxy):
    done = run(environment, "search", QUESTION, "--backend", "altavista")
    assert done.returncode and "duckduckgo" in done.stderr and not proxy.requests


def test_a_bad_setting_stops_the_start_with_a_line_that_names_it(environment):
    done = run(environment, MCPSURFR_MAX_CHARS="lots")
    assert (done.returncode, done.stdout) == (2, "")
    assert "MCPSURFR_MAX_CHARS" in done.stderr and len(done.stderr.splitlines()) == 1


def test_mcp_local_rag_is_the_same_command():
    scripts = entry_points(group="console_scripts")
    assert scripts["mcp-local-rag"].value == scripts["mcpsurfr"].value


def test_a_first_search_waits_for_the_models_and_asks_the_engines_once(first_start, web, proxy):
    publish_answer(web)
    done = run(first_start, "search", QUESTION, "--backend", "mojeek")
    assert ANSWER in done.stdout and not ours(done.stdout, "warnings")
    assert len(searches(proxy)) == 1


@pytest.mark.parametrize("delay", [0, 3])
def test_without_the_hub_search_soon_ranks_by_keywords_and_says_why(first_start, web, delay):
    publish_answer(web)
    web.hosts[HOST] = Reply("Down", 503, delay=delay)
    started = time.monotonic()
    done = run(first_start, "search", QUESTION)
    assert time.monotonic() - started < 20
    assert done.returncode == 0 and ANSWER in done.stdout
    assert "keywords only" in done.stdout and HOST in done.stdout


def test_download_fetches_the_english_models_with_a_progress_bar(first_start, hub, tmp_path):
    folder = tmp_path / "models"
    # The hub's library takes this for a terminal.
    variables = {"MCPSURFR_MODEL_DIR": str(folder), "TQDM_POSITION": "-1", "SSL_CERT_FILE": ""}
    done = run(first_start, "download", **variables)
    assert done.returncode == 0 and "100%" in done.stderr, done.stderr
    assert {path.name for path in folder.iterdir()} == {model.name for model in models.ENGLISH}
    assert str(folder) in done.stdout

    hub.downloads.clear()
    done = run(first_start, "download", "--all", **variables)
    assert done.returncode == 1 and not hub.downloads
    assert models.MMINILM.name in done.stderr and "HTTPS_PROXY" in done.stderr


def test_progress_goes_to_stderr_when_that_is_a_terminal(environment, web):
    terminal = Path(environment["PYTHONPATH"]) / "sitecustomize.py"
    with terminal.open("a", encoding="utf-8") as file:
        file.write("import sys\nsys.stderr.isatty = lambda: True\n")
    publish_answer(web)
    done = run(environment, "search", QUESTION, MCPSURFR_MODELS="none")
    assert ANSWER in done.stdout and "engines" in done.stderr and "engines" not in done.stdout


def test_a_refusal_that_comes_after_the_reply_keeps_the_next_run_away(environment, web, proxy):
    publish_answer(web)
    publish_others(web, 5)
    printed = threading.Event()
    web.hosts["search.brave.com"] = lambda _: printed.wait(60) and Reply("Slow down", 429)
    environment |= {"MCPSURFR_MODELS": "none", "MCPSURFR_BACKENDS": "duckduckgo,brave"}
    command = [*COMMAND, "search", QUESTION]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline()
        printed.set()
        assert first.wait(60) == 0
    again = run(environment, "search", QUESTION, "--backend", "brave")
    assert "brave resting" in again.stdout
    assert sum(request.host == "search.brave.com" for request in proxy.requests) == 1


def test_research_says_which_terms_found_each_page(environment, web):
    publish_answer(web)
    words = ("research", "penguins, emperor", "dive depth", "--passages", "--top-k-per-term", "1")
    shown = run(environment, *words, MCPSURFR_MODELS="none").stdout
    assert ANSWER in quoted(shown) and "found by: penguins, emperor | dive depth" in shown
    [page] = json.loads(run(environment, *words, "--json", MCPSURFR_MODELS="none").stdout)[
        "content"
    ]
    assert page["url"] == URL and page["found_by"] == ["penguins, emperor", "dive depth"]


def test_read_and_doctor_print_json(environment, web):
    publish_answer(web, length=9)
    page = json.loads(run(environment, "read", URL, "--max-tokens", "300", "--json").stdout)
    assert page["title"] == "Emperor penguins" and f"offset={page['next_offset']}" in page["text"]
    done = run(environment, "doctor", "--json", MCPSURFR_MAX_CHARS="lots")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and report["works"] is False
    assert report["checks"][0]["name"] == "MCPSURFR_MAX_CHARS" and report["checks"][0]["advice"]
