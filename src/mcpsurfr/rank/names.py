"""The exact names in a question, such as a setting's or a function's, and whether a page has them.

A model rates `max_idle_time` as a fine answer about `max_idle_conns`. Only the letters can tell.
"""

import re
from collections.abc import Sequence

_CANDIDATE = re.compile(r"(?<![\w./\\=:-])-{0,2}[A-Za-z_@](?:[\w.-]{0,80}\w)?(?![\w/\\])", re.ASCII)
# An option, a word with an underscore or a dot inside it, or one in camel case.
_IS_NAME = re.compile(r"^--\w|[A-Za-z0-9]_\w|[A-Za-z]{2}\.[A-Za-z_]{2}|[a-z]{2}[A-Z][a-z]{2}|^@\w")
# What an error message quotes is the asker's own table, file or variable.
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]{1,200}"|'[^']{1,200}')""")
_MOST_NAMES = 10


def names_in(question: str) -> list[str]:
    candidates = _CANDIDATE.findall(_QUOTED.sub(" ", question))
    return list(dict.fromkeys(filter(_IS_NAME.search, candidates)))[:_MOST_NAMES]


def found_in(text: str, question: str) -> list[str]:
    names = names_in(question)
    text = text.lower() if names else ""
    return [name for name in names if all(_has(text, part) for part in _parts(name))]


def mentions(text: str, names: Sequence[str]) -> bool:
    return any(_has(text.lower(), _parts(name)[-1]) for name in names)


def is_called(heading: str, name: str) -> bool:
    """Whether a heading or a signature is about the name, with or without its module or class."""
    heading = heading.lower().partition("(")[0]
    if _has(heading, name.lower().lstrip("-@")):
        return True
    return "." in name and heading.strip("` ").rpartition(" ")[2] == _parts(name)[-1]


def _parts(name: str) -> list[str]:
    """A manual says `batched` on the page of `itertools`, and `--[no-]verify` for `--no-verify`."""
    return name.lower().lstrip("-@").removeprefix("no-").split(".")


def _has(text: str, part: str) -> bool:
    # The look-behind comes second, so that the search can skip ahead to the first letters.
    word = re.escape(part)
    return bool(re.search(rf"{word}(?<![a-z0-9_]{word})(?![a-z0-9_])", text))
