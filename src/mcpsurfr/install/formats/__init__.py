"""Edits to a configuration's text that leave the rest of it as it is."""

from collections.abc import Sequence
from typing import Any, Protocol


class Format(Protocol):
    """`keys` lead from the top of the file to a value. Each raises `ValueError` on bad text."""

    def load(self, text: str) -> Any: ...

    def put(self, text: str, keys: Sequence[str], value: Any) -> str:
        """All of `keys` but the last must be there."""

    def rename(self, text: str, keys: Sequence[str], name: str) -> str: ...

    def remove(self, text: str, keys: Sequence[str]) -> str: ...
