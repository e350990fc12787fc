import asyncio
import json

import pytest

from mcpsurfr.extract import extract
from mcpsurfr.net.http import Http
from mcpsurfr.read.fetcher import Fetcher
from standin.proxy import Reply

pytestmark = pytest.mark.anyio
URL = "https://ja.stackoverflow.com/questions/42/sorting"
QUESTION = {
    "title": "Sort a Vec&lt;String&gt; &amp; keep order",
    "creation_date": 1_700_000_000,
    "body": "<p>並べ替えは?</p>",
    "comments": [{"body": "Which version?"}],
    "answers": [
        {"score": -1, "is_accepted": False, "body": "<p>Worst</p>"},
        {"score": 90, "is_accepted": False, "body": "<p>Popular</p>"},
        {"score": 3, "is_accepted": True, "body": "<p>Chosen</p>", "comments": [{"body": "Neat"}]},
    ],
}


def wrapped(*items, status=200, **fields):
    body = json.dumps({"items": items, "quota_remaining": 200} | fields)
    return Reply(body, status, "application/json; charset=utf-8")


@pytest.fixture(autouse=True)
def api(web):
    """Replies by method."""
    methods = {
        "filters/create": wrapped({"filter": "!a(b)*"}),
        "answers/7": wrapped({"question_id": 42}),
        "questions/42": wrapped(QUESTION),
    }
    web.hosts["api.stackexchange.com"] = lambda request: methods[method_of(request)]
    web.hosts["ja.stackoverflow.com"] = Reply("<p>The page</p>")
    return methods


def method_of(request):
    return request.url.partition("/2.3/")[2].partition("?")[0]


async def test_a_thread_has_the_accepted_answer_first_and_its_comments(fetcher, proxy):
    download = await fetcher.get(URL, timeout=20)
    assert (download.url, download.kind, download.content_only) == (URL, "html", True)
    html = download.body.decode()
    order = ["2023-11-14", "<h1>Sort a Vec&lt;String&gt; &amp; keep", "並べ替え", "Which version?"]
    order += ["Accepted answer", "Chosen", "Neat", "Popular", "Worst"]
    assert sorted(order, key=html.index) == order
    assert proxy.requests[-1].fields == {"site": ["ja.stackoverflow.com"], "filter": ["!a(b)*"]}


async def test_each_post_stands_under_its_author(fetcher, api):
    comment = {"body": "Neat", "owner": {"display_name": "Zo&#235;"}}
    answer = {"answer_id": 7, "score": 3, "owner": {"display_name": "Bo"}, "comments": [comment]}
    answer["body"] = "<h1>Steps</h1><p>Chosen</p>"
    api["questions/42"] = wrapped(QUESTION | {"owner": {"display_name": "Al"}, "answers": [answer]})
    blocks = extract(await fetcher.get(URL, timeout=20)).blocks
    assert [(block.text, *block.anchors) for block in blocks if block.level > 1] == [
        ("Question by Al", "question"),
        ("Comment by a deleted user on the question",),
        ("Answer by Bo (score 3)", "7"),
        ("Comment by Zoë on the answer by Bo",),
    ]


async def test_each_question_costs_one_request_after_the_first(fetcher, proxy):
    await asyncio.gather(*(fetcher.get(URL, timeout=20) for _ in range(3)))
    assert list(map(method_of, proxy.requests)) == ["filters/create"] + ["questions/42"] * 3


async def test_the_filter_outlasts_a_start_but_not_the_apis_refusal(settings, proxy, api):
    async def methods_after_a_start():
        proxy.requests.clear()
        await Fetcher(Http(settings)).get(URL, timeout=20)
        return list(map(method_of, proxy.requests))

    await methods_after_a_start()
    api["questions/42"] = wrapped(
        status=400, error_id=400, error_message="Invalid filter specified"
    )
    assert "filters/create" not in await methods_after_a_start()
    assert "filters/create" in await methods_after_a_start()


@pytest.mark.parametrize(
    "url", ["www.superuser.com/q/42", "math.stackexchange.com/a/7/1", "mathoverflow.net/q/42#7"]
)
async def test_short_links_on_any_site_lead_to_the_thread(fetcher, url):
    assert b"Chosen" in (await fetcher.get(url, timeout=20)).body


async def test_a_list_of_questions_is_an_ordinary_page(fetcher, proxy):
    await fetcher.get("https://ja.stackoverflow.com/questions/tagged/rust", timeout=20)
    assert [request.host for request in proxy.requests] == ["ja.stackoverflow.com"]


@pytest.mark.parametrize(
    "reply",
    [
        wrapped(QUESTION, backoff=60),
        wrapped(QUESTION, quota_remaining=0),
        wrapped(status=400, error_id=502, error_message="more requests available in 900 seconds"),
        Reply("Too many", 429),
    ],
)
async def test_the_api_is_left_alone_when_it_says_so(fetcher, proxy, api, reply):
    api["questions/42"] = reply
    await fetcher.get(URL, timeout=20)
    proxy.requests.clear()
    assert (await fetcher.get(URL, timeout=20)).body == b"<p>The page</p>"
    assert [request.url for request in proxy.requests] == [URL]


@pytest.mark.parametrize(
    "reply",
    [wrapped(), wrapped({"title": 1}), Reply("[]"), Reply("<p>Down", 500), Reply("[" * 99999)],
    ids=["deleted", "misshapen", "a-list", "down", "nested"],
)
async def test_the_page_stands_in_when_the_api_has_no_thread(fetcher, api, reply):
    api["questions/42"] = reply
    assert (await fetcher.get(URL, timeout=20)).body == b"<p>The page</p>"


async def test_a_patient_call_does_not_hold_up_a_hurried_one(fetcher, api):
    api["filters/create"] = Reply(delay=60)
    patient = asyncio.create_task(fetcher.get(URL, timeout=60))
    await asyncio.sleep(0)
    assert (await fetcher.get(URL, timeout=3)).body == b"<p>The page</p>"
    patient.cancel()
    await asyncio.wait([patient])
