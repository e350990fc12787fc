"""What extraction has to know about writing systems that put no spaces between words."""

import re

from mcpsurfr.text import HAN, KANA

_PUNCTUATION_AND_FULL_WIDTH = "\u3001-\u3040\u30fb-\u30ff\uff01-\uff9f"
_UNSPACED = HAN + KANA + _PUNCTUATION_AND_FULL_WIDTH

_WRAP = re.compile(f"(?<=[{_UNSPACED}])[ \t]*+\n[ \t\n]*+(?=[{_UNSPACED}])")


def unwrapped(text: str) -> str:
    """A line end inside Chinese or Japanese text is not a space."""
    return text if text.isascii() or "\n" not in text else _WRAP.sub("", text)
