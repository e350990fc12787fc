"""Tells a page that asks for consent, in place of the one asked for, from a page that has moved.

No one sign is enough. An article may have a cookie banner, or be about cookies.
"""

import re
from urllib.parse import unquote, urlsplit

from turbohtml import Document

from mcpsurfr import urls

# A page with more main text than this is read, whatever its address.
CONSENT_CHARS = 6_000
# Without a sign in its address or its form, a wall says no more than this.
_BRIEF_CHARS = 2_000

_IN_ADDRESS = re.compile(
    r"consent|cookie|gdpr|dsgvo|rgpd|privacy[-_]?(?:gate|wall)|myprivacy|\bguce\b|\bcmp\b"
    r"|zustimmung|einwilligung|toestemming|consenso|samtykke|samtycke|zgod[ay]|souhlas|soglasie",
    re.IGNORECASE,
)
# The word for cookies, which most languages borrow, and those for consent and personal data.
_IN_TEXT = re.compile(
    r"cookie|куки|クッキー|쿠키|คุกกี้|कुकी|çerez|eväst|\bsütik?|ciastecz|\bkakor|informasjonskaps"
    r"|slapuk|sīkdat|sīkfail|kolači|колачи|küpsis|piškot|бисквитк|galetes|témoins|traceurs|עוגיות"
    r"|ملفات تعريف الارتباط|کوکی|\bkuki\b|consent|consenso|einwillig|zustimm|toestemming|samtykke"
    r"|samtycke|suostum|souhlas|\bzgod[ayę]|согласи|згод[аиу]|συγκατάθεσ|同意|동의|đồng ý"
    r"|personal data|personenbezogen|données personnelles|datos personales|dati personali",
    re.IGNORECASE,
)
_CHOICES = "button, input[type=submit], input[type=button], [role=button], a.button, a.btn"
_ELSEWHERE = "nav, header, footer, [role=search], form[action*=search]"


def is_consent_wall(document: Document, url: str, asked_url: str, text: str) -> bool:
    """`text` is the page's main content, which leaves out an ordinary banner."""
    if len(text) > CONSENT_CHARS or not _is_elsewhere(url, asked_url):
        return False
    parts = urlsplit(url)
    is_named = bool(_IN_ADDRESS.search(unquote(parts.netloc + parts.path)))
    fields = (field.attr("value") or "" for field in document.select("input[type=hidden]"))
    leads_back = _names(asked_url, " ".join([parts.query, *fields]))
    choices = [each for each in document.select(_CHOICES) if not each.closest(_ELSEWHERE)]
    is_a_login = bool(document.select_one("input[type=password]"))
    if is_named and (leads_back or not text):
        return True
    if is_a_login or document.select_one("pre"):
        return False
    if not text:
        document.remove("script, style")
        return leads_back and bool(document.root and _IN_TEXT.search(document.root.text))
    mentions = len(_IN_TEXT.findall(text))
    if is_named:
        return bool(choices) or (mentions > 0 and len(text) < _BRIEF_CHARS)
    if leads_back:
        return mentions > 0
    posts = any(choice.closest('form[method="post" i]') for choice in choices)
    return mentions > 0 and len(text) < _BRIEF_CHARS and (len(choices) > 1 or posts)


def _is_elsewhere(url: str, asked_url: str) -> bool:
    """Not the page that was asked for under a new address, nor one that was asked for as such."""
    if urls.identity(url) == urls.identity(asked_url):
        return False
    asked = urlsplit(asked_url)
    name = asked.path.rstrip("/").rpartition("/")[2]
    if _IN_ADDRESS.search(asked.netloc + asked.path):
        return _names(asked_url, urlsplit(url).query)
    return not name or name not in urlsplit(url).path.split("/") or bool(_IN_ADDRESS.search(url))


def _names(asked_url: str, text: str) -> bool:
    """Whether `text` holds the way back to the page."""
    asked = urlsplit(asked_url)
    way_back = unquote(asked.path) if asked.path.strip("/") else f"//{asked.netloc}"
    return way_back in unquote(unquote(text))
