"""Whether a question and its results are in English, which decides the models that rank them.

Detectors guess wildly on a few words, and a wrong guess costs a 480 MB download. So this counts
what only English has against what English lacks, and takes English when there is neither.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mcpsurfr.rank.terms import STOP_WORDS, UNSPACED_RUN, words

# Function words that English shares with few other languages, and the reverse, without accents.
_ENGLISH = STOP_WORDS - set(
    words("a am an as at by do had he her i in me on or s so t to was will")
)
_FOREIGN_LIST = """
    der die das dem den ein eine einen einem einer ist sind und oder von fur mit ohne aus auf bei
    nach zu zum zur im zwischen nicht nur ich wie wer wo wann warum welche welcher welches wurde
    que qui quel quelle quoi pourquoi combien est sont le la les un une de du dans avec pour sur
    el los las del en y cual cuando como donde quien cuanto cuantos cuantas una por para con fue
    che quale perche della di il sono qual quem onde uma nao em het een wat hoe waarom voor vad hur
    och hva hvad hvordan og jak czy jest gdzie apa yang dengan bagaimana berapa siapa dan untuk
    nedir nasil icin bir mika miten cua khong
"""
_FOREIGN = frozenset(_FOREIGN_LIST.split())
_LETTERS = re.compile(rf"{UNSPACED_RUN.pattern}|(?:(?!{UNSPACED_RUN.pattern[:-1]})[^\W\d_])+")
# What is not a word of any language: MIT and EST, `--no-verify`, `en_US`, `example.de`.
_CODE = re.compile(r"(?a)\b[A-Z]{2,}\b|(?<![\w.\-/])\w*+(?:[.\-/]++\w++)++")
# A name in any language, such as Les Misérables or Ursula von der Leyen.
_NAME = re.compile(
    r"\b[A-ZÀ-Þ]\w++(?:(?: (?:von|van|der|den|de|del|la|le|di|du))*+ [A-ZÀ-Þ]\w++)++"
)
# How much of the results is read: more is surer, and slower.
_SAMPLE_TEXTS, _SAMPLE_CHARS = 30, 300
# English prose has a function word in four. A sample this long with under one in forty is not.
_LONG_SAMPLE, _LEAST_ENGLISH = 80, 0.025
# In words, on average: a text with fewer full stops than that is not prose.
_LONGEST_SENTENCES = 60
_SENTENCE_END = re.compile(r"[.!?…](?!\S)")


@dataclass(frozen=True, slots=True)
class Languages:
    question_in_english: bool
    results_in_english: bool

    @classmethod
    def of(cls, question: str, results: Sequence[str] = ()) -> Self:
        step = max(1, len(results) // _SAMPLE_TEXTS)
        sample = " ".join(text[:_SAMPLE_CHARS] for text in results[::step])
        asked = _is_question_english(question, sample)
        listed = are_results_english(sample, question)
        return cls(asked, asked if listed is None else listed)

    @property
    def english(self) -> bool:
        return self.question_in_english and self.results_in_english


def _is_question_english(question: str, sample: str) -> bool:
    if question.isupper() and question.isascii():
        question = question.lower()
    typed = _LETTERS.findall(_NAME.sub(" ", _CODE.sub(" ", question)))
    english = sum(word.lower() in _ENGLISH for word in typed)
    # A foreign word that English results use too is what the question is about.
    if are_results_english(sample, question):
        used = " ".join(["", *words(sample), ""])
        typed = [word for word in typed if f" {' '.join(words(word))} " not in used]
    foreign = sum(map(_foreignness, typed))
    if foreign == 1 and question.isascii():  # As in `du command` and `pour over coffee`.
        return True
    return foreign <= 2 * english if english else not foreign


def are_results_english(sample: str, question: str) -> bool | None:
    """None if they do not tell. The question's own words stand in results of any language."""
    asked = set(_LETTERS.findall(question.lower()))
    text = _CODE.sub(" ", sample).lower()
    if _is_foreign_prose(text):
        return False
    found = [word for word in _LETTERS.findall(text) if word not in asked]
    english = sum(word in _ENGLISH for word in found)
    foreign = sum(map(_foreignness, found))
    return None if english == foreign else english > foreign


def _is_foreign_prose(text: str) -> bool:
    """For languages that we know no word of. Tables and lists lack function words in any."""
    found = _LETTERS.findall(text)
    is_prose = len(found) <= _LONGEST_SENTENCES * len(_SENTENCE_END.findall(text))
    english = sum(word in _ENGLISH for word in found)
    return is_prose and len(found) >= _LONG_SAMPLE and english < _LEAST_ENGLISH * len(found)


def _foreignness(word: str) -> float:
    """In words. A lone letter is a symbol, as in μ, and an unspaced script has longer runs."""
    if UNSPACED_RUN.match(word):
        return max(1, len(word) / 3)
    if word.isascii():
        return word.lower() in _FOREIGN
    return len(word) > 2 or not any(letter.isascii() for letter in word)
