import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.history import km_between, point_at
from recommender.query import Query, Visit
from recommender.situation import resolve
from tests.regulars import MONDAY, history_of
from venuedata.distance import distance_km
from venuedata.times import DAY, HOUR


def event(venue_id, day, **fields):
    return {"user_id": "ann", "venue_id": venue_id, "time": MONDAY + day * DAY} | fields


def test_a_bad_review_spoils_the_visits_before_it_but_not_a_later_return():
    history = history_of(
        checkins=[event("a", 0), event("b", 1), event("a", 3)],
        reviews=[event("a", 2, rating=1, score=0.9), event("b", 4, score=-0.9), event("c", 5, flagged=True)],
    )
    assert history.visits.liked.tolist() == [False, False, False, True, False]
    situation = resolve(Query("ann"), history)
    assert (situation.visited.tolist(), situation.disliked.tolist()) == ([0, 1], [1])


def test_a_checkin_and_a_query_at_the_same_moment_share_the_venues_local_hour():
    venues = [
        {"venue_id": "a", "zone": "Asia/Tokyo", "lat": 35.7, "lon": 139.7},
        {"venue_id": "b", "lat": 51, "lon": 0},
    ]
    history = history_of(venues=venues, checkins=[event("a", 1)], reviews=[event("a", 2)])
    np.testing.assert_array_equal(history.visits.hour, [24 + 9, np.nan])
    assert resolve(Query("ann", MONDAY + DAY), history).hour == 24 + 9
    assert resolve(Query("ann", MONDAY + DAY, near=(51.5, 0)), history).hour == 24


def test_recent_visits_follow_the_stored_ones():
    history = history_of(checkins=[event("b", 0), event("a", 0, user_id=None)])
    recent = (Visit("unheard of"), Visit("a", MONDAY + 5 * HOUR))
    situation = resolve(Query("ann", recent=recent), history)
    assert (situation.visits.venue.tolist(), situation.visits.hour.tolist()) == ([1, 0], [0, 5])
    assert resolve(Query("bob", recent=recent), history).visits.venue.tolist() == [0]


@given(st.floats(-85, 85), st.floats(-180, 180), st.floats(-2, 2), st.floats(-2, 2))
def test_the_chord_is_the_distance_within_a_region(lat, lon, north, east):
    chord = km_between(point_at(lat, lon), point_at(lat + north, lon + east))
    assert chord == pytest.approx(distance_km(lat, lon, lat + north, lon + east), rel=1e-3, abs=1e-3)
