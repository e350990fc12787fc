"""The dates that news engines write."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import mktime_tz, parsedate_tz

from mcpsurfr.results import Recency

# How each unit's word starts in the languages of the larger markets, and its length in hours.
# The first that fits wins, so `mo` and `mes` stand before `m`.
_UNITS = {
    "mo|mes|mês|maand|мес|か月|ヶ月|カ月|个月|個月|개월|달": 24 * 30,
    "y|jahr|jaar|an|año|год|лет|г\\b|年|년": 24 * 365,
    "w|sem|sett|нед|週|周|주": 24 * 7,
    "d|tag|j|giorn|g\\b|д|日|天|일": 24,
    "h|st|or|uur|ч|時間|小时|小時|시간": 1,
    "m|мин|分|분": 1 / 60,
    "se|s\\b|сек|秒|초": 0,
}
_AGE = re.compile(r"(?<![\d.,/-])(\d{1,3})\s*([^\W\d]+)[^\d]*$")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年년]\s*(\d\d?)\s*[-/.月월]\s*(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
# A day and a month with no year, as in `3 May`, which is not three minutes.
_YEARLESS = re.compile(r"\d\s*(jan|feb|ma[ryi]|apr|ju[nl]|aug|sep|o[ck]t|nov|d[eé][cz]|月|월)")
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


def parse(written: str | int, now: datetime, *, region: str) -> date | None:
    """The day in UTC, or None where it cannot be told."""
    with suppress(ValueError, OverflowError, OSError):
        if not isinstance(written, str):
            return datetime.fromtimestamp(written, UTC).date()
        month_first = region.startswith(("wt-", "us-"))
        text = written[:100].lower().strip(" ·")
        if mail := parsedate_tz(text):
            return datetime.fromtimestamp(mktime_tz(mail), UTC).date()
        if found := _YEAR_FIRST.search(text):
            return date(*map(int, found.groups()))
        if found := _YEAR_LAST.search(text):
            day, month = int(found[1]), int(found[3])
            if month > 12 or (month_first and found[2] == "/" and day <= 12):
                day, month = month, day
            return date(int(found[4]), month, day)
        if (found := _AGE.search(text)) and not _YEARLESS.search(text):
            for words, hours in _UNITS.items():
                if re.match(words, found[2]):
                    return (now - timedelta(hours=hours * int(found[1]))).date()
        return datetime.strptime(text, "%b %d, %Y").date()
    return None


def earliest(recency: Recency, now: datetime) -> date:
    return (now - timedelta(days=_DAYS[recency])).date()
