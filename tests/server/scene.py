"""What the end-to-end tests share: pages to search, and ways to call the server."""

import asyncio
import json
import random
import subprocess
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import ElicitResult
from rs_bpe.bpe import openai

from standin.apis import APIS
from standin.proxy import Reply
from standin.serp import ENGINES
from standin.web import framed, query_of, side_door

COMMAND = [sys.executable, "-m", "mcpsurfr"]
ERAS = ["legacy", "2026-07-28"]
HANG = Reply(delay=600)
WIKIPEDIA = "en.wikipedia.org"
WEB_SOURCES = (*ENGINES, *APIS)
SOURCES = (*WEB_SOURCES, WIKIPEDIA)
ACCEPT = ElicitResult(action="accept", content={"full_pages": True})

QUESTION = "How deep do emperor penguins dive?"
ANSWER = "Emperor penguins dive to a depth of 535 metres when they hunt for fish."
URL = "https://birds.example/penguins"
UNANSWERED = "Who composed the opera Turandot?"
JA_QUESTION = "コウテイペンギンはどのくらいの深さまで潜りますか？"
JA_ANSWER = "コウテイペンギンは餌を探して水深５３５メートルの深さまで潜ります。"
JA_URL = "https://tori.example/penguin"

_ENGLISH = [
    ["The crew", "A visiting team", "The station cook", "Our mechanic", "The night watch"],
    ["repaired", "painted", "counted", "moved", "inspected", "photographed", "labelled"],
    ["the sledges", "the fuel drums", "the radio masts", "the tents", "the crates", "the boats"],
    ["before the storm", "after breakfast", "near the old hut", "in thick fog", "by the runway"],
]
_JAPANESE = [
    ["観測隊は", "料理長は", "整備士は", "当直の隊員は", "見学者は"],
    ["嵐の前に", "朝食の後で", "古い小屋の近くで", "濃い霧の中で", "滑走路の脇で"],
    ["雪上車を", "燃料の缶を", "通信塔を", "天幕を", "木箱を", "小舟を"],
    ["修理した", "塗り直した", "数えた", "運んだ", "点検した", "撮影した"],
]


def paragraphs(seed, count, japanese=False):
    """Prose that answers nothing. No two paragraphs are alike."""
    pick = random.Random(seed).choice
    parts, space, stop = (_JAPANESE, "", "。") if japanese else (_ENGLISH, " ", ".")
    return [
        space.join(space.join(map(pick, parts)) + stop for _ in range(4)) + f" ({seed}-{n})"
        for n in range(count)
    ]


def article(seed, count=6, japanese=False):
    heading = "記録" if japanese else "Log"
    return "".join(
        f"<h2>{heading} {seed}-{n}</h2>" * (n % 3 == 0) + f"<p>{text}</p>"
        for n, text in enumerate(paragraphs(seed, count, japanese))
    )


def publish_others(web, count=3, length=6, japanese=False):
    urls = [f"https://log{n}.example/{'ja' if japanese else 'en'}" for n in range(count)]
    for n, url in enumerate(urls):
        title = f"基地の日誌 {n}" if japanese else f"Station diary {n}"
        web.publish(url, title, article(f"d{n}", length, japanese), title)
    return urls


def publish_answer(web, extra="", length=3):
    body = f"{article('a', length)}<h2>Diving</h2><p>{ANSWER}</p>{extra}{article('b', length)}"
    web.publish(URL, "Emperor penguins", body, "All about the emperor penguin.")


def publish_japanese(web, length=3):
    before, after = article("a", length, True), article("b", length, True)
    body = f"{before}<h2>潜水</h2><p>{JA_ANSWER}</p>{after}"
    web.publish(JA_URL, "コウテイペンギン", body, "コウテイペンギンの生態について。")


def engines_reply(web, reply, hosts=SOURCES):
    for host in hosts:
        web.hosts[host] = lambda request: reply if query_of(request) else side_door(request)


def searches(proxy):
    return [r for r in proxy.requests if r.host in SOURCES and query_of(r)]


def fetches(proxy, url):
    return sum(request.url == url for request in proxy.requests)


def tokens(text):
    return openai.o200k_base().count(text)


def quoted(text):
    return "\n".join(line for line in text.splitlines() if line.startswith(">"))


def ours(text, label=""):
    """The lines of a reply that are the server's own, or those of them with this label."""
    lines = [line for line in text.splitlines() if not line.startswith(">")]
    return "\n".join(line for line in lines if line.startswith(label))


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    [block] = result.content
    assert not result.is_error, block.text
    assert result.structured_content is None
    return block.text


async def search(client, query=QUESTION, **arguments):
    return await text_of(client, "search", query=query, **arguments)


async def json_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    [block] = result.content
    assert not result.is_error, block.text
    assert json.loads(block.text) == result.structured_content
    return result.structured_content


async def error_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content[0].text
    return result.content[0].text


def urls_of(reply, key="content"):
    return [entry["url"] for entry in reply[key]]


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


@asynccontextmanager
async def served(environment, folder, **options):
    """A client on a server process that runs in `folder`, and writes its stderr to a file there."""
    server = StdioServerParameters(
        command=COMMAND[0], args=COMMAND[1:], env=environment, cwd=folder
    )
    with (folder / "stderr").open("a", encoding="utf-8") as stderr:
        async with Client(stdio_client(server, stderr), **options) as client:
            yield client


def run(environment, *words, encoding="utf-8", **variables):
    return subprocess.run(
        [*COMMAND, *words],
        env=environment | {"PYTHONIOENCODING": encoding} | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding=encoding,
        timeout=120,
    )


class User:
    """Answers every question in one way, or with `None` never."""

    def __init__(self, answer):
        self.answer = answer
        self.asked = []

    async def __call__(self, context, params):
        self.asked.append(params.message)
        return self.answer or await asyncio.Future()


def publish_entry(web, title, intro):
    """Wikipedia matches any query to this entry, and the web engines do not list it."""
    url = f"https://{WIKIPEDIA}/wiki/{title.replace(' ', '_')}"
    web.hosts[WIKIPEDIA] = Reply(
        json.dumps({"query": {"search": [{"title": title, "snippet": intro}]}})
    )
    web.pages[url] = Reply(framed(title, f"<p>{intro}</p>{article('w')}"))
    return url
