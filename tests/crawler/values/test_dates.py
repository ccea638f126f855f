from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.values.dates import evident_order, parse_date

NOW = datetime(2026, 6, 15, 12, 30, tzinfo=ZoneInfo("Europe/Paris"))
LENGTHS = {"second": 19, "day": 10, "month": 7, "year": 4}


def read(text, language=None, day_first=None):
    found = parse_date(text, NOW, language, day_first)
    return found and datetime.fromtimestamp(found.clock, UTC).isoformat()[: LENGTHS[found.precision]]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2025-03-04T19:30:00+02:00", None, "2025-03-04T19:30:00"),
        ("2025/3/4 19:30", None, "2025-03-04T19:30:00"),
        ("Tue, 04 Mar 2025 19:30:00 GMT", None, "2025-03-04T19:30:00"),
        ("1741116600000", None, "2025-03-04T19:30:00"),
        ("2025-03", None, "2025-03"),
        ("03/2025", None, "2025-03"),
        ("2025", None, "2025"),
        ("Reviewed on March 4th, 2025", None, "2025-03-04"),
        ("Date of visit: March 2025", None, "2025-03"),
        ("December 20", None, "2025-12-20"),
        ("Bewertet am 4. März 2025", "de", "2025-03-04"),
        ("4 de marzo de 2025", None, "2025-03-04"),
        ("le 1er mars 2025", "fr", "2025-03-01"),
        ("4 марта 2025 г.", "ru", "2025-03-04"),
        ("٤ مارس ٢٠٢٥", "ar", "2025-03-04"),
        ("2025年3月4日", None, "2025-03-04"),
        ("04.03.25", None, "2025-03-04"),
        ("03/04/2025", "en-US", "2025-03-04"),
        ("04/03/2025", "en-GB", "2025-03-04"),
        ("25/03/2025", "en-US", "2025-03-25"),
        ("yesterday", None, "2026-06-14"),
        ("3 hours ago", None, "2026-06-15"),
        ("a week ago", None, "2026-06"),
        ("Edited 3 years ago", None, "2023"),
        ("vor 2 Monaten", None, "2026-04"),
        ("il y a 3 jours", "fr", "2026-06-12"),
        ("hace un año", "es", "2025"),
        ("3天前", "zh-CN", "2026-06-12"),
        ("منذ يومين", "ar", "2026-06-13"),
        *((text, None, None) for text in ["5", "03/04/2025", "May", "n/a", "in 3 days", "2025-02-30"]),
        *((text, None, None) for text in ["0001-01-01T00:00:00", "1970-01-01", "31 February 2025", "19:30"]),
    ],
)
def test_dates(text, language, expected):
    assert read(text, language) == expected


def test_offsets_and_relativity_are_kept():
    assert parse_date("2025-03-04T19:30:00-05:00", NOW)[1:] == (-5 * 3600, "second", False)
    assert parse_date("2025-03-04", NOW)[1:] == (None, "day", False)
    assert parse_date("today", NOW)[1:] == (2 * 3600, "day", True)


def test_one_plain_date_settles_the_order_of_a_page():
    assert evident_order(["03/04/2025", "25/04/2025", "2025-01-31"]) is True
    assert evident_order(["04/25/2025"]) is False
    assert evident_order(["03/04/2025"]) is None
    assert read("03/04/2025", "en-US", day_first=True) == "2025-04-03"


FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%Y年%m月%d日", "Posted %A, %d %B %Y"]


@given(st.dates(date(1995, 1, 1), NOW.date()), st.sampled_from(FORMS))
def test_any_day_is_read_back_from_any_spelling(day, form):
    assert read(day.strftime(form), "en-GB") == str(day)


@given(st.integers(2, 900))
def test_days_ago_count_back_from_now(days):
    assert read(f"{days} days ago") == str(NOW.date() - timedelta(days))


@given(st.lists(st.sampled_from([*"0139/-.: T²", "2025", "99999999999", "May", "ago", "years"]), max_size=8))
def test_any_text_gives_a_plausible_date_or_none(parts):
    assert "1990" <= (read("".join(parts)) or "2000") < "2028"
