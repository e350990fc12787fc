"""JSON, with the comments and trailing commas that editors allow."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:\s|{_COMMENT})*+", re.DOTALL)
_SCALAR = re.compile(rf"{_STRING}|[\w.+-]+")
# What follows a member on its own line, up to the line's end.
_REST_OF_LINE = re.compile(r"(?:[ \t]|//[^\r\n]*|/\*[^\n]*?\*/)*+(?=\r?\n)")


@dataclass(slots=True)
class _Node:
    start: int
    end: int = 0
    value: Any = None
    members: list["_Member"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Member:
    key: _Node
    node: _Node
    comma: int | None  # Where the one after it is.

    @property
    def end(self) -> int:
        return self.node.end if self.comma is None else self.comma + 1


def load(text: str) -> Any:
    return _document(text).value if _skip(text, 0) < len(text) else {}


def put(text: str, keys: Sequence[str], value: Any) -> str:
    if _skip(text, 0) == len(text):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    root = _document(text)
    parent = _at(root, keys[:-1])
    unit = _indent_at(text, root.members[0].key.start) if root.members else "  "
    if member := _member(parent, keys[-1]):
        written = _written(value, unit, _indent_at(text, member.key.start))
        return text[: member.node.start] + written + text[member.node.end :]

    name = json.dumps(keys[-1])
    if not parent.members:
        outer = _indent_at(text, parent.start)
        added = f"{name}: {_written(value, unit, outer + unit)}"
        if unit:
            added = f"\n{outer}{unit}{added}\n{outer}"
        inside = text[: parent.end - 1]
        return (inside.rstrip() if unit else inside) + added + text[parent.end - 1 :]

    last = parent.members[-1]
    indent = _indent_at(text, last.key.start)
    if "\n" in text[parent.start : last.key.start]:
        added = f"\n{indent}{name}: {_written(value, unit, indent)}"
        rest = _REST_OF_LINE.match(text, last.end)
        place = rest.end() if rest else last.end
    else:
        added, place = f" {name}: {_written(value, '', '')}", last.end
    if last.comma is None:
        return f"{text[: last.end]},{text[last.end : place]}{added}{text[place:]}"
    return f"{text[:place]}{added},{text[place:]}"


def rename(text: str, keys: Sequence[str], name: str) -> str:
    member = _member(_at(_document(text), keys[:-1]), keys[-1])
    assert member
    return text[: member.key.start] + json.dumps(name) + text[member.key.end :]


def remove(text: str, keys: Sequence[str]) -> str:
    parent = _at(_document(text), keys[:-1])
    member = _member(parent, keys[-1])
    assert member
    before, after = text[: member.key.start].rstrip(" \t"), text[member.end :]
    if before.endswith("\n") and re.match(r"[ \t]*\r?\n", after):
        after = after.partition("\n")[2]
    elif before.endswith("\n"):
        before, after = text[: member.key.start], after.lstrip(" \t")
    if len(parent.members) == 1:
        if not before[parent.start + 1 :].strip() and after.lstrip().startswith("}"):
            return before.rstrip() + after.lstrip()
    elif member.comma is None:
        comma = parent.members[-2].comma
        assert comma
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _written(value: Any, unit: str, indent: str) -> str:
    """On one line, in a file that indents nothing."""
    return json.dumps(value, indent=unit or None, ensure_ascii=False).replace("\n", f"\n{indent}")


def _indent_at(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _member(node: _Node, key: str) -> _Member | None:
    """Of two with one key, the last counts."""
    return next((each for each in reversed(node.members) if each.key.value == key), None)


def _at(node: _Node, keys: Sequence[str]) -> _Node:
    for key in keys:
        member = _member(node, key)
        assert member
        node = member.node
    return node


def _skip(text: str, place: int) -> int:
    gap = _GAP.match(text, place)
    assert gap
    return gap.end()


def _document(text: str) -> _Node:
    root = _node(text, _skip(text, 0))
    if (end := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Expecting the end", text, end)
    return root


def _node(text: str, start: int) -> _Node:
    if text.startswith(("{", "["), start):
        return _container(text, start)
    if scalar := _SCALAR.match(text, start):
        try:
            return _Node(start, scalar.end(), json.loads(scalar[0]))
        except json.JSONDecodeError as error:
            raise json.JSONDecodeError(error.msg, text, start + error.pos) from None
    raise json.JSONDecodeError("Expecting a value", text, start)


def _container(text: str, start: int) -> _Node:
    """An array's items are members that are their own keys."""
    is_object = text[start] == "{"
    closer = "}" if is_object else "]"
    members: list[_Member] = []
    place = _skip(text, start + 1)
    while not text.startswith(closer, place):
        if members and members[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, place)
        key = node = _node(text, place)
        if is_object:
            place = _skip(text, key.end)
            if not isinstance(key.value, str) or not text.startswith(":", place):
                raise json.JSONDecodeError("Expecting a name and ':'", text, key.start)
            node = _node(text, _skip(text, place + 1))
        place = _skip(text, node.end)
        comma = place if text.startswith(",", place) else None
        members.append(_Member(key, node, comma))
        if comma:
            place = _skip(text, comma + 1)
    if is_object:
        return _Node(start, place + 1, {m.key.value: m.node.value for m in members}, members)
    return _Node(start, place + 1, [member.node.value for member in members])
