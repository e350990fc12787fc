"""What the server and a worker say to each other.

MessagePack, checked against a function's annotations, and never pickles: a worker runs native
code on foreign files, so its reply must be data only. Each message follows its length.
"""

import dataclasses
import inspect
import struct
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby, starmap
from operator import attrgetter
from typing import Any, get_type_hints

import msgspec
from msgspec import Raw, Struct, msgpack

from mcpsurfr.page import Block, Page

LENGTH = struct.Struct("<I")
# A worker sends this when a request has reached it, and before it starts on it.
RECEIVED = b"."


class Request(Struct, array_like=True):
    function: str  # module:name
    arguments: list[Raw]


class Returned(Struct, array_like=True, tag=True):
    value: Raw


class Failed(Struct, array_like=True, tag=True):
    cause: str  # The name of a `Cause`.
    detail: str | int = ""


class Moved(Struct, array_like=True, tag=True):
    url: str


Reply = Returned | Failed | Moved


@cache
def annotations(function: Callable[..., Any]) -> tuple[list[Any], Any]:
    """The types of its parameters, and of its result."""
    hints = get_type_hints(function)
    return [hints[name] for name in inspect.signature(function).parameters], hints["return"]


def request(function: Callable[..., Any], arguments: Sequence[object]) -> bytes:
    name = f"{function.__module__}:{function.__qualname__}"
    return msgpack.encode(Request(name, [pack(argument) for argument in arguments]))


def pack(value: object) -> Raw:
    """A `Page` has a compact form when it is the whole value, and not when it is inside one."""
    return Raw(msgpack.encode(_compact(value) if isinstance(value, Page) else value))


def unpack(data: Raw, annotation: Any) -> Any:
    if annotation is Page:
        return _expanded(msgpack.decode(data, type=_CompactPage))
    return msgpack.decode(data, type=annotation)


# The page, less its blocks; those, less their headers; and each header with its range of rows.
_CompactPage = tuple[Page, tuple[Block, ...], list[tuple[str, int, int]]]
_FIELDS = [field for field in dataclasses.fields(Block) if field.name != "header"]
_values_of = attrgetter(*(field.name for field in _FIELDS))
# It is read back as a `Block`, but leaves out the fields that have their usual values.
_CompactBlock = msgspec.defstruct(
    "_CompactBlock",
    [
        (f.name, Any) if f.default is dataclasses.MISSING else (f.name, Any, f.default)
        for f in _FIELDS
    ],
    omit_defaults=True,
    gc=False,
)


def _compact(page: Page) -> object:
    headers = []
    start = 0
    for header, rows in groupby(map(attrgetter("header"), page.blocks)):
        end = start + len(list(rows))
        if header:
            headers.append((header, start, end))
        start = end
    blocks = list(starmap(_CompactBlock, map(_values_of, page.blocks)))
    return dataclasses.replace(page, blocks=()), blocks, headers


def _expanded(compact: _CompactPage) -> Page:
    page, blocks, headers = compact
    for header, start, end in headers:
        for row in blocks[start:end]:
            # Nothing else has seen these blocks yet, and copying each would take ten times as long.
            object.__setattr__(row, "header", header)
    return dataclasses.replace(page, blocks=blocks)
