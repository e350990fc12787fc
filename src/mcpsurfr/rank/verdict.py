"""How well a cascade's passages answer its question."""

from collections.abc import Mapping, Sequence

from mcpsurfr.rank.cascade import Cascade
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.evidence import Assessment, Evidence, Promise
from mcpsurfr.rank.names import names_in
from mcpsurfr.rank.terms import Terms

# The best passage's chance below which a match is weak, and above which it is good. A higher first
# one warns of more misses, and of more answers.
_WEAK, _GOOD = 0.03, 0.2
# Below this, more candidates are read.
_SURE = 0.3
# A snippet whose chance is this share of the best passage's promises little.
_OUTCLASSED = 0.08


def missing_names(terms: Terms, documents: Sequence[Document]) -> tuple[str, ...]:
    found = {name for document in documents for name in document.index.names}
    return tuple(name for name in names_in(terms.question) if name not in found)


def is_unsure(cascade: Cascade) -> bool:
    return (cascade.best_chance(snippets=False) or 0) < _SURE


def is_weak(cascade: Cascade, missing: Sequence[str]) -> bool:
    best = cascade.best_chance(snippets=True)
    if best is None:
        return bool(missing) or not cascade.has_matches
    return bool(missing) or best < _WEAK


def assess(
    cascade: Cascade, snippets: Mapping[str, Document], missing: Sequence[str], *, ranking: bool
) -> Assessment:
    if is_weak(cascade, missing):
        return Assessment(Evidence.WEAK, ranking=ranking)
    best = cascade.best_chance(snippets=False) or 0
    promises = {}
    for key, snippet in snippets.items():
        chance = cascade.first_chance(snippet)
        if chance is not None and chance > best:
            promises[key] = Promise.HIGH
        elif chance is not None and chance < _OUTCLASSED * best:
            promises[key] = Promise.POOR
    return Assessment(Evidence.GOOD if best >= _GOOD else Evidence.FAIR, promises, ranking)
