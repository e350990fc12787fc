"""The reply of the page tools: one JSON object, with the budget shared among its pages."""

import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any

from mcpsurfr.extract.markdown import markdown
from mcpsurfr.faults import Cause, Fault
from mcpsurfr.page import Block, Page
from mcpsurfr.rank.quotes import CUT
from mcpsurfr.rank.sections import by_bearing, main_blocks
from mcpsurfr.reply.passages import clipped
from mcpsurfr.results import Skipped

TITLE_BYTES = 300
_SNIPPET_BYTES = 400
# The most of the budget that skipped pages may take.
_SKIPPED_SHARE = 0.15
# A page that would get less than this says too little, and is listed as skipped instead.
LEAST_PAGE_BYTES = 400


def as_text(reply: Mapping[str, Any]) -> str:
    return json.dumps(reply, ensure_ascii=False)


def _size(value: object) -> int:
    """In UTF-8 bytes, so that a dense script, which costs more tokens, counts for more."""
    return len(json.dumps(value, ensure_ascii=False).encode())


def page_reply(
    pages: Sequence[tuple[Page, str]],
    skipped: Sequence[Skipped],
    warnings: Sequence[str],
    *,
    summary: Mapping[str, Any] | None,
    include_urls: bool,
    max_bytes: int,
) -> dict[str, Any]:
    """`pages` is best first, each with the query that found it. `summary` is for research."""
    for count in range(len(pages), -1, -1):
        entries = [_entry(page, include_urls) for page, _ in pages[:count]]
        crowded = [Skipped(page.url, Fault(Cause.NO_ROOM)) for page, _ in pages[count:]]
        listed, unlisted = _listed([*skipped, *crowded], _SKIPPED_SHARE * max_bytes)
        notes = [*warnings, *[f"{unlisted} more pages skipped"] * bool(unlisted)]
        reply = {"content": entries, "skipped": listed, "warnings": notes}
        if summary is not None:
            reply = {**summary, "total_unique_results": count, **reply}
        room = max_bytes - _size(reply)
        if room >= LEAST_PAGE_BYTES * count:
            break

    sizes = [sum(len(b.text.encode()) for b in page.blocks if b.main) for page, _ in pages[:count]]
    # Shortest first, so that what a page leaves of its share goes to the longer ones.
    for done, number in enumerate(sorted(range(count), key=sizes.__getitem__)):
        (page, query), entry = pages[number], entries[number]
        entry["text"], cut = _within(page, query, room // (count - done))
        room -= _size(entry["text"]) - _size("")
        if not (cut or page.truncated):
            del entry["truncated"]
    return reply


def _entry(page: Page, include_urls: bool) -> dict[str, Any]:
    return {
        "type": "text",
        "text": "",
        **({"url": page.url} if include_urls else {}),
        "title": clipped(page.title, TITLE_BYTES),
        **({"date": page.date} if page.date else {}),
        "truncated": True,
    }


def _listed(skipped: Sequence[Skipped], most_bytes: float) -> tuple[list[dict[str, str]], int]:
    listed = [
        {
            "url": page.url,
            "reason": str(page.fault),
            "snippet": clipped(page.snippet, _SNIPPET_BYTES),
        }
        for page in skipped
    ]
    count = bisect_right(list(accumulate(map(_size, listed))), most_bytes)
    return listed[:count], len(listed) - count


def _within(page: Page, query: str, most_bytes: int) -> tuple[str, bool]:
    """The page's text, and whether it had to be cut."""
    if sum(len(block.text) for block in page.blocks if block.main) <= most_bytes:
        text = markdown((block for block in page.blocks if block.main), links=False)
        if _size(text) <= most_bytes:
            return text, False
    blocks = main_blocks(page, most_bytes // 2)
    order = by_bearing(blocks, query)
    order = order[: bisect_right(list(accumulate(len(blocks[n].text) for n in order)), most_bytes)]
    count = bisect_right(
        range(1, len(order) + 1), most_bytes, key=lambda n: _size(_excerpt(blocks, order[:n]))
    )
    return _excerpt(blocks, order[:count]), True


def _excerpt(blocks: list[Block], numbers: list[int]) -> str:
    numbers = sorted(numbers)
    while len(numbers) > 1 and blocks[numbers[-1]].kind == "heading":
        numbers.pop()
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    texts = (markdown((blocks[number] for _, number in run), links=False) for _, run in runs)
    return f"\n\n[{CUT}]\n\n".join(texts)
