"""A real server process, and a real client."""

import asyncio
import json
import re
import subprocess
import threading
import time
from pathlib import Path

import psutil
import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from mcpsurfr.backends import TABLE
from mcpsurfr.rank import models
from standin.hub import HOST
from standin.proxy import Reply
from standin.web import BOT_WALL, framed
from tests.server.scene import (
    ACCEPT,
    ANSWER,
    COMMAND,
    ERAS,
    HANG,
    JA_ANSWER,
    JA_QUESTION,
    QUESTION,
    UNANSWERED,
    URL,
    User,
    article,
    engines_reply,
    error_of,
    fetches,
    json_of,
    ours,
    publish_answer,
    publish_japanese,
    publish_others,
    quoted,
    search,
    searches,
    served,
    text_of,
    tokens,
    until,
    urls_of,
)

pytestmark = pytest.mark.anyio

HEAVY = Reply(framed("Heavy", "<table>" + "<tr><td>a</td><td>12</td></tr>" * 40_000 + "</table>"))
BANNER = """
import os, sys

def announce(event, arguments):
    if event == "import" and arguments[0] in ("mcp", "ddgs", "turbohtml"):
        print("BANNER")
        if arguments[0] == "ddgs":
            os.write(1, b"BANNER from native code\\n")

sys.addaudithook(announce)
"""


def is_parsing(server):
    return any(child.status() == psutil.STATUS_RUNNING for child in server.children(recursive=True))


class Wire:
    """The protocol by hand, to see each byte and to leave rudely."""

    def __init__(self, environment):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(COMMAND, env=environment, stdin=pipe, stdout=pipe)
        self._watchdog = threading.Timer(90, self.process.kill)

    def __enter__(self):
        self._watchdog.start()
        hello = {"name": "test", "version": "1"}
        self.send("initialize", 0, protocolVersion="2025-06-18", capabilities={}, clientInfo=hello)
        assert self.receive()["id"] == 0
        self.send("notifications/initialized")
        return self

    def __exit__(self, *error):
        self._watchdog.cancel()
        self.process.kill()
        self.process.__exit__(*error)

    def send(self, method, number=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        message |= {} if number is None else {"id": number}
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline().decode("utf-8"))


@pytest.mark.parametrize("era", ERAS)
async def test_a_whole_session(environment, web, proxy, tmp_path, era):
    publish_others(web)
    publish_answer(web, length=60)
    user, steps = User(ACCEPT), []

    async def note(progress, total, message):
        steps.append((progress, message))

    environment |= {"MCPSURFR_ASK": "on"}
    async with served(environment, tmp_path, mode=era, elicitation_callback=user) as client:
        assert len((await client.list_tools()).tools) == 7
        asked = {"query": QUESTION, "keywords": ["depth", "metres"]}
        text = (await client.call_tool("search", asked, progress_callback=note)).content[0].text
        assert ANSWER in quoted(text) and URL in text and tokens(text) <= 800
        assert not ours(text, "warnings") and not user.asked
        numbers, messages = zip(*steps, strict=True)
        assert len(numbers) > 1 and list(numbers) == sorted(set(numbers)) and all(messages)

        assert ANSWER in await text_of(client, "read_url", url=URL)
        assert fetches(proxy, URL) == 1
        assert URL in urls_of(await json_of(client, "rag_search_ddgs", query=QUESTION))
        assert URL in urls_of(await json_of(client, "deep_research", search_terms=[QUESTION]))
        assert (await json_of(client, "search", query=UNANSWERED))["content"] and user.asked
    assert not any(request.host == HOST for request in proxy.requests)


async def test_four_searches_at_once_as_the_first_thing_each_get_their_own(
    environment, web, tmp_path
):
    animals = ["penguins", "seals", "whales", "turtles"]
    for n, name in enumerate(animals):
        fact = f"<p>The {name} dive to a depth of {n + 1}11 metres.</p>"
        web.publish(f"https://{name}.example/", name, fact + article(name), name)
    listed = web.results
    web.results = lambda query: [result for result in listed if result["title"] in query]
    async with served(environment, tmp_path) as client:
        texts = await asyncio.gather(*(search(client, f"How deep do {a} dive?") for a in animals))
    for n, text in enumerate(texts):
        assert f"{n + 1}11 metres" in text and text.count("11 metres") == 1


@pytest.mark.parametrize("era", ERAS)
async def test_cancelling_stops_the_download_and_the_next_call_works(
    environment, web, proxy, tmp_path, era
):
    dropped = threading.Event()

    def drip():
        try:
            while not proxy.closed.wait(0.02):
                yield b"<p>more</p>"
        finally:
            dropped.set()

    web.publish("https://slow.example/", "Slow", "")
    web.pages["https://slow.example/"] = lambda _: Reply(drip())
    async with served(environment, tmp_path, mode=era) as client:
        call = asyncio.create_task(search(client, UNANSWERED))
        await until(lambda: fetches(proxy, "https://slow.example/"))
        call.cancel()
        assert await asyncio.to_thread(dropped.wait, 4)
        web.results = []
        publish_answer(web)
        assert ANSWER in await search(client)
    assert not (tmp_path / "stderr").read_text(encoding="utf-8")


async def test_nothing_of_a_query_or_a_page_reaches_stderr_or_the_disk(environment, web, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    places = ["HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "TMPDIR", "TEMP", "TMP"]
    places += ["XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"]
    environment |= dict.fromkeys(places, str(home)) | {"HF_HUB_CACHE": HF_HUB_CACHE}
    publish_answer(web)
    web.pages[publish_others(web)[0]] = Reply(BOT_WALL)
    engines_reply(web, Reply("Broken", 500), ["html.duckduckgo.com"])
    async with served(environment, home) as client:
        assert ANSWER in await search(client)
        await error_of(client, "search", query=QUESTION, backend="penguin")
        await error_of(client, "read_url", url="https://birds.example/no-penguin")
        engines_reply(web, Reply("Slow down", 429))
        await error_of(client, "search", query="Do penguins sleep?")
    files = [path for path in home.rglob("*") if path.is_file()]
    of_models = [path for path in files if path.parent.name in {m.name for m in models.ENGLISH}]
    for path in of_models:
        content = path.read_bytes()
        if path.suffix == ".checked":
            assert re.fullmatch(rb"[0-9a-f]{64}( \d+)+\n", content)
        else:
            assert path.name == "aligned.weights" and b"penguin" not in content
    written = {path.name: path.read_bytes() for path in files if path not in of_models}
    records = json.loads(written.pop("sources.json"))
    assert written.keys() <= {"stderr", "sources.lock"} and not any(written.values())
    assert records.keys() <= {backend.name for backend in TABLE}
    assert "penguin" not in str(records) and "example" not in str(records)


async def test_a_heavy_page_does_not_hold_up_pings(environment, web, tmp_path):
    publish_answer(web)
    web.pages["https://heavy.example/"] = HEAVY
    async with served(environment, tmp_path, mode="legacy") as client:
        await text_of(client, "read_url", url=URL)
        call = asyncio.create_task(text_of(client, "read_url", url="https://heavy.example/"))
        waits = []
        while not call.done():
            started = time.monotonic()
            await client.session.send_ping()
            await asyncio.sleep(0.01)
            waits.append(time.monotonic() - started)
        assert "| a | 12 |" in await call
    assert max(waits) < sum(waits) / 3


def test_stdout_is_protocol_only_despite_banners_and_a_legacy_console(environment, web, capfd):
    with (Path(environment["PYTHONPATH"]) / "sitecustomize.py").open("a", encoding="utf-8") as file:
        file.write(BANNER)
    publish_japanese(web)
    web.pages[web.results[0]["url"]] = Reply(framed("🐧", f"<p>{JA_ANSWER}🐧</p>"))
    with Wire(environment | {"PYTHONIOENCODING": "cp1252", "MCPSURFR_MODELS": "none"}) as wire:
        wire.send("tools/call", 1, name="search", arguments={"query": JA_QUESTION})
        assert f"{JA_ANSWER}🐧" in wire.receive()["result"]["content"][0]["text"]
        wire.process.stdin.close()
        assert wire.process.stdout.read() == b""
    assert "BANNER from native code" in capfd.readouterr().err


@pytest.mark.parametrize("stuck", ["engines", "page", "extraction", "download"])
async def test_the_process_is_gone_within_2_s_of_stdin_closing(request, web, proxy, hub, stuck):
    environment = request.getfixturevalue("first_start" if stuck == "download" else "environment")
    publish_answer(web)
    web.pages[URL] = HEAVY if stuck == "extraction" else HANG
    hub.open.clear()
    if stuck == "engines":
        engines_reply(web, HANG)
    with Wire(environment) as wire:
        server = psutil.Process(wire.process.pid)
        wire.send("tools/call", 1, name="search", arguments={"query": QUESTION})
        under_way = {
            "engines": lambda: searches(proxy),
            "page": lambda: fetches(proxy, URL),
            "extraction": lambda: fetches(proxy, URL) and is_parsing(server),
            "download": lambda: hub.downloads,
        }
        await until(under_way[stuck])
        workers = server.children(recursive=True)
        wire.process.stdin.close()
        assert wire.process.wait(2) == 0
        assert not psutil.wait_procs(workers, timeout=2)[1]
