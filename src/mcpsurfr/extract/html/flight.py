"""The stream in which Next.js sends React's elements to the browser, as HTML."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from mcpsurfr.extract.html import tags

# Layouts nest deeply, and Python's stack must hold twice this many calls.
MAX_DEPTH = 200

_PUSH = re.compile(r'__next_f\.push\(\[1, ?(?=")')
_ROW = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]{1,8})")
_INLINE = frozenset(("a", "b", "i", "em", "strong", "span", "sup", "sub", "pre", "br"))
_KEPT = tags.BOXES | tags.CODE | _INLINE | set(tags.DELETIONS)
_SKIPPED = frozenset(("script", "style", "title", "meta", "link", "head", "svg", "template"))


class Stream:
    def __init__(self, scripts: list[str]) -> None:
        self._rows = dict(_rows("".join(_pushed(scripts)).encode(errors="replace")))
        self._written: set[str] = set()  # A row is written once, however often it is named.
        self._properties: list[object] = []
        self._html = "".join(
            self._row(name, 0) for name, row in self._rows.items() if not isinstance(row, str)
        )

    def html(self) -> str:
        """What the server rendered."""
        return self._html

    def properties(self) -> list[object]:
        """The data that it passed to components which only the browser renders."""
        return self._properties

    def _row(self, name: str, depth: int) -> str:
        if name in self._written:
            return ""
        self._written.add(name)
        row = self._rows.get(name)
        return (
            escape(row) if isinstance(row, str) else self._node(row, depth + 1, is_child=depth > 0)
        )

    def _node(self, node: object, depth: int, *, is_child: bool) -> str:
        """Outside an element's children, strings are the router's data and not text."""
        if depth > MAX_DEPTH:
            return ""
        match node:
            case ["$", str(kind), _, dict(properties), *_]:
                return self._element(kind, properties, depth + 1)
            case list():
                return "".join([self._node(each, depth + 1, is_child=is_child) for each in node])
            case dict():
                return self._node(list(node.values()), depth + 1, is_child=False)
            case str() if is_child and (reference := _REFERENCE.fullmatch(node)):
                return self._row(reference[1], depth + 1)
            case str() if is_child and (node[:1] != "$" or node[:2] == "$$"):
                return escape(node.removeprefix("$"))
            case int() | float() if is_child and not isinstance(node, bool):
                return str(node)
        return ""

    def _element(self, kind: str, properties: dict[str, Any], depth: int) -> str:
        if kind in _SKIPPED or properties.get("hidden") is True:
            return ""
        inner = self._node(properties.get("children"), depth, is_child=True)
        match properties.get("dangerouslySetInnerHTML"):
            case {"__html": str(html)}:
                inner = str(self._resolved(html, depth))
        if kind.startswith("$"):
            others = {key: value for key, value in properties.items() if key != "children"}
            self._properties.append(self._resolved(others, depth))
            kind = "a" if "href" in properties else ""
        if kind not in _KEPT:
            return inner
        named = {
            "href": properties.get("href"),
            "class": properties.get("className"),
            "id": properties.get("id"),
        }
        attributes = "".join(f' {k}="{escape(v)}"' for k, v in named.items() if isinstance(v, str))
        return "<br>" if kind == "br" else f"<{kind}{attributes}>{inner}</{kind}>"

    def _resolved(self, value: object, depth: int) -> object:
        """With long texts, which are rows of their own, in place of their names."""
        if depth > MAX_DEPTH:
            return ""
        match value:
            case ["$", *_]:
                return ""  # An element that may never show, such as the page for "not found".
            case list():
                return [self._resolved(each, depth + 1) for each in value]
            case dict():
                return {key: self._resolved(each, depth + 1) for key, each in value.items()}
            case str() if reference := _REFERENCE.fullmatch(value):
                row = self._rows.get(reference[1])
                if not isinstance(row, str) or reference[1] in self._written:
                    return ""
                self._written.add(reference[1])
                return row
        return value


def _pushed(scripts: list[str]) -> Iterator[str]:
    for script in scripts:
        end = 0
        while push := _PUSH.search(script, end):
            try:
                text, end = json.JSONDecoder().raw_decode(script, push.end())
            except ValueError:
                break
            yield text


def _rows(stream: bytes) -> Iterator[tuple[str, object]]:
    """A row is a line of JSON, or text whose length in bytes comes first."""
    at = 0
    while at < len(stream):
        row = _ROW.match(stream, at)
        if row and row[2]:
            at = row.end() + int(row[2], 16)
            yield row[1].decode(), stream[row.end() : at].decode(errors="replace")
            continue
        end = stream.find(b"\n", at)
        at = len(stream) if end < 0 else end + 1
        if row and stream[row.end() : row.end() + 1] in (b"[", b"{", b'"'):
            try:
                yield row[1].decode(), json.loads(stream[row.end() : at])
            except (ValueError, RecursionError):
                continue
