"""The date that a document gives for itself."""

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = (
    re.compile(r"(?<!\d)(?P<y>\d{4}) ?[-/.年년] ?(?P<m>\d\d?) ?[-/.月월] ?(?P<d>\d\d?)"),
    re.compile(r"^(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?!\d)"),
    re.compile(rf"{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})"),
    re.compile(rf"(?P<d>\d\d?) {_MONTH},? (?P<y>\d{{4}})"),
)


def iso_date(text: object) -> str:
    if isinstance(text, str):
        for pattern in _DATES:
            if found := pattern.search(text[:80].strip().lower()):
                month = _MONTHS.index(found["m"]) + 1 if found["m"] in _MONTHS else int(found["m"])
                try:
                    day = date(int(found["y"]), month, int(found["d"]))
                except ValueError:
                    continue
                # Year 1 and the Unix epoch are how programs write "no date".
                if 1800 < day.year < 2200 and day != date(1970, 1, 1):
                    return day.isoformat()
    return ""
