from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.facts import seconds
from venuedata.distance import distance_km
from venuedata.times import day_end, day_start, offsets_of_clocks, zones_at

ZONES = ["UTC", "America/New_York", "Europe/Copenhagen", "Asia/Kolkata", "Australia/Lord_Howe"]
POINTS = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(st.integers(seconds("1990-01-01"), seconds("2030-01-01")), st.sampled_from(ZONES))
@example(seconds("2021-03-14T02:30:00"), "America/New_York")
@example(seconds("2021-03-14T03:30:00"), "America/New_York")
@example(seconds("2021-11-07T01:30:00"), "America/New_York")
@example(seconds("2021-11-07T02:30:00"), "America/New_York")
def test_offsets_agree_with_the_standard_library(clock, zone):
    expected = datetime.fromtimestamp(clock, UTC).replace(tzinfo=ZoneInfo(zone)).utcoffset().total_seconds()
    assert offsets_of_clocks(pl.Series([clock, None]), pl.Series([zone, zone])).to_list() == [expected, None]


def test_a_day_is_as_long_as_its_clocks_say():
    day = date(2021, 3, 14)
    assert day_end(day, "America/New_York") - day_start(day, "America/New_York") == 23 * 3600


def test_zones_come_from_coordinates():
    assert zones_at(pl.Series([55.68, None]), pl.Series([12.57, 1.0])).to_list() == [
        "Europe/Copenhagen",
        None,
    ]


def test_distance_from_paris_to_london():
    assert distance_km(48.8566, 2.3522, 51.5074, -0.1278) == pytest.approx(343.6, abs=0.5)


@given(POINTS, POINTS, POINTS)
def test_distance_is_a_metric(a, b, c):
    assert distance_km(*a, *b) == pytest.approx(distance_km(*b, *a), abs=1e-3)
    assert distance_km(*a, *c) <= distance_km(*a, *b) + distance_km(*b, *c) + 1e-3
