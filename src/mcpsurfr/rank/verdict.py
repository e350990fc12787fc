"""How well a cascade's passages answer its question."""

import re
from dataclasses import dataclass

from mcpsurfr.rank import names
from mcpsurfr.rank.cascade import Cascade
from mcpsurfr.rank.terms import UNSPACED_RUN, Terms

# The best passage's chance from which a proper name that no page has is probably beside the point.
_GOOD = 0.2
_WORD = re.compile(r"[A-Za-zÀ-ɏ]{3,40}")


@dataclass(frozen=True, slots=True)
class Verdict:
    weak: bool
    missing: tuple[str, ...] = ()  # If so: what the question asks for, and no page has.


def verdict_of(cascade: Cascade, *, same_language: bool) -> Verdict:
    question = cascade.terms.question
    found = {name for document in cascade.documents for name in document.index.names}
    exact = [name for name in names.names_in(question) if name not in found]
    proper = [name for name in names.proper_names_in(question) if name not in found]
    # German capitalises every noun, and pages in another language spell names their own way.
    if not same_language or not (cascade.terms.english or UNSPACED_RUN.search(question)):
        proper = []
    best = cascade.best_chance(snippets=True)
    if best is None:
        weak = not cascade.has_matches
    else:
        weak = best < (_GOOD if proper else cascade.weak_below)
    if exact or (weak and proper):
        return Verdict(True, tuple(dict.fromkeys([*exact, *proper])))
    return Verdict(weak, _missing_words(cascade) if weak and same_language else ())


def _missing_words(cascade: Cascade) -> tuple[str, ...]:
    terms, unfound = cascade.terms, cascade.unfound_terms
    missing = []
    for word in dict.fromkeys(_WORD.findall(terms.question)):
        own = Terms.of(word, english=terms.english).asked
        if own.keys() <= unfound:
            missing.append(word)
    return tuple(missing)
