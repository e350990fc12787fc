"""Tells a bot wall and a script shell from a page that is merely short."""

import re

from turbohtml import Document

from mcpsurfr.walls import CAPTCHA_ELEMENTS, CHALLENGE_ELEMENTS, DEMANDS, TITLES

# A wall says little. A page with more text than this is read, whatever it embeds or discusses.
WALL_CHARS = 1_500
# A captcha widget is the wall itself on a page this short, and guards a form on a longer one.
WIDGET_CHARS = 300

_CHALLENGE = ", ".join(CHALLENGE_ELEMENTS)
_WIDGET = ", ".join(CAPTCHA_ELEMENTS)
_TITLE = re.compile(rf"(?:{'|'.join(TITLES)})[.…!?]*(?: [-|] [\w. ]{{1,30}})?", re.IGNORECASE)
_DEMAND = re.compile("|".join(DEMANDS), re.IGNORECASE)
_SCRIPT_NOTICE = re.compile(
    r"(?:enabl|turn on|requir|need|activ|aktivier|habilit|without|disabled|support|включ|启用|开启)"
    r".{0,40}javascript|javascript.{0,40}"
    r"(?:enabl|requir|disabled|turned o|not available|activ|aktivier|habilit|有効|無効|必要|활성)",
    re.IGNORECASE,
)
_LOADING = re.compile(r"(?:loading|please wait|読み込み中|加载中)\b.{0,30}", re.IGNORECASE)


def is_wall(document: Document, title: str, text: str) -> bool:
    """For a page of under `WALL_CHARS`. Words alone are not enough: a note may quote them."""
    challenge, widget = bool(document.select_one(_CHALLENGE)), bool(document.select_one(_WIDGET))
    titled, demand = bool(_TITLE.fullmatch(title)), bool(_DEMAND.search(text))
    if challenge or (titled and widget):
        return True
    if document.select_one("article, pre, code"):
        return False
    if len(text) > WIDGET_CHARS:
        return titled and demand
    return titled or (demand and (widget or len(text) < WIDGET_CHARS / 2)) or (widget and not text)


def is_placeholder(text: str) -> bool:
    """What a shell shows until its script runs."""
    return len(text) < WIDGET_CHARS and bool(
        _SCRIPT_NOTICE.search(text) or _LOADING.fullmatch(text)
    )
