"""The names in a question, such as a setting's or a product's, and whether a page has them.

A model rates `max_idle_time` as a fine answer about `max_idle_conns`. Only the letters can tell.
"""

import re
from collections.abc import Sequence

from mcpsurfr.rank.terms import STOP_WORDS

_CANDIDATE = re.compile(r"(?<![\w./\\=:-])-{0,2}[A-Za-z_@](?:[\w.-]{0,80}\w)?(?![\w/\\])", re.ASCII)
# An option, a decorator, a word with an underscore or a dot inside it, or one in camel case.
_IDENTIFIER = re.compile(
    r"^--\w|^@\w|[A-Za-z0-9]_\w|[A-Za-z]{2}\.[A-Za-z_]{2}|^\w*[a-z]{2}[A-Z][a-z]{2}\w*$"
)
_HYPHENATED = re.compile(r"[a-z]+(?:-[a-z]+){2,}")
_FILE = re.compile(r"\.(?:txt|log|csv|json|ya?ml|html?|pdf|png|jpe?g|py|[jt]s|sh|com|org|net)$")
# What an error message quotes is the asker's own table, file or variable.
_ERROR = re.compile(r"error|exception|fatal|warning|エラー", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]{1,200}"|'[^']{1,200}')""")
# A capitalised word that starts no sentence, or any Latin word among those of an unspaced script.
_PROPER = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,40}\b|(?<=[ぁ-鿿]) ?[A-Za-z]{3,40}(?= ?[ぁ-鿿])")
_MOST_NAMES = 10


def names_in(question: str) -> list[str]:
    """Those that are spelled one way only, as identifiers in code are."""
    found = [name for name in _CANDIDATE.findall(_own_words(question)) if _is_exact(name, question)]
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def proper_names_in(question: str) -> list[str]:
    found = (name.strip() for name in _PROPER.findall(_own_words(question)))
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def found_in(text: str, question: str) -> list[str]:
    """Those of both kinds that the text has. A proper name may be part of a longer one."""
    text = text.lower()
    exact = names_in(question)
    found = [name for name in exact if all(_has(text, part) for part in _parts(name))]
    proper = [name for name in proper_names_in(question) if name not in exact]
    return found + [name for name in proper if name.lower().removesuffix("s") in text]


def mentions(text: str, names: Sequence[str]) -> bool:
    return any(_has(text.lower(), part) for name in names for part in _parts(name)[-1:])


def is_called(heading: str, name: str) -> bool:
    """Whether a heading or a signature is about the name, with or without its module or class."""
    heading = heading.lower().partition("(")[0]
    if _has(heading, name.lower().lstrip("-@")):
        return True
    return "." in name and heading.strip("` ").rpartition(" ")[2] == _parts(name)[-1]


def _own_words(question: str) -> str:
    return _QUOTED.sub(" ", question) if _ERROR.search(question) else question


def _is_exact(name: str, question: str) -> bool:
    if _FILE.search(name):
        return False
    if _HYPHENATED.fullmatch(name) and STOP_WORDS.isdisjoint(name.split("-")):
        return True
    return bool(_IDENTIFIER.search(name)) or f"`{name}`" in question


def _parts(name: str) -> list[str]:
    """A manual says `batched` on the page of `itertools`, and `--[no-]verify` for `--no-verify`."""
    parts = name.lower().lstrip("-@").removeprefix("no-").split(".")
    return [part for part in parts if part]


def _has(text: str, part: str) -> bool:
    if part.partition("-")[0] not in text:
        return False
    # People write a hyphen for a space. The look-behind comes last, so that the search can skip
    # ahead to the first letters.
    word = "[- ]".join(map(re.escape, part.split("-")))
    return bool(re.search(rf"{word}(?<![a-z0-9_]{word})(?![a-z0-9_])", text))
