"""How much of a text a reply has already said."""

import re
import unicodedata

# Characters in a row that count as the same wording: fewer also catches chance likeness.
_RUN = 12
# Words, and the signs that change what they say: -20 is not 20, nor is `< 3` the same as `>= 3`.
_MEANINGFUL = re.compile(r"\w+|[<>=≤≥≠±+%$€£¥✓✗]|!=|[-−–.,](?=\d)|~~")


def runs_of(text: str) -> set[str]:
    parts = _MEANINGFUL.findall(unicodedata.normalize("NFKC", text).casefold())
    plain = f" {' '.join(parts)} "
    return {plain[start : start + _RUN] for start in range(max(1, len(plain) - _RUN + 1))}
