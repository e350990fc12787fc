"""How many tokens a text costs in OpenAI's o200k vocabulary.

A tokenizer library would keep 68 MB resident for this. Checksums of the tokens take 2 MB, and
`training/token_table.py` writes them.
"""

import re
import unicodedata
import zlib
from array import array
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

_NO_TOKEN = 1 << 32
# In bytes. Merging takes time by the square of a word's length, so a longer one is done in parts.
_LONGEST_WORD = 256


def count_tokens(text: str) -> int:
    # Kept for this text only, since a word may come from a query.
    tokens_in = lru_cache(None)(_tokens_in)
    return sum(map(tokens_in, _word_pattern().findall(text)))


def _tokens_in(word: str) -> int:
    data = word.encode(errors="replace")
    starts = range(0, len(data), _LONGEST_WORD)
    return sum(_merged(data[start : start + _LONGEST_WORD]) for start in starts)


def _merged(word: bytes) -> int:
    """Byte-pair encoding: joins the neighbours that make the earliest token, while any do."""
    if _rank(word) != _NO_TOKEN:
        return 1
    parts = [word[n : n + 1] for n in range(len(word))]
    ranks = [_rank(word[n : n + 2]) for n in range(len(word) - 1)]
    while ranks and (best := min(ranks)) != _NO_TOKEN:
        at = ranks.index(best)
        parts[at] += parts.pop(at + 1)
        del ranks[at]
        if at:
            ranks[at - 1] = _rank(parts[at - 1] + parts[at])
        if at < len(ranks):
            ranks[at] = _rank(parts[at] + parts[at + 1])
    return len(parts)


def _rank(token: bytes) -> int:
    checksums, ranks = _table()
    checksum = zlib.crc32(token)
    at = bisect_left(checksums, checksum)
    return ranks[at] if at < len(checksums) and checksums[at] == checksum else _NO_TOKEN


@cache
def _table() -> tuple["array[int]", "array[int]"]:
    """The checksums in order, and the rank of each."""
    with files(__package__).joinpath("o200k.npy").open("rb") as file:
        by_rank = np.load(file).astype(np.uint32)
    ranks = np.argsort(by_rank).astype(np.uint32)
    return array("I", by_rank[ranks].tobytes()), array("I", ranks.tobytes())


@cache
def _word_pattern() -> re.Pattern[str]:
    """The pieces that no token reaches across: a word with what leads it, digits, signs, space."""
    characters = list(map(chr, [*range(0x3100), *range(0xFE00, 0xFF60)]))

    def of(category: str) -> str:
        return "".join(c for c in characters if unicodedata.category(c).startswith(category))

    letter, marks = r"[^\W\d_]", of("M")
    not_lower = rf"(?:(?![{of('Ll')}]){letter}|[{marks}])"
    not_upper = rf"(?:(?![{of('Lu')}]){letter}|[{marks}])"
    word = rf"(?:{not_lower}*{not_upper}+|{not_lower}+)(?i:'(?:s|t|re|ve|m|ll|d))?"
    signs, space = r" ?(?:[^\s\w]|_)+[\r\n/]*", r"\s{0,200}[\r\n]+|\s+(?!\S)|\s"
    return re.compile(rf"(?:[^\r\n\w]|_)?{word}|\d{{1,3}}|{signs}|{space}")
