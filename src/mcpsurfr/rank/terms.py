"""What counts as the same word, in every script."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Self

import Stemmer

from mcpsurfr.text import HAN, HANGUL, KANA, SOUTH_EAST_ASIAN

# Korean has spaces, but glues particles to its words.
_UNSPACED = HAN + KANA + SOUTH_EAST_ASIAN + HANGUL
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_AROUND_RUNS = re.compile(f"({UNSPACED_RUN.pattern})")
# `\w` leaves out the vowel signs that Indic and South-East Asian words are written with.
_WORD = re.compile(r"[\w\u0900-\u0963\u0966-\u0eff\u1000-\u109f\u1780-\u17d3]+(?:\+\+|#(?!\w))?")
# Accents, and Hebrew and Arabic vowel points: people type a word with or without them.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]")
# For UTF-8: lowers ASCII's letters, and makes a space of the rest of ASCII that no word has.
_APART = bytes(n for n in range(128) if not chr(n).isalnum() and chr(n) not in "+#")
_TO_TOKENS = bytes.maketrans(
    string.ascii_uppercase.encode() + _APART, string.ascii_lowercase.encode() + b" " * len(_APART)
)
_HAN = re.compile(f"[{HAN}]")
_HIRAGANA, _KATAKANA = re.compile("[\u3041-\u3096]"), re.compile("[\u30a1-\u30fc]")

_STOP_WORD_LIST = """
    a about am an and any are as at be been but by can could did do does for from had has have he
    her his how i if in into is it its me my of on or our s she should so t than that the their
    them then there these they this those to was we were what when where which who whom whose why
    will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORD_LIST.split())

# Letters to a gram in a language that we have no stemmer for: shorter matches more inflections
# and parts of compounds, and more strangers.
_GRAM = 4
# What two words found side by side add to the two found apart.
_PAIR_WEIGHT = 0.3
# A Han character can be a word by itself, and is also part of many unrelated ones.
_HAN_WEIGHT = 0.5
# In Japanese, a pair with hiragana is mostly grammar, and a word in katakana makes several pairs.
_GRAMMAR_WEIGHT, _KATAKANA_WEIGHT = 0.3, 0.6
# Of a question, and of its keywords. Each costs a pass over every page; few questions have 60.
_MOST_TERMS = 100


def words(text: str) -> list[str]:
    """Without regard to case, width or accents. A run of an unspaced script is one word."""
    if not text.isascii():
        text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
        text = " ".join(_AROUND_RUNS.split(unicodedata.normalize("NFC", text)))
    return _WORD.findall(text.casefold().replace("_", " "))


def normal_forms(texts: Iterable[str], *, english: bool) -> list[str]:
    """Each text as its words or their stems, with a space on both sides of each."""
    if not english:
        return [f" {' '.join(words(text))} " for text in texts]
    # A new one each time: a lasting one would keep the words of questions and pages.
    stems = _Stems()
    return [f" {stems.of(text)} " for text in texts]


class _Stems(dict[bytes, str]):
    """By token. Tokens repeat, and cutting a text into them is quicker than finding its words."""

    def __init__(self) -> None:
        self._stemmer = Stemmer.Stemmer("english", 0)  # Without a cache of its own.

    def of(self, text: str) -> str:
        tokens = text.encode(errors="replace").translate(_TO_TOKENS).split()
        return " ".join(filter(None, map(self.__getitem__, tokens)))

    def __missing__(self, token: bytes) -> str:
        found = [token.decode()] if token.isalnum() else words(token.decode())
        self[token] = stems = " ".join(self._stemmer.stemWords(found))
        return stems


@dataclass(frozen=True, slots=True)
class Terms:
    """A question's terms with their weights, as strings to count in a text's normal form."""

    question: str
    keywords: tuple[str, ...]
    english: bool  # Whether the texts to be searched are.
    asked: dict[str, float]
    hinted: dict[str, float]  # What the keywords add.

    @classmethod
    def of(cls, question: str, keywords: Sequence[str] = (), *, english: bool) -> Self:
        asked = dict(islice(weighted_terms(question, english), _MOST_TERMS))
        # A keyword that repeats the question would only tilt it towards that word.
        hints = (hint for keyword in keywords for hint in weighted_terms(keyword, english))
        hinted = dict(islice((hint for hint in hints if hint[0] not in asked), _MOST_TERMS))
        return cls(question, tuple(keywords), english, asked, hinted)

    @property
    def all(self) -> dict[str, float]:
        return self.asked | self.hinted

    def share_in(self, texts: Iterable[str]) -> float:
        """How much of the question the texts have between them. A wordless one is all there."""
        text = "".join(normal_forms(texts, english=self.english))
        single = {term: weight for term, weight in self.asked.items() if " " not in term.strip()}
        found = sum(weight for term, weight in single.items() if term in text)
        return found / sum(single.values()) if single else 1


def weighted_terms(text: str, english: bool) -> Iterator[tuple[str, float]]:
    stems = normal_forms([text], english=english)[0].split()
    kept = [stem for word, stem in zip(words(text), stems, strict=True) if word not in STOP_WORDS]
    for stem in kept or stems:
        if UNSPACED_RUN.match(stem):
            yield from ((gram, _pair_weight(gram)) for gram in _grams(stem, 2))
            yield from ((character, _HAN_WEIGHT) for character in _HAN.findall(stem))
        elif english:
            yield f" {stem} ", 1.0
        else:
            grams = _grams(stem if len(stem) >= _GRAM else f" {stem}", _GRAM)
            yield from ((gram, len(grams) ** -0.5) for gram in grams)
    if english:
        for first, second in pairwise(stems):
            if first in kept and second in kept:
                yield f" {first} {second} ", _PAIR_WEIGHT


def _pair_weight(characters: str) -> float:
    if _HIRAGANA.search(characters):
        return _GRAMMAR_WEIGHT
    return _KATAKANA_WEIGHT if _KATAKANA.search(characters) else 1


def _grams(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(max(1, len(text) - size + 1))]
