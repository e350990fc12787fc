"""A generated web that misbehaves. Every page and result bears the marker that was asked for."""

import gzip
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, repeat

from benchmarks import documents
from standin.apis import APIS
from standin.proxy import Reply, Request
from standin.serp import ENGINES
from standin.web import BOT_WALL, query_of, side_door

MARKER = re.compile(r"zq\d{6}")
# Of searches, those that list a faulty page; of each engine's queries, those that it fails.
_PAGE_FAULT_SHARE = 0.3
_ENGINE_FAULT_SHARE = 0.08
_RESULTS = 5
_HOSTS = 40
_PAGE_BYTES = 1_000
_HANG_S = 40
_BOMB = gzip.compress(b"<p>" + b" " * 20_000_000)


def marker(number: int) -> str:
    return f"zq{number:06}"


def secret(mark: str) -> str:
    """Only a page's text has it, so that an echo of the question or a snippet cannot pass."""
    return f"{mark}open"


def address(mark: str, kind: str, rank: int = 0) -> str:
    # Faults have hosts of their own, since a host that refuses is rightly left alone.
    host = f"{kind}{random.Random(f'{mark} {rank}').randrange(_HOSTS)}.example"
    return f"https://{'wrong-certificate.' * (kind == 'tls')}{host}/{kind}/{mark}/{rank}"


def _drip(body: bytes) -> Iterator[bytes]:
    for start in range(0, len(body), 8):
        time.sleep(0.5)
        yield body[start : start + 8]


PAGE_FAULTS: dict[str, Callable[[str, bytes], Reply]] = {
    "drip": lambda _, body: Reply(_drip(body)),
    "endless": lambda _, body: Reply(chain([body], repeat(b"<!--" + b"x" * 65_536 + b"-->"))),
    "reset": lambda _, body: Reply(
        [body[: len(body) // 2]], headers=(("content-length", str(len(body))),)
    ),
    "loop": lambda url, _: Reply(status=302, headers=(("location", url),)),
    "tls": lambda _, body: Reply(body),
    "bomb": lambda *_: Reply(_BOMB, headers=(("content-encoding", "gzip"),)),
    "wall": lambda *_: Reply(BOT_WALL, 403),
}
_ENGINE_FAULTS = {
    "engine hangs": Reply(delay=_HANG_S),
    "engine rubbish": Reply(random.Random(0).randbytes(4_000)),
    "engine refuses": Reply(BOT_WALL, 429),
}


class FaultyWeb:
    def __init__(self, seed: int) -> None:
        self.served: Counter[str] = Counter()  # Faults, by kind. A failed handshake asks nothing.
        self._seed = seed

    def __call__(self, request: Request) -> Reply:
        if request.host in ENGINES | APIS and (found := MARKER.search(query_of(request))):
            return self._engine(request, found[0])
        if request.host.endswith(".example"):
            return self._page(request.url)
        return side_door(request)

    def _engine(self, request: Request, mark: str) -> Reply:
        host = request.host
        dice = random.Random(f"{self._seed} {host} {mark}")
        if dice.random() < _ENGINE_FAULT_SHARE:
            fault = dice.choice(list(_ENGINE_FAULTS))
            self.served[fault] += 1
            return _ENGINE_FAULTS[fault]
        kinds = ["page"] * _RESULTS
        listing = random.Random(f"{self._seed} {mark}")
        if listing.random() < _PAGE_FAULT_SHARE:
            kinds[listing.randrange(_RESULTS)] = listing.choice(list(PAGE_FAULTS))
        results = [
            {
                "url": address(mark, kind, rank),
                "title": f"Depot {mark}, notes {rank}",
                "snippet": f"About depot {mark}. {documents.prose(listing, 1)}",
            }
            for rank, kind in enumerate(kinds)
        ]
        reply = APIS[host](results, request) if host in APIS else Reply(ENGINES[host](results))
        return replace(reply, delay=dice.uniform(0.05, 0.3))

    def _page(self, url: str) -> Reply:
        *_, kind, mark, rank = url.split("/")
        fact = f"The gate password of depot {mark} is {secret(mark)}."
        if kind == "pdf":
            return Reply(documents.report(mark, 2, fact), content_type="application/pdf")
        body = documents.page(f"{mark} {rank}", _PAGE_BYTES, fact).encode()
        if kind in PAGE_FAULTS:
            self.served[kind] += 1
            return PAGE_FAULTS[kind](url, body)
        return Reply(body, delay=random.Random(url).uniform(0.02, 0.2))
