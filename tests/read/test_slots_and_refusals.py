import asyncio
import time
from contextlib import nullcontext
from email.utils import formatdate

import pytest

from mcpsurfr.faults import Kind, Unreadable
from mcpsurfr.net.refusals import Refusals
from mcpsurfr.net.slots import OVERALL, PER_HOST, Slots
from standin.proxy import Reply
from tests.read.replies import failure, reason

pytestmark = pytest.mark.anyio
SITE = "https://a.example/"


@pytest.mark.parametrize(
    ("status", "retry_after", "minutes"),
    [(429, "soon", 1), (429, "600", 10), (503, "a date", 20), (429, "9" * 12, 24 * 60)],
)
async def test_a_site_that_asks_for_a_pause_gets_it(
    fetcher, web, proxy, status, retry_after, minutes
):
    retry_after = retry_after.replace("a date", formatdate(time.time() + 1200, usegmt=True))
    web.hosts["a.example"] = Reply("Slow down", status, headers=(("retry-after", retry_after),))
    web.hosts["b.example"] = Reply("Hello")
    await failure(fetcher, SITE)
    error = await failure(fetcher, SITE + "other")
    assert (str(error), error.fault.kind is Kind.REFUSAL) == (
        f"blocked earlier (not asked again for {minutes} min)",
        True,
    )
    await fetcher.get("b.example", timeout=20)
    assert [request.host for request in proxy.requests] == ["a.example", "b.example"]


async def test_requests_in_the_queue_heed_a_refusal_too(fetcher, web, proxy):
    web.hosts["a.example"] = Reply("Slow down", 429)
    await asyncio.gather(*(failure(fetcher, f"{SITE}{n}") for n in range(20)))
    assert len(proxy.requests) <= PER_HOST


async def test_refused_pages_rest_alone_until_three_come_in_a_row(fetcher, web, proxy):
    web.hosts["a.example"] = Reply("No", 403)
    web.pages[SITE + "open"] = Reply("Hello")
    for page in ["1", "1?utm_source=x", "2"]:
        await failure(fetcher, SITE + page)
    await fetcher.get(SITE + "open", timeout=20)
    for page in ["3", "4", "5", "open"]:
        await failure(fetcher, SITE + page)
    asked = [request.url.removeprefix(SITE) for request in proxy.requests]
    assert asked == ["1", "2", "open", "3", "4", "5"]


@pytest.mark.parametrize(
    ("refused", "rests"), [("135", False), ("123", False), ("645", True), ("654321", True)]
)
def test_a_row_of_refusals_goes_by_the_order_of_asking_and_not_of_replies(refused, rests):
    refusals = Refusals()
    for page in "123456":
        refusals.asking(SITE + page)
    for page in refused:
        refusals.blocked(SITE + page)
    with pytest.raises(Unreadable, match="blocked earlier") if rests else nullcontext():
        refusals.check(SITE + "other")


async def test_quick_refusals_among_slower_pages_do_not_rest_their_site(fetcher, web):
    web.hosts["a.example"] = Reply("No", 403)
    web.pages[SITE + "open"] = Reply("Hello", delay=0.3)
    refusing = [failure(fetcher, SITE + page) for page in "123"]
    await asyncio.gather(*refusing, fetcher.get(SITE + "open", timeout=20))
    assert (await fetcher.get(SITE + "open", timeout=20)).body == b"Hello"


async def test_bot_walls_count_as_refusals(fetcher, web, proxy):
    web.hosts["a.example"] = Reply("Checking your browser")
    for page in "123":
        fetcher.refused((await fetcher.get(SITE + page, timeout=20)).url)
        assert "blocked earlier" in await reason(fetcher, SITE + page)
    assert "blocked earlier" in await reason(fetcher, SITE + "4")
    assert len(proxy.requests) == 3


async def test_failures_that_are_not_refusals_rest_nothing(fetcher, web):
    web.hosts["a.example"] = Reply("Broken", 503)
    for page in "12341":
        assert await reason(fetcher, SITE + page) == "server error (HTTP 503)"


def test_rests_end_and_grow_and_outlast_late_replies():
    now = 0
    refusals = Refusals(lambda: now)
    refusals.throttled(SITE, 0)
    for page in "123":
        refusals.answered(SITE + page)
    with pytest.raises(Unreadable, match="1 min"):
        refusals.check(SITE)
    now = 61
    refusals.check(SITE)
    refusals.throttled(SITE, 0)
    with pytest.raises(Unreadable, match="5 min"):
        refusals.check(SITE)


@pytest.mark.parametrize(("hosts", "most"), [(1, PER_HOST), (2, 2 * PER_HOST), (200, OVERALL)])
async def test_connections_are_bounded_by_host_and_overall(hosts, most):
    slots, inside, counts = Slots(), set(), []

    async def visit(n):
        async with slots.taken(f"https://host{n * hosts // 200}.example/"):
            inside.add(n)
            await asyncio.sleep(0)
            counts.append(len(inside))
            inside.remove(n)

    await asyncio.gather(*map(visit, range(200)))
    assert max(counts) == most
