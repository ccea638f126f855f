from datetime import date, timedelta

import polars as pl
import pytest

from tests.facts import load, records, seconds, snapshot
from venuedata.times import written
from venuerank.store import frames, schema
from venuerank.store.loading import Load
from venuerank.store.removals import keep_out

NEW_YORK = {"venue_id": "007", "name": "Bond's", "lat": 40.73, "lon": -74.0, "categories": ["Bar", "Grill"]}
VISIT = {"user_id": "u", "venue_id": "007", "time": "2020-07-01T19:00:00"}


def test_repeats_are_kept_and_a_second_load_adds_nothing(any_workspace):
    rows = {"venues": [NEW_YORK], "checkins": [VISIT, VISIT], "reviews": [{**VISIT, "text": "Good"}]}
    assert +load(any_workspace, **rows).counts == {"venues": 1, "checkins": 2, "reviews": 1}
    assert not +load(any_workspace, **rows).counts
    assert snapshot(any_workspace).checkins.height == 2


def test_learning_a_venues_zone_later_doubles_no_event(any_workspace):
    load(any_workspace, checkins=[VISIT])
    load(any_workspace, venues=[NEW_YORK], checkins=[VISIT])
    assert snapshot(any_workspace).checkins["time"].to_list() == [seconds("2020-07-01T23:00:00")]


def test_times_are_local_to_the_venue_and_export_as_written(any_workspace):
    visits = [VISIT, {**VISIT, "time": "2020-07-02"}, {**VISIT, "time": "2020-07-03T01:00:00+05:30"}]
    load(any_workspace, venues=[NEW_YORK], checkins=[*visits, {**VISIT, "time": None}])
    assert snapshot(any_workspace).checkins.select(written())["time"].to_list() == [
        None,
        "2020-07-01T19:00:00-04:00",
        "2020-07-02",
        "2020-07-03T01:00:00+05:30",
    ]


def test_a_blank_never_overwrites_and_an_edit_does(any_workspace):
    review = {**VISIT, "review_id": "r", "rating": 4, "text": "Good"}
    load(any_workspace, venues=[NEW_YORK], reviews=[review])
    edit = {"review_id": "r", "venue_id": "007", "text": 'Now "bad",\n\\N\x00'}
    counts = load(
        any_workspace, venues=[{"venue_id": "007", "name": " ", "city": "NYC"}], reviews=[edit]
    ).counts
    facts = snapshot(any_workspace)
    assert +counts == {"venues_updated": 1, "reviews_updated": 1}
    assert facts.venues.select("name", "city", "categories").row(0) == ("Bond's", "NYC", ["Bar", "Grill"])
    assert facts.reviews.select("user_id", "rating", "text").row(0) == ("u", 4, 'Now "bad",\n\\N')
    assert facts.reviews["time"][0] == seconds("2020-07-01T23:00:00")


def test_a_crawled_date_changes_only_to_a_finer_one(any_workspace):
    review = {**VISIT, "review_id": "r"}
    for time, precision in [
        ("2020-01-01", "year"),
        ("2021-01-01", "year"),
        ("2020-05-04", "day"),
        ("2019-01-01", "year"),
    ]:
        load(any_workspace, "crawl", reviews=[{**review, "time": time, "precision": precision}])
    assert snapshot(any_workspace).reviews.select(written()).item() == "2020-05-04"


def test_future_events_are_handed_back(any_workspace):
    with any_workspace.store.writing() as connection:
        later = {**VISIT, "venue_id": "later", "time": "2999-01-01"}
        refused = Load(connection, "import", zone="UTC").add(connection, records(checkins=[VISIT, later]))
    assert refused.checkins["venue_id"].to_list() == ["later"]
    assert snapshot(any_workspace).venues["venue_id"].to_list() == ["007"]


def test_a_failed_load_leaves_nothing(any_workspace):
    with pytest.raises(ZeroDivisionError), any_workspace.store.writing() as connection:
        Load(connection, "import", zone="UTC").add(connection, records(checkins=[VISIT]))
        raise ZeroDivisionError
    assert snapshot(any_workspace).venues.is_empty()


def test_what_is_kept_out_stays_out(any_workspace):
    with any_workspace.store.writing() as connection:
        keep_out(connection, "user", ["erased"])
        keep_out(connection, "venue", ["gone"])
        keep_out(connection, "review", ["r"])
        assert "erased" not in frames.read(connection, schema.removals.select())["key"]
    reviews = [{**VISIT, "review_id": "r"}, {**VISIT, "user_id": "erased"}, {**VISIT, "user_id": None}]
    counts = load(any_workspace, venues=[{"venue_id": "gone"}], reviews=reviews).counts
    assert +counts == {"kept_out": 3, "venues": 1, "reviews": 1}


def test_a_day_sees_nothing_later(any_workspace):
    today = any_workspace.today()
    later = {**VISIT, "venue_id": "later", "time": "2020-07-02T00:00:00Z"}
    rated = {**NEW_YORK, "closed": True, "site_rating": 4.5}
    load(any_workspace, venues=[rated], checkins=[VISIT, later, {**VISIT, "time": None}])
    load(any_workspace, "crawl", venues=[{"venue_id": "new"}], reviews=[{"venue_id": "new", "text": "Fine"}])
    then, now = snapshot(any_workspace, date(2020, 7, 1)), snapshot(any_workspace, today + timedelta(1))
    assert then.venues.select("venue_id", "closed", "site_rating").rows() == [("007", None, None)]
    assert (then.checkins.height, then.reviews.height) == (2, 0)
    assert now.venues.select("venue_id", "closed").rows() == [("007", True), ("later", None), ("new", None)]
    assert (now.checkins.height, now.reviews.height) == (3, 1)


def test_a_merge_pools_venues_on_reading(any_workspace):
    first = {**NEW_YORK, "site_rating": 4, "site_rating_count": 30}
    twin = {
        "venue_id": "0",
        "name": "Bonds",
        "phone": "555",
        "categories": ["Pub", "Bar"],
        "site_rating": 5,
        "site_rating_count": 10,
    }
    load(any_workspace, venues=[first, twin, {"venue_id": "z"}], checkins=[{**VISIT, "venue_id": "0"}])
    with any_workspace.store.writing() as connection:
        frames.insert(connection, schema.aliases, pl.DataFrame({"alias": ["0"], "venue_id": ["007"]}))
    facts = snapshot(any_workspace)
    assert facts.checkins["venue_id"].to_list() == ["007"]
    assert facts.venues.select(
        "name", "phone", "categories", "site_rating", "site_rating_count", "aliases"
    ).rows() == [
        ("Bond's", "555", ["Bar", "Grill", "Pub"], 4.25, 40, ["0"]),
        (None, None, [], None, None, []),
    ]
