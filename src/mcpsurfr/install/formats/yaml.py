"""YAML. ruamel.yaml says where each node is, but writing a file with it would indent it anew."""

import io
import json
import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

_NEVER_FOLD = 1 << 20


def load(text: str) -> Any:
    try:
        loaded = YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:  # Its message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"not YAML at line {mark.line + 1}" if mark else "not YAML") from None
    return {} if loaded is None else loaded


def put(text: str, keys: Sequence[str], value: Any) -> str:
    root = _root(text)
    if not isinstance(root, MappingNode):
        return _with_lines(text, len(text), _block({keys[-1]: value}, 0, 2))
    parent, unit = _at(root, keys[:-1]), _unit(root)
    if pair := _pair(parent, keys[-1]):
        key, node = pair
        if parent.flow_style or not isinstance(value, dict):
            written = json.dumps(value, ensure_ascii=False)
            return f"{text[: key.end_mark.index]}: {written}{text[_end(text, key, node) :]}"
        emptied = f"{text[: key.end_mark.index]}:{text[_end(text, key, node) :]}"
        lines = _block(value, key.start_mark.column + unit, unit)
        return _with_lines(emptied, key.end_mark.index, lines)
    if parent.flow_style and not parent.value and len(keys) > 1:
        return put(text, keys[:-1], {keys[-1]: value})
    if parent.flow_style:
        place = parent.start_mark.index + 1
        added = json.dumps({keys[-1]: value}, ensure_ascii=False)[1:-1]
        return f"{text[:place]}{added}, {text[place:]}"
    key, node = parent.value[-1]
    lines = _block({keys[-1]: value}, key.start_mark.column, unit)
    return _with_lines(text, _end(text, key, node), lines)


def rename(text: str, keys: Sequence[str], name: str) -> str:
    key, _ = _pair(_at(_root(text), keys[:-1]), keys[-1])
    return text[: key.start_mark.index] + name + text[key.end_mark.index :]


def remove(text: str, keys: Sequence[str]) -> str:
    root = _root(text)
    parent = _at(root, keys[:-1])
    key, node = _pair(parent, keys[-1])
    start, end = key.start_mark.index, _end(text, key, node)
    if parent.flow_style:
        return text[:start] + re.sub(r"\A\s*,\s*", "", text[end:])
    text = text[: start - key.start_mark.column] + text[end:].partition("\n")[2]
    if len(parent.value) > 1:
        return text
    # With nothing under it, the key would stand for null.
    above, _ = _pair(_at(root, keys[:-2]), keys[-2])
    colon = text.index(":", above.end_mark.index) + 1
    return f"{text[:colon]} {{}}{text[colon:]}"


def _root(text: str) -> Any:
    return YAML(typ="safe", pure=True).compose(text)


def _pair(mapping: Any, name: str) -> Any:
    return next(((key, node) for key, node in mapping.value if key.value == name), None)


def _at(node: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if not (pair := _pair(node, key)):
            raise ValueError(f"{key} is merged in from elsewhere")
        node = pair[1]
    return node


def _unit(root: Any) -> int:
    """How far the file indents."""
    nested = (n for _, n in root.value if isinstance(n, MappingNode) and not n.flow_style)
    return next((node.value[0][0].start_mark.column for node in nested), 0) or 2


def _end(text: str, key: Any, node: Any) -> int:
    """Of the value itself. A block's own end is past the comments that follow it."""
    if node.start_mark.index < key.start_mark.index or (node.value == "" and not node.style):
        alias_or_nothing = re.compile(r"[ \t]*:?(?:[ \t]*\*\S+)?").match(text, key.end_mark.index)
        assert alias_or_nothing
        return alias_or_nothing.end()
    if isinstance(node, ScalarNode) or node.flow_style:
        return len(text[: node.end_mark.index].rstrip())
    if isinstance(node, MappingNode):
        return _end(text, *node.value[-1])
    return _end(text, key, node.value[-1])


def _block(mapping: dict[str, Any], column: int, unit: int) -> str:
    writer, written = YAML(), io.StringIO()
    writer.width = _NEVER_FOLD
    writer.version = (1, 1)  # So that "off" is quoted, which a reader may take for false.
    writer.indent(mapping=unit)
    writer.dump(mapping, written)
    lines = written.getvalue().partition("---\n")[2].splitlines(keepends=True)
    return "".join(" " * column + line for line in lines)


def _with_lines(text: str, place: int, lines: str) -> str:
    """After the line that `place` is in."""
    if text and not text.endswith("\n"):
        text += "\n"
    end = text.find("\n", place) + 1 or len(text)
    return text[:end] + lines + text[end:]
