"""Words that find candidates in pages whose language is not the question's."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.rank.bert import CrossEncoder
from mcpsurfr.rank.language import are_results_english
from mcpsurfr.rank.terms import STOP_WORDS, Terms, weighted_terms

# The vocabulary is in order of frequency. More of it finds rarer words, and takes longer.
_COMMON_TOKENS = 120_000
_LATIN_WORD = re.compile("▁[a-z]{3,}")
# The nearest words taken for each token, several since other languages' are among them, and how
# near they must be. Unrelated words lie at about 0.2, and translations from 0.3 to 0.6.
_NEAREST, _LEAST_COSINE = 4, 0.27
# Shorter tokens in Latin letters are pieces of words, which mean nothing alone.
_SHORTEST_LATIN = 5
# The snippets say in the pages' language what the engines took the question to be about: so many
# of the terms that two or more of them share, at this weight.
_SNIPPET_TERMS, _SNIPPET_WEIGHT = 25, 0.3


class Translator:
    """A multilingual model puts a word and its translations side by side in its embedding table."""

    def __init__(self, encoder: CrossEncoder) -> None:
        self._encoder = encoder

    def english_words(self, question: str) -> dict[str, float]:
        """Each with a weight of up to 1."""
        tokens = [
            number
            for number, token in self._encoder.tokens(question)
            if not token.lstrip("▁").isascii() or len(token) >= _SHORTEST_LATIN
        ]
        numbers, words = self._vocabulary
        if not tokens or not words:
            return {}
        table = self._encoder.embeddings(numbers)
        centre = table.mean(axis=0)
        table -= centre
        asked = self._encoder.embeddings(np.unique(tokens)) - centre
        cosines = asked @ table.T / np.outer(_lengths(asked), _lengths(table))
        found: dict[str, float] = {}
        for row in cosines:
            for column in np.argsort(-row)[:_NEAREST]:
                word, cosine = words[column], float(row[column])
                if cosine > _LEAST_COSINE and word not in STOP_WORDS:
                    found[word] = max(found.get(word, 0), min(1, 2 * cosine))
        return found

    @cached_property
    def _vocabulary(self) -> tuple[NDArray[np.intp], list[str]]:
        tokens = map(self._encoder.token, range(_COMMON_TOKENS))
        kept = {n: token[1:] for n, token in enumerate(tokens) if _LATIN_WORD.fullmatch(token)}
        return np.array(list(kept), np.intp), list(kept.values())


def bridged(terms: Terms, snippets: Sequence[str], translator: Translator | None) -> Terms:
    """The question's terms, and with them words of the pages' language that may mean the same."""
    # If a page shares the question's language, the others' words would drown it.
    if any(are_results_english(each, terms.question) is (not terms.english) for each in snippets):
        snippets = []
    counts = Counter(
        term
        for snippet in snippets
        for term in dict(weighted_terms(snippet, terms.english))
        if " " not in term.strip()
    )
    shared = [term for term, count in counts.most_common(_SNIPPET_TERMS) if count > 1]
    added = dict.fromkeys(shared, _SNIPPET_WEIGHT)
    if translator and terms.english:
        for word, weight in translator.english_words(terms.question).items():
            added |= {term: weight for term, _ in weighted_terms(word, english=True)}
    added = {term: weight for term, weight in added.items() if term not in terms.hinted}
    return replace(terms, asked=added | terms.asked)


def _lengths(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths: NDArray[np.float32] = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths
