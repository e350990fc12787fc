"""A run of inline content as Markdown, with and without its links.

While a block is gathered, control characters mark its links, code and line breaks. A page
cannot forge them: its own text has passed through `visible`.
"""

import re
from urllib.parse import quote

from mcpsurfr.extract.markdown import escape_links
from mcpsurfr.extract.unspaced import unwrapped
from mcpsurfr.text import backticks

LINK, TARGET, LINK_END, CODE, CODE_END, BREAK, SEAM = "\x01\x02\x03\x04\x05\x06\x07"
STRUCK, STRUCK_END = "\x0e\x0f"

_LINK = re.compile(f"{LINK}([^{TARGET}]*){TARGET}([^{LINK_END}]*){LINK_END}")
_CODE = re.compile(f"{CODE}([^{CODE_END}]*){CODE_END}")
_STRUCK = re.compile(f"{STRUCK}([^{STRUCK_END}]*){STRUCK_END}")
_BREAKS = re.compile(f" ?{BREAK}[ {BREAK}]*")
_FALSE_LINK = re.compile(f"({CODE}[^{CODE_END}]*{CODE_END})|\\](?={SEAM}*{LINK}?\\()")
# The look-behinds come after the mark, so that the search can skip ahead to it.
_SEAM = re.compile(
    f"{SEAM}(?:(?<=[a-z0-9.:!?)%{LINK_END}].){SEAM}*(?={LINK}|[A-Z$€£])"
    f"|(?<=[a-z]{{3}}.){SEAM}*(?=\\d))"
)
_UNSAFE_IN_TARGET = re.compile(r'[\s()<>|\\`"]')
_RAISED = str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_NUMBER = re.compile(r"[0-9+\-−=()]+")
# Ordinals, note marks and trade marks mean the same on the line.
_SAME_ON_THE_LINE = re.compile(r"\W+|\[.*\]|st|nd|rd|th|er|re|ème|TM")


def link_end(url: str) -> str:
    return TARGET + _UNSAFE_IN_TARGET.sub(lambda found: quote(found[0]), url) + LINK_END


def shifted(tag: str, text: str) -> str:
    """The content of a <sup> or <sub>, so that ten to the sixth does not become 106."""
    words = text.strip()
    if _NUMBER.fullmatch(words):
        return text.translate(_RAISED if tag == "sup" else _LOWERED)
    if not words or _SAME_ON_THE_LINE.fullmatch(words) or len(words) > 40:
        return text
    mark = "^" if tag == "sup" else "_"
    return text.replace(words, mark + (words if len(words) == 1 else f"({words})"))


def written(gathered: str, line_break: str) -> tuple[str, str, int]:
    """The text, the text with links if it has any, and how many characters are link text."""
    if gathered.isprintable() and "  " not in gathered and "](" not in gathered:
        return gathered.strip(), "", 0  # Plain words on one line, as most blocks and cells are.
    text = unwrapped(gathered)
    if STRUCK in text:
        text = _STRUCK.sub(_deletion, text.replace(STRUCK_END + STRUCK, ""))
    if "]" in text and "(" in text:
        text = _FALSE_LINK.sub(lambda found: found[1] or "]\\", text)
    if SEAM in text:
        text = _SEAM.sub(" ", text).replace(SEAM, "")
    if CODE in text:
        text = _with_code_spans(text.replace(CODE_END + CODE, ""))
    if LINK not in text:
        return _spaced(text, line_break), "", 0
    pieces = _LINK.split(text)
    labels = pieces[1::3]
    bare, linked = [pieces[0]], [pieces[0]]
    for label, target, after in zip(labels, pieces[2::3], pieces[3::3], strict=True):
        bare += label, after
        words = label.strip(f" \t\n\xa0{BREAK}")
        if target and words.strip():
            if linked[-1].endswith("!") and label.startswith(words):
                linked[-1] = linked[-1][:-1] + "\\!"
            label = label.replace(words, f"[{_label(words)}]({target})", 1)
        linked += label, after
    text = _spaced("".join(bare), line_break)
    with_links = _spaced("".join(linked), line_break) if linked != bare else text
    if "](" in text and CODE not in gathered:
        text = escape_links(text)
    return text, with_links if with_links != text else "", len(" ".join("".join(labels).split()))


def _spaced(text: str, line_break: str) -> str:
    text = " ".join(text.split())
    return _BREAKS.sub(line_break, text).strip() if BREAK in text else text


def _with_code_spans(text: str) -> str:
    if "`" in text:
        return _CODE.sub(_code_span, text)
    return text.replace(CODE, "`").replace(CODE_END, "`")


def _code_span(found: re.Match[str]) -> str:
    code = found[1]
    if "`" not in code:
        return f"`{code}`"
    ticks = backticks(code, 1)
    return f"{ticks} {code} {ticks}"


def _deletion(found: re.Match[str]) -> str:
    words = found[1].strip(f" \t\n\xa0{BREAK}{SEAM}")
    has_text = _LINK.sub(r"\1", words).strip(f" \t\n\xa0{BREAK}{SEAM}{LINK}")
    return found[1].replace(words, f"~~{words}~~", 1) if has_text else found[1]


def _label(words: str) -> str:
    words = words.replace(BREAK, " ")
    if words.count("[") != words.count("]") or words.find("]") < words.find("["):
        words = words.replace("[", "\\[").replace("]", "\\]")
    return words + " " if words.endswith("\\") else words
