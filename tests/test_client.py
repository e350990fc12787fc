"""mcpsurfr as a library, in a program that is not its own."""

import inspect
import json
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent, indent

import pytest

import mcpsurfr
from mcpsurfr.read.browser import programs
from mcpsurfr.server.tools import describe
from standin.hub import HOST
from standin.proxy import Reply
from tests.server.scene import (
    ANSWER,
    HANG,
    QUESTION,
    URL,
    engines_reply,
    publish_answer,
    publish_others,
    text_of,
)

ROOT = Path(__file__).parent.parent
# Runs BODY, and fails if the program is not afterwards as it was before.
HOST_PROGRAM = """
import asyncio, gc, logging, os, signal, sys, threading, time
import numpy, psutil, threadpoolctl
from huggingface_hub import constants, get_session

def state():
    loop = asyncio.get_running_loop()
    return {
        "environment": dict(os.environ),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "streams": (sys.stdout, sys.stderr),
        "threads": threading.enumerate(),
        "children": psutil.Process().children(recursive=True),
        "tasks": asyncio.all_tasks(),
        "timers": [timer for timer in loop._scheduled if not timer.cancelled()],
        "blas": [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
        "hub": (get_session(), constants.HF_HUB_DISABLE_XET, constants.HF_HUB_ETAG_TIMEOUT),
    }

async def main():
    threadpoolctl.threadpool_limits(2)
    before = state()
    import mcpsurfr
    async with mcpsurfr.Client() as client:
BODY
        leaving = time.monotonic()
    after = state()
    assert time.monotonic() - leaving < 4
    changed = {name: after[name] for name in before if after[name] != before[name]}
    assert not changed, changed
    gc.collect()

asyncio.run(main())
print("the host goes on")
"""


def python(environment, *arguments):
    done = subprocess.run(
        [sys.executable, "-W", "error", *arguments],
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def hosted(environment, body):
    output = python(environment, "-c", HOST_PROGRAM.replace("BODY", indent(dedent(body), " " * 8)))
    assert output.endswith("the host goes on\n")
    return output


def test_importing_the_package_imports_nothing_else(environment):
    script = "import sys; old = {*sys.modules}; import mcpsurfr; print(*{*sys.modules} - old)"
    imported = {name.partition(".")[0] for name in python(environment, "-c", script).split()}
    assert imported - sys.stdlib_module_names == {"mcpsurfr"}
    assert "asyncio" not in imported
    assert all(getattr(mcpsurfr, name).__name__ == name for name in mcpsurfr.__all__)


@pytest.mark.parametrize(
    ("method", "tool"), [("search", "search"), ("read", "read_url"), ("research", "deep_research")]
)
def test_each_method_takes_its_tools_arguments(method, tool):
    taken = inspect.signature(getattr(mcpsurfr.Client, method)).parameters.keys() - {"self"}
    assert taken == describe(tool).input_schema["properties"].keys()


@pytest.mark.anyio
async def test_results_are_typed_and_their_text_is_the_tools_reply(connect, settings, web):
    publish_answer(web, length=9)
    async with connect(models="none") as tools:
        searched = await text_of(tools, "search", query=QUESTION, keywords="depth, metres")
        page = await text_of(tools, "read_url", url=URL, max_tokens=300)
        async with mcpsurfr.Client(replace(settings, models="none")) as client:
            found = await client.search(QUESTION, keywords="depth, metres", backend=" Auto")
            first = await client.read(URL, max_tokens="300")
            rest = await client.read(URL, offset=first.next_offset)
            asked = await client.read(URL, query=QUESTION)
            research = await client.research('["penguin dive", "emperor penguin"]')
    assert found.text == searched and found.sources[0].url == URL
    assert any(ANSWER in quote.text for quote in found.sources[0].quotes)
    assert first.text == page and first.title == "Emperor penguins"
    assert "(a-0)" not in rest.text and "(b-8)" in rest.text and rest.next_offset is None
    assert any(ANSWER in quote.text for quote in asked.sources[0].quotes)
    assert research.content[0].found_by == ("penguin dive", "emperor penguin")
    assert json.loads(research.text)["content"][0]["found_by"] == list(research.search_terms)


@pytest.mark.anyio
async def test_a_tools_error_is_raised_and_calls_need_the_block(settings):
    client = mcpsurfr.Client(replace(settings, models="none"))
    with pytest.raises(RuntimeError, match="async with"):
        await client.read(URL)
    async with client:
        with pytest.raises(mcpsurfr.SearchError, match="duckduckgo"):
            await client.search(QUESTION, backend="altavista")
        with pytest.raises(mcpsurfr.SearchError, match="404"):
            await client.read(URL)
    with pytest.raises(RuntimeError, match="async with"):
        await client.read(URL)


def test_the_host_is_left_as_it_was_though_an_engine_has_yet_to_answer(environment, web, proxy):
    publish_others(web)
    publish_answer(web)
    web.hosts["search.brave.com"] = HANG
    body = f"""
        from mcpsurfr.sources.ddgs import connection
        connection.TIMEOUT_S = 600
        print((await client.search({QUESTION!r})).text)
        assert any("brave" in thread.name for thread in threading.enumerate())
    """
    output = hosted(environment | {"MCPSURFR_BACKENDS": "brave,duckduckgo"}, body)
    assert ANSWER in output and "keywords only" not in output


def test_a_call_that_is_under_way_ends_with_the_block(environment, web):
    engines_reply(web, HANG)
    body = f"""
        call = asyncio.create_task(client.search({QUESTION!r}))
        await asyncio.wait([call], timeout=1.5)
    """
    hosted(environment, body)


def test_a_first_search_waits_for_the_models_and_leaves_the_hosts_hub_alone(first_start, web):
    publish_answer(web)
    output = hosted(first_start, f"print((await client.search({QUESTION!r})).text)")
    assert ANSWER in output and "keywords only" not in output


def test_a_download_that_fails_is_a_warning(first_start, web):
    publish_answer(web)
    web.hosts[HOST] = Reply("Down", 503)
    output = hosted(first_start, f"print((await client.search({QUESTION!r})).text)")
    assert ANSWER in output and HOST in output


def test_a_download_ends_with_the_block(first_start, web):
    publish_answer(web)
    web.hosts[HOST] = HANG
    body = f"""
        call = asyncio.create_task(client.search({QUESTION!r}))
        await asyncio.wait([call], timeout=2)
    """
    hosted(first_start, body)


@pytest.mark.skipif(not find_spec("playwright") or not programs.find("auto"), reason="no browser")
def test_no_browser_is_left(environment, web):
    script = f"<script>document.getElementById('root').innerHTML = '<p>{ANSWER * 9}</p>'</script>"
    web.pages[URL] = Reply(f'<html><title>App</title><body><div id="root"></div>{script}</body>')
    assert ANSWER in hosted(environment, f"print((await client.read({URL!r})).text)")


@pytest.mark.skipif(sys.platform == "win32", reason="uvloop does not run there")
def test_pages_are_read_in_a_host_that_chose_uvloop(environment, web):
    publish_answer(web)
    script = f"""
        import asyncio, warnings, mcpsurfr, uvloop
        async def main():
            async with mcpsurfr.Client() as client:
                print((await client.read({URL!r})).text)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
            asyncio.run(main())
    """
    assert ANSWER in python(environment, "-c", dedent(script))


def test_the_example_searches_reads_and_researches(environment, web):
    publish_answer(web)
    output = python(environment, str(ROOT / "examples/library.py"), QUESTION)
    assert ANSWER in output and "Diving" in output
    assert f"{URL} was found by {QUESTION} and" in output
