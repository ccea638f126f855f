from datetime import timedelta

import pytest

from tests.facts import load, seconds, snapshot
from venuerank.store.removals import keep_out
from venuerank.web.events import MAX_EVENTS
from venuerank.workspace import Workspace

LUNCH = {"user_id": "ann", "venue_id": "007", "time": "2025-03-01T12:30:00+01:00"}
DINNER = {"user_id": "ann", "venue_id": "007", "time": "2025-03-01T19:00"}
REVIEW = {"user_id": "ann", "venue_id": "007", "rating": 4, "text": "Good soup."}


@pytest.fixture
def post(workspace, client_of):
    client = client_of(workspace, "token")
    return lambda **events: client.post("/api/events", json=events)


def test_events_sent_again_in_any_grouping_are_stored_once(any_workspace, client_of):
    client = client_of(any_workspace, "token")

    def post(**events):
        return client.post("/api/events", json=events).json()

    first = post(checkins=[LUNCH, LUNCH], reviews=[REVIEW])
    assert first == {"checkins": 1, "reviews": 1, "updated": 0, "unchanged": 1, "kept_out": 0}
    again = post(checkins=[DINNER, LUNCH, LUNCH, LUNCH], reviews=[REVIEW, REVIEW])
    assert again == {"checkins": 1, "reviews": 0, "updated": 0, "unchanged": 5, "kept_out": 0}
    stored = snapshot(any_workspace)
    assert (stored.checkins.height, stored.reviews.height, stored.venues["venue_id"].to_list()) == (
        2,
        1,
        ["007"],
    )


def test_a_time_without_an_offset_is_local_to_the_venue(workspace, post):
    load(workspace, venues=[{"venue_id": "007", "lat": 35.68, "lon": 139.76}])
    post(checkins=[LUNCH, DINNER], reviews=[REVIEW | {"time": "2025-03-02"}])
    stored = snapshot(workspace)
    assert stored.checkins["time"].to_list() == [seconds("2025-03-01T19:00+09:00"), seconds(LUNCH["time"])]
    assert stored.reviews.select("time", "precision").row(0) == (seconds("2025-03-02T00:00+09:00"), "day")


def test_a_review_is_edited_under_its_id(workspace, post):
    post(reviews=[REVIEW | {"review_id": 17}])
    assert post(reviews=[REVIEW | {"review_id": "17", "rating": 2}]).json()["updated"] == 1
    assert snapshot(workspace).reviews.select("review_id", "rating").rows() == [("17", 2.0)]


def test_an_erased_user_stays_out(workspace, post):
    with workspace.store.writing() as connection:
        keep_out(connection, "user", ["ann"])
    assert post(checkins=[LUNCH], reviews=[REVIEW]).json()["kept_out"] == 2
    assert snapshot(workspace).checkins.is_empty()


@pytest.mark.parametrize(
    ("events", "parameter"),
    [
        ({"checkins": [LUNCH, LUNCH | {"time": "yesterday"}]}, "checkins[1].time"),
        ({"checkins": [LUNCH, LUNCH | {"time": "0001-01-01"}]}, "checkins[1].time"),
        ({"checkins": [LUNCH, LUNCH | {"time": "2999-01-01"}]}, "checkins[1].time"),
        ({"checkins": [LUNCH, {"user_id": "ann", "venue_id": "007"}]}, "checkins[1].time"),
        ({"checkins": [LUNCH | {"venue_id": " "}]}, "checkins[0].venue_id"),
        ({"checkins": [LUNCH | {"venue_id": "\x00"}]}, "checkins[0].venue_id"),
        ({"checkins": [LUNCH], "reviews": [REVIEW | {"rating": 9}]}, "reviews[0].rating"),
        ({"reviews": [REVIEW | {"stars": 4}]}, "reviews[0].stars"),
        ({"reviews": [{"user_id": "ann", "venue_id": "007"}]}, "reviews[0]"),
        ({"check_ins": [LUNCH]}, "check_ins"),
        ({"checkins": [LUNCH] * (MAX_EVENTS + 1)}, "checkins"),
    ],
)
def test_a_bad_event_is_named_and_its_batch_is_not_stored(workspace, post, events, parameter):
    refusal = post(**events)
    assert (refusal.status_code, refusal.json()["parameter"]) == (422, parameter)
    assert snapshot(workspace).venues.is_empty()


def test_an_event_of_the_day_after_tomorrow_is_refused_with_its_batch(workspace, post):
    soon = (workspace.today() + timedelta(days=2)).isoformat()
    refusal = post(reviews=[REVIEW], checkins=[LUNCH, LUNCH, DINNER | {"time": soon}])
    assert (refusal.status_code, refusal.json()["parameter"]) == (422, "checkins[2].time")
    assert snapshot(workspace).reviews.is_empty()


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        b'{"reviews":[{"venue_id":"a","rating":NaN}]}',
        rb'{"reviews":[{"venue_id":"a","text":"\ud800"}]}',
        rb'{"\ud800":1}',
    ],
    ids=["cut short", "a list", "not UTF-8", "deep", "NaN", "half a character", "half a character in a name"],
)
def test_a_body_that_is_not_sound_json_is_refused(workspace, client_of, body):
    answer = client_of(workspace, "token").post(
        "/api/events", content=body, headers={"content-type": "application/json"}
    )
    assert answer.status_code in (400, 422)


def test_a_missing_content_type_is_named(workspace, client_of):
    refusal = client_of(workspace, "token").post("/api/events", content=b"{}")
    assert (refusal.status_code, "Content-Type: application/json" in refusal.text) == (422, True)


def test_the_next_recommendation_reflects_a_posted_visit(town_home, client_of):
    client = client_of(Workspace.open(), "token")

    def ask():
        answer = client.get("/api/recommendations?user=newcomer").json()
        return answer["list"], [venue["venue_id"] for venue in answer["venues"]]

    kind, (best, *_) = ask()
    assert kind == "overall"
    client.post("/api/events", json={"checkins": [LUNCH | {"user_id": "newcomer", "venue_id": best}]})
    kind, venues = ask()
    assert (kind, best in venues) == ("personal", False)
