"""What the server and a worker say to each other.

MessagePack, checked against a function's annotations, and never pickles: a worker runs native
code on foreign files, so its reply must be data only. Each message follows its length.
"""

import dataclasses
import inspect
import struct
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from types import GenericAlias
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
_CompactPage = tuple[Page, Raw, list[tuple[str, int, int]]]
# With the header last, so that it can be left out.
_FIELDS = sorted(dataclasses.fields(Block), key=lambda field: field.name == "header")
_values_of = attrgetter(*(field.name for field in _FIELDS[:-1]))
# A block's values without their names. msgspec reads a dataclass with missing fields slowly.
_CompactBlock = msgspec.defstruct(
    "_CompactBlock",
    [
        (f.name, Any) if f.default is dataclasses.MISSING else (f.name, Any, f.default)
        for f in _FIELDS
    ],
    array_like=True,
    gc=False,
)
_BLOCKS = msgpack.Decoder(GenericAlias(list, _CompactBlock))


def _compact(page: Page) -> object:
    headers = []
    start = 0
    for header, rows in groupby(map(attrgetter("header"), page.blocks)):
        end = start + len(list(rows))
        if header:
            headers.append((header, start, end))
        start = end
    blocks = list(map(_values_of, page.blocks))
    return dataclasses.replace(page, blocks=()), blocks, headers


def _expanded(compact: _CompactPage) -> Page:
    page, packed, headers = compact
    rows = _BLOCKS.decode(packed)
    for header, start, end in headers:
        for row in rows[start:end]:
            row.header = header
    blocks = msgspec.convert(rows, tuple[Block, ...], from_attributes=True)
    return dataclasses.replace(page, blocks=blocks)
