"""What a command prints: lines for a person, or one JSON object for a script."""

import io
import json
import sys
from collections.abc import Mapping


class Output:
    """It keeps the standard output of the moment when it was made."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._stream = sys.stdout

    def say(self, text: str) -> None:
        if not self._as_json:
            print(text, file=self._stream, flush=True)

    def data(self, data: Mapping[str, object]) -> None:
        if self._as_json:
            if isinstance(self._stream, io.TextIOWrapper):
                self._stream.reconfigure(encoding="utf-8", errors="replace")
            print(json.dumps(data, ensure_ascii=False), file=self._stream, flush=True)
