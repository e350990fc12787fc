from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.sources import dates

NOW = datetime(2025, 6, 20, 12, tzinfo=UTC)
WRITTEN = {
    "2025-06-20": ["3 hours ago", "45m", "vor 2 Stunden", "il y a 5 minutes", "3 時間前"],
    "2025-06-19": ["· 13 hours ago", "1d", "hace 1 día", "1 日前", "1일 전", "1 день назад"],
    "2025-06-06": ["2 weeks ago", "hace 2 semanas", "vor 14 Tagen", "il y a 14 jours"],
    "2025-05-20": ["1 month ago", "1mon", "1 か月前"],
    "2025-05-21": ["5/21/2025", "21/05/2025", "21.05.2025"],
    "2024-06-20": ["1 year ago", "vor 1 Jahr", "2024/06/20", "2024年6月20日", "Jun 20, 2024"],
    "2023-11-14": [1_700_000_000],
}


@pytest.mark.parametrize(("written", "day"), [(w, d) for d in WRITTEN for w in WRITTEN[d]])
def test_dates_are_read_as_the_engines_write_them(written, day):
    assert dates.parse(written, NOW, region="us-en") == date.fromisoformat(day)


def test_the_market_decides_which_number_is_the_month():
    assert dates.parse("03/04/2025", NOW, region="us-en") == date(2025, 3, 4)
    assert dates.parse("03/04/2025", NOW, region="gb-en") == date(2025, 4, 3)


@pytest.mark.parametrize(
    "written", ["", "Opinion", "3 May", "6月20日", "45/45/2025", "15/3/2568", "1446/09/15", 10**20]
)
def test_what_cannot_be_told_is_no_date(written):
    assert dates.parse(written, NOW, region="us-en") is None


@given(st.text("0123456789 /.-dhmy年前", max_size=14) | st.integers())
def test_nothing_an_engine_writes_raises(written):
    assert isinstance(dates.parse(written, NOW, region="gb-en"), date | None)


@pytest.mark.parametrize(
    ("written", "region"),
    [
        ("2 minggu lalu", "id-id"),
        ("2 minggu lalu", "wt-wt"),
        ("2 tygodnie temu", "pl-pl"),
        ("2 hafta önce", "tr-tr"),
        ("2 tuần trước", "vn-vi"),
        ("for 2 uker siden", "no-no"),
        ("6. Juni 2025", "de-de"),
        ("Fri, 06 Jun 2025 08:00:00 GMT", "wt-wt"),
    ],
)
def test_a_date_is_read_in_the_querys_language(written, region):
    assert dates.parse(written, NOW, region=region) == date(2025, 6, 6)


@pytest.mark.parametrize(
    "written", ["2 tygodnie temu", "2 hafta önce", "2 týdny", "2 viikkoa sitten", "2 veckor sedan"]
)
def test_a_date_in_another_language_is_read_rightly_or_not_at_all(written):
    assert dates.parse(written, NOW, region="wt-wt") in (date(2025, 6, 6), None)
