"""Tells a page that asks for consent, in place of the one asked for, from a page that has moved.

No one sign is enough. An article may have a cookie banner, or be about cookies.
"""

import re
from itertools import islice
from urllib.parse import unquote, urlsplit

from turbohtml import Document, Element

from mcpsurfr import urls

# A page with more main text than this is read, unless its address both names consent and leads
# back to the page.
CONSENT_CHARS = 6_000
# Without a way back to the page, a wall says no more than this.
_BRIEF_CHARS = 2_500
# A button with this much text around it has found what it belongs to.
_AROUND_CHARS = 30
# Of a page's buttons. A wall has few.
_MOST_CHOICES = 50

# A whole label of a host, or a whole part of a path: `/oat-cookies` is a recipe.
_IN_ADDRESS = re.compile(
    r"[/.](?:(?:collect|accept|cookie|privacy|gdpr|user|my)[-_]?)?"
    r"(?:consent(?:ement|imiento)?|cookies?|gdpr|dsgvo|rgpd|privacy(?=[-_]?(?:gate|wall))|myprivacy"
    r"|guce|cmp|zustimmung|einwilligung|toestemming|consenso|samtykke|samtycke|zgod[ay]|souhlas)"
    r"(?:[-_]?(?:wall|gate|page|check|notice|required|form|muur|abfrage|v?\d))?(?:[/.]|$)",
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
# On a button, or in its markup, which is mostly English.
_AGREEMENT = re.compile(
    r"accep|accet|acept|aceit|agree|consent|allow|reject|akzept|zustimm|einverstanden|akkoord"
    r"|godk[äæe]nn?|godta|hyväksy|akcept|zgadzam|souhlas|elfogad|kabul|принять|принима|согла[сш]"
    r"|прийн|αποδ[οέ]χ|同意|承諾|接受|동의|수락"
    r"|ยอมรับ|đồng ý|chấp nhận|setuju|terima|موافق|قبول|מסכים",
    re.IGNORECASE,
)
_CHOICES = "button, input[type=submit], input[type=button], [role=button], a[href]"
_ELSEWHERE = "nav, header, footer, [role=search]"
_TO_FILL_IN = "textarea, input:not([type=hidden], [type=submit], [type=checkbox], [type=radio])"


def is_consent_wall(document: Document, url: str, asked_url: str, text: str) -> bool:
    """`text` is the page's main content, which leaves out an ordinary banner."""
    if urls.identity(url) == urls.identity(asked_url):
        return False
    is_named = names_consent(url) and not names_consent(asked_url)
    fields = (field.attr("value") or "" for field in document.select("input[type=hidden]"))
    is_moved = not is_named and _keeps_its_name(url, asked_url)
    leads_back = not is_moved and _names(asked_url, " ".join([urlsplit(url).query, *fields]))
    if is_named and (leads_back or not text):
        return True
    if is_moved or len(text) > CONSENT_CHARS or document.select_one("input[type=password], pre"):
        return False
    document.remove(f"script, style, {_ELSEWHERE}")
    if not text:
        return leads_back and bool(document.root and _IN_TEXT.search(document.root.text))
    speaks_of_it = bool(_IN_TEXT.search(text))
    if leads_back:
        return speaks_of_it
    choices = document.select(_CHOICES)[:_MOST_CHOICES]
    if is_named:
        return any(each.tag != "a" or _agrees(each) for each in choices if _is_in(each, text))
    asks = any(_agrees(each) and _is_in(each, text) for each in choices)
    return speaks_of_it and asks and len(text) < _BRIEF_CHARS


def names_consent(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_IN_ADDRESS.search(unquote(f"/{parts.netloc}{parts.path}")))


def _keeps_its_name(url: str, asked_url: str) -> bool:
    name = urlsplit(asked_url).path.rstrip("/").rpartition("/")[2]
    return bool(name) and name in urlsplit(url).path.split("/")


def _agrees(choice: Element) -> bool:
    """By its words, or by posting a form that has nothing to fill in."""
    names = ("name", "value", "id", "class")
    label = " ".join([choice.text[:_AROUND_CHARS], *(choice.attr(name) or "" for name in names)])
    form = choice.closest('form[method="post" i]') if choice.tag != "a" else None
    return bool(_AGREEMENT.search(label) or (form and not form.select_one(_TO_FILL_IN)))


def _is_in(choice: Element, text: str) -> bool:
    """Whether the words around it are main content, as a banner's are not."""
    for holder in choice.ancestors:
        around = list(islice(holder.stripped_strings, _MOST_CHOICES))
        longest = max(around, key=len, default="")
        if len(longest) >= _AROUND_CHARS or (isinstance(holder, Element) and holder.tag == "body"):
            return " ".join(longest.split())[:_AROUND_CHARS] in text
    return False


def _names(asked_url: str, text: str) -> bool:
    """Whether `text` holds the way back to the page."""
    asked = urlsplit(asked_url)
    way_back = unquote(asked.path) if asked.path.strip("/") else f"//{asked.netloc}"
    return way_back in unquote(unquote(text))
