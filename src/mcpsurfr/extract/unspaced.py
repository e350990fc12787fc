"""What extraction has to know about writing systems that put no spaces between words."""

import re

from mcpsurfr.text import HAN, KANA

_PUNCTUATION_AND_FULL_WIDTH = "\u3001-\u3040\u30fb-\u30ff\uff01-\uff9f"
_UNSPACED = HAN + KANA + _PUNCTUATION_AND_FULL_WIDTH

_WRAP = re.compile(f"(?<=[{_UNSPACED}])[ \t]*+\n[ \t\n]*+(?=[{_UNSPACED}])")
# Far quicker to look for, since it starts with a fixed character.
_MAY_WRAP = re.compile(f"\n[ \t]*+[{_UNSPACED}]")


def unwrapped(text: str) -> str:
    """A line end inside Chinese or Japanese text is not a space."""
    if text.isascii() or "\n" not in text:
        return text
    return _WRAP.sub("", text) if _MAY_WRAP.search(text) else text
