"""The dates that sources write. One that cannot be read for certain is no date."""

import re
import threading
from datetime import UTC, date, datetime, timedelta
from email.utils import mktime_tz, parsedate_tz

from mcpsurfr.results import Recency

_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
# No date is longer, and patterns need not be run over more.
_LONGEST = 60
# An earlier year is of another calendar.
_FIRST_YEAR = 1800
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_MONTH_FIRST_COUNTRIES = ("wt", "us", "ph")
# An engine may write in the language of our address and not of the query. Each of these is tried
# after the query's, for about 10 ms and 0.3 MB at first use.
_OTHER_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "ru", "id", "ja", "zh", "ko")
_DATEPARSER_NAMES = {"no": "nb"}
_dateparser_lock = threading.Lock()  # Its caches are not safe for threads.


def parse(written: str | int, now: datetime, *, region: str) -> date | None:
    """The day in UTC. `region` is the query's, as `country-language`."""
    try:
        day = _day(written, now, region)
    except (ValueError, OverflowError, OSError):
        return None
    tomorrow = now.date() + timedelta(days=1)
    return day if day and day.year >= _FIRST_YEAR and day <= tomorrow else None


def earliest(recency: Recency, now: datetime) -> date:
    return (now - timedelta(days=_DAYS[recency])).date()


def _day(written: str | int, now: datetime, region: str) -> date | None:
    if isinstance(written, int):
        return datetime.fromtimestamp(written, UTC).date()
    text = " ".join(written[:_LONGEST].lower().strip(" ·").split())
    country, _, language = region.partition("-")
    if found := _YEAR_FIRST.search(text):
        return date(*map(int, found.groups()))
    if found := _YEAR_LAST.search(text):
        day, month = int(found[1]), int(found[3])
        month_first = country in _MONTH_FIRST_COUNTRIES and found[2] == "/"
        if month > 12 or (month_first and day <= 12):
            day, month = month, day
        return date(int(found[4]), month, day)
    if text.endswith(" gmt") and (as_in_mail := parsedate_tz(text)):
        return datetime.fromtimestamp(mktime_tz(as_in_mail), UTC).date()
    return _in_words(text, now, language) if text else None


def _in_words(text: str, now: datetime, language: str) -> date | None:
    """An age, or a whole date with the month's name."""
    # Only news engines write these, and the import takes 0.1 s and 13 MB.
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    # Bing's and dateparser's short forms differ.
    text = re.sub(r"(?<=\d)mon$", " months", text)
    wanted = dict.fromkeys([_DATEPARSER_NAMES.get(language, language), *_OTHER_LANGUAGES])
    with _dateparser_lock:
        parser = DateDataParser(
            languages=[each for each in wanted if each in language_order],
            use_given_order=True,
            settings={
                "RELATIVE_BASE": now.replace(tzinfo=None),
                "TIMEZONE": "UTC",
                "PARSERS": ["relative-time", "absolute-time"],
                "STRICT_PARSING": True,
            },
        )
        moment: datetime | None = parser.get_date_data(text).date_obj
    return moment.date() if moment else None
