"""How many tokens a text will cost, without the 50 MB that a real vocabulary would."""

import re

_PUNCTUATION = r"!-/:-@\[-`{-~"
# Tokens for each match, fitted to o200k on replies, code and text in 30 languages.
_COSTS = [
    (re.compile(pattern), cost)
    for pattern, cost in [
        (r"[A-Z]?[a-z]+|[A-Z]+", 0.76),
        (r"(?<![ a-zA-Z])[A-Za-z]{5}", 0.78),
        (r"[A-Z](?:[a-z]{3}|(?=[A-Z]))", 0.1),
        (r"(?<=[a-z]{7})[a-z]", 0.36),
        # Spellings that are rare in English, whose words the vocabulary splits.
        (r"[bcdfgjkmpqvwxz]{2}|[jkqxz]|[aiou](?![a-z])", 0.5),
        (r"\d{1,3}", 1.14),
        (r" (?=\d)|[ \t]{2,32}|\t", 0.53),
        (rf"(?![/_.(-][A-Za-z])[{_PUNCTUATION}]{{1,3}}", 1.1),
        (rf"(?<![{_PUNCTUATION}\n])\n", 1.42),
        ("[\xc0-\u024f\u1e00-\u1eff]", 0.48),
        ("[\u0400-\u04ff]", 0.32),
        ("[\u0370-\u03ff\u0530-\u06ff]", 0.37),
        ("[\u0900-\u0aff\u0b80-\u0e7f\u10a0-\u10ff]", 0.42),
        ("[\u1000-\u109f\u1780-\u17ff]", 0.56),
        ("[\u3040-\u30ff\uac00-\ud7af]", 0.8),
        ("[\u4e00-\u9fff]", 1.0),
        ("[\xa0-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uffef]", 0.6),
    ]
]
_COMMON = re.compile(
    "[\x00-\u024f\u0370-\u06ff\u0900-\u0aff\u0b80-\u0e7f\u1000-\u10ff\u1780-\u17ff\u1e00-\u1eff"
    "\u2000-\u206f\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff00-\uffef]+"
)
# Emoji, symbols and rarer scripts are spelled out nearly byte by byte.
_RARE_BYTE = 0.7
# The fit errs by about 4%. More room keeps more replies within their budget, and holds less.
_ROOM = 1.07


def estimate(text: str) -> float:
    common = sum(cost * len(pattern.findall(text)) for pattern, cost in _COSTS)
    return _ROOM * (common + _RARE_BYTE * len(_COMMON.sub("", text).encode()))
