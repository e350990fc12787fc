"""How much of a text a reply has already said."""

import re
import unicodedata

# Characters in a row that count as the same wording: fewer also catches chance likeness.
_RUN = 12
# All else may change what a text says: -20 is not 20, `-D` is not `-d`, and `&&` is not `||`.
_DECORATION = re.compile("[`\"'“”‘’]")


def runs_of(text: str) -> set[str]:
    plain = " ".join(["", *_DECORATION.sub("", unicodedata.normalize("NFKC", text)).split(), ""])
    return {plain[start : start + _RUN] for start in range(max(1, len(plain) - _RUN + 1))}
