from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opening_hours import OpeningHours, validate

from crawler.values.hours import parse_hours

MONDAY = datetime.fromisoformat("2026-06-15")
NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mo,Tu,We,Th,Fr,Sa,Su 11:30-23:00", "Mo-Su 11:30-23:00"),
        ("Mo-Fr 11:00-14:30; Fr 17:00-22:00", "Mo-Th 11:00-14:30, Fr 11:00-14:30,17:00-22:00"),
        ("Monday to Friday: 11am – 2:30 p.m., 5-10pm. Closed Sunday", "Mo-Fr 11:00-14:30,17:00-22:00"),
        ("Closed Monday. Tue-Sun 11-2pm", "Tu-Su 11:00-14:00"),
        ("Sa 22:00:00-03:00:00; Su off", "Sa 22:00-03:00"),
        ("Fr-Mo noon-midnight", "Mo,Fr-Su 12:00-24:00"),
        ("Daily 9-5; Tuesday closed; PH off", "Mo,We-Su 09:00-17:00"),
        ("11:00-22:00 Mon-Fri, 12:00-23:00 Sat", None),
        ("Di-So 11.30-22 Uhr, Montag Ruhetag", "Tu-Su 11:30-22:00"),
        ("du mardi au samedi 12h-14h30", "Tu-Sa 12:00-14:30"),
        ("Sa 18:00-26:00", "Sa 18:00-02:00"),
        ("Mo-Su", "24/7"),
        ("Open 24 hours", "24/7"),
        ("Mo-Su 00:00-23:59", "24/7"),
        *(
            (text, None)
            for text in ["", "call us", "Mo 9:00-late", "Mo 11:75-14:00", "Su off", "Mon-Fri 9am"]
        ),
    ],
)
def test_hours(text, expected):
    assert parse_hours(text) == expected


def _clock(minutes, twelve):
    return (MONDAY + timedelta(minutes=minutes)).strftime("%I:%M %p" if twelve else "%H:%M")


SPANS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 47), st.integers(1, 46)), min_size=1, max_size=6)


@given(SPANS, st.booleans())
def test_the_result_is_open_exactly_when_the_text_says(spans, twelve):
    text = "; ".join(
        f"{NAMES[day]} {_clock(30 * start, twelve)} - {_clock(30 * (start + length), twelve)}"
        for day, start, length in spans
    )
    hours = OpeningHours(parse_hours(text))
    wanted = {(48 * day + start + n) % 336 for day, start, length in spans for n in range(length)}
    assert {n for n in range(336) if hours.is_open(MONDAY + timedelta(minutes=30 * n + 10))} == wanted


@given(st.lists(st.sampled_from([*"0259:-, ;", "Mo", "Sun", "pm", "off", "24/7", "10:00-12:00"]), max_size=9))
def test_any_text_gives_valid_hours_or_none(parts):
    hours = parse_hours("".join(parts))
    assert hours is None or validate(hours)
