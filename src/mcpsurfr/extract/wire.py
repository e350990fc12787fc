"""What the server and a worker say to each other.

Lines of JSON rather than pickles: the worker runs native code on foreign files, so its reply
is data only, and short lines let other threads run while a long page is decoded.
"""

import io
import json
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any

from mcpsurfr.extract.formats import Redirected, extract
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Block, Download, Page

OUT_OF_TIME = 3  # The worker's exit status.

_BYTES_A_WRITE = 1 << 20
_BLOCKS_A_LINE = 500


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass") + b"\n"


def _values(record: Download | Page, without: str) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name != without}


def request(download: Download) -> Iterator[bytes]:
    yield _line([len(download.body), _values(download, "body")])
    for start in range(0, len(download.body), _BYTES_A_WRITE):
        yield download.body[start : start + _BYTES_A_WRITE]


def read_request(stream: IO[bytes]) -> Download:
    size, values = json.loads(stream.readline())
    return Download(body=stream.read(size), **values)


def reply(download: Download) -> Iterator[bytes]:
    try:
        page = extract(download)
    except Unreadable as error:
        yield _line({"cause": error.fault.cause.name, "detail": error.fault.detail})
    except Redirected as redirect:
        yield _line({"redirect": redirect.url})
    else:
        yield _line(_values(page, "blocks"))
        # A table's header is sent once, not with each of its rows.
        header = ""
        names = [f.name for f in fields(Block) if f.name != "header"]
        batch: list[object] = []
        for block in page.blocks:
            if block.header != header:
                batch.append(header := block.header)
            batch.append({name: getattr(block, name) for name in names})
            if len(batch) >= _BLOCKS_A_LINE:
                yield _line(batch)
                batch.clear()
        yield _line(batch)


def read_reply(data: bytes) -> Page:
    lines = map(json.loads, io.BytesIO(data))
    head = next(lines)
    if "cause" in head:
        raise Unreadable(Cause[head["cause"]], head["detail"])
    if "redirect" in head:
        raise Redirected(head["redirect"])
    header, blocks = "", []
    for batch in lines:
        for entry in batch:
            if isinstance(entry, str):
                header = entry
            else:
                blocks.append(Block(header=header, **entry))
    return Page(blocks=tuple(blocks), **head)
