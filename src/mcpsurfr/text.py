"""Foreign text: what is safe to show, and how scripts differ."""

import re

# Ranges for a character class. Chinese and Japanese put no spaces between words, and these
# scripts of South-East Asia (Thai, Lao, Burmese, Khmer) put them only between phrases.
HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3005\u3041-\u30fa\u30fc"
SOUTH_EAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
HANGUL = "\uac00-\ud7af"

CUT = "…"  # Stands for text that is left out.

# Controls, bidirectional overrides, zero-width and tag characters, and lone surrogates: a reader
# sees none of them, while a terminal or a model may obey them. Joiners stay, since Persian,
# the Indic scripts and emoji are spelled with them.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]{0,40}[mK]|"  # A log's colour codes go whole, or they would stick to its words.
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_EMOJI = "©®‼⁉\u2100-\u2bff〰〽㊗㊙\U0001f000-\U0001faff"
# One variation selector chooses the form of an emoji, an ideograph or a keycap. Any other shows
# nothing, and a run of them can spell out a hidden message.
_IDLE_SELECTOR = re.compile(f"[{_SELECTORS}](?<![{_EMOJI}{HAN}].)(?<![0-9#*]\ufe0f(?=\u20e3))")


def visible(text: str) -> str:
    """Foreign text without the characters that a reader cannot see. Tabs and newlines stay."""
    if not text.isascii():
        text = _IDLE_SELECTOR.sub("", text)
    if text.replace("\n", " ").isprintable():  # Several times quicker than the search.
        return text
    return _INVISIBLE.sub(lambda found: " " if found[0].isspace() else "", text)


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def clipped(text: str, most_bytes: int) -> str:
    data = text[: most_bytes + 1].encode()
    return text if len(data) <= most_bytes else data[:most_bytes].decode(errors="ignore") + CUT


def backticks(code: str, at_least: int) -> str:
    """A run of backticks that nothing in `code` can close."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", code))])
