"""TOML. tomlkit takes a comment above a table for the end of the table before, so we mind those."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import dropwhile
from typing import Any

import tomlkit


def load(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Sequence[str], value: Any) -> str:
    document = tomlkit.parse(text)
    parent = _at(document, keys[:-1])
    if isinstance(value, dict) and keys[-1] not in parent:
        for key in reversed(keys[1:]):
            value = {key: value}
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        appended = text + gap + tomlkit.dumps({keys[0]: value})
        if _parses(appended):
            return appended
        value = _inline(_at(value, keys[1:]))
    parent[keys[-1]] = value
    lines: list[str] = []
    for change, _, new in _changes(text, tomlkit.dumps(document)):
        place = _before_comments(lines) if change == "insert" else len(lines)
        lines[place:place] = new
    return "".join(lines)


def rename(text: str, keys: Sequence[str], name: str) -> str:
    *parents, old = (rf"""[ \t]*["']?{re.escape(key)}["']?[ \t]*""" for key in keys)
    leading = "".join(rf"{parent}\." for parent in parents)
    renamed = re.sub(rf"(?m)^([ \t]*\[{leading}){old}(?=[.\]])", rf"\g<1>{name}", text)
    if _parses(renamed) and keys[-1] not in _at(load(renamed), keys[:-1]):
        return renamed
    return remove(put(text, [*keys[:-1], name], _at(load(text), keys)), keys)


def remove(text: str, keys: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    del _at(document, keys[:-1])[keys[-1]]
    lines: list[str] = []
    for change, old, new in _changes(text, tomlkit.dumps(document)):
        comments = dropwhile(str.isspace, old[_before_comments(old) :])
        lines += comments if change == "delete" else new
    edited = "".join(lines)
    # Without the blank line that stood before a last table.
    return edited[:-1] if edited.endswith("\n\n") and not text.endswith("\n\n") else edited


def _changes(before: str, after: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """What happened to each run of lines, with the old lines and the new."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        yield change, old[start:end], new[new_start:new_end]


def _before_comments(lines: list[str]) -> int:
    """Where the comments and blank lines at the end begin."""
    place = len(lines)
    while place and lines[place - 1].strip()[:1] in ("", "#"):
        place -= 1
    return place


def _inline(value: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update({key: _inline(v) if isinstance(v, dict) else v for key, v in value.items()})
    return table


def _parses(text: str) -> bool:
    try:
        load(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _at(table: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        table = table[key]
    return table
