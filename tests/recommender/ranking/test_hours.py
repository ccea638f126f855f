from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from opening_hours import OpeningHours

from recommender.parameters import parse_query
from recommender.query import Query
from recommender.ranking.hours import Timetable
from venuedata.snapshot import PLACED_VENUES
from venuedata.tables import frame

HOURS = ["Mo-Fr 09:00-17:00", "Fr,Sa 20:00-03:00", "24/7", "11:00-14:00,17:00-22:00; Dec 24 off", "18:00+"]
ZONES = ["Pacific/Kiritimati", "Europe/Copenhagen", "America/New_York", "Pacific/Pago_Pago"]
EVERY = frame(PLACED_VENUES, ({"hours": hours, "zone": zone} for hours in HOURS for zone in ZONES))


def opening(hours, at, **venue):
    venues = frame(PLACED_VENUES, [{"hours": hours, "zone": "Europe/Copenhagen", **venue}, {"hours": "24/7"}])
    openings = Timetable(venues.with_columns(pl.col("zone").fill_null("UTC"))).at(parse_query("UTC", at=at))
    return openings.state(0), openings.until(0)


@given(st.integers(1_700_000_000, 1_800_000_000))
def test_agrees_with_asking_the_library_for_each_venue(at):
    openings = Timetable(EVERY).at(Query(at=at))
    for venue, (hours, zone) in enumerate(EVERY.select("hours", "zone").iter_rows()):
        clock = datetime.fromtimestamp(at, UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
        assert openings.shut[venue] == OpeningHours(hours).is_closed(clock)
        assert openings.open[venue] == OpeningHours(hours).is_open(clock)


@pytest.mark.parametrize(
    ("hours", "at", "expected"),
    [
        ("Fr 20:00-03:00", "2026-04-04T01:00", (True, "03:00")),
        ("Fr 20:00-03:00", "2026-04-04T03:00", (False, None)),
        ("09:00-17:00", "2026-07-01T16:30", (True, "17:00")),
        ("09:00-17:00", "2026-07-01T16:30Z", (False, None)),
        ('09:00-12:00 "brunch", 12:00-17:00', "2026-07-01T10:00", (True, "17:00")),
        ("24/7", "2026-07-01T04:00", (True, None)),
        ("18:00+", "2026-07-01T19:00", (True, None)),
        ('Tu-Sa "evenings"', "2026-07-01T04:00", (None, None)),
        (None, "2026-07-01T04:00", (None, None)),
        ("when the owner wakes", "2026-07-01T04:00", (None, None)),
        ('"by appointment"', "2026-07-01T04:00", (None, None)),
    ],
)
def test_state_and_closing_time(hours, at, expected):
    assert opening(hours, at) == expected


def test_public_holidays_are_those_of_the_venues_country():
    hours, place = "10:00-20:00; PH off", {"lat": 55.68, "lon": 12.57}
    assert opening(hours, "2026-12-25T12:00", **place) == (False, None)
    assert opening(hours, "2026-12-22T19:30", **place) == (True, "20:00")
