import numpy as np
import pytest

from recommender.models.popularity import Popularity
from recommender.models.transitions import Transitions
from recommender.query import Query, Visit
from recommender.situation import resolve
from tests.regulars import DISTRICTS, MONDAY, by_id, everything, history_of, trained
from venuedata.times import DAY, HOUR


def scores(scorer, query):
    history = scorer.history
    return by_id(history, scorer.score(resolve(query, history), everything(history)))


def popularity(**rows):
    return scores(Popularity.fit(history_of(**rows)), Query())


def reviews(venue_id, count, **fields):
    return [{"user_id": f"u{n}", "venue_id": venue_id, "time": MONDAY} | fields for n in range(count)]


def top(name, query, count):
    found = {
        venue: score for venue, score in scores(trained().scorers[name], query).items() if score == score
    }
    return sorted(found, key=found.get, reverse=True)[:count]


def test_two_raves_do_not_outrank_two_hundred_good_reviews():
    found = popularity(reviews=reviews("few", 2, rating=5) + reviews("many", 200, rating=4.7))
    assert found["many"] > found["few"]


@pytest.mark.parametrize(
    ("good", "bad"), [({"rating": 4.5}, {"rating": 1.5}), ({"score": 0.8}, {"score": -0.8})]
)
def test_a_crowd_of_bad_reviews_is_not_popularity(good, bad):
    found = popularity(reviews=reviews("good", 10, **good) + reviews("bad", 100, **bad))
    assert found["good"] > found["bad"]


def test_a_venue_known_only_by_its_sites_rating_ranks_like_one_with_those_reviews():
    sites = {
        "fine": (4.5, 50),
        "poor": (2, 50),
        "tiny": (5, 2),
        "uncounted": (4.5, None),
        "nothing": (None, None),
    }
    venues = [
        {"venue_id": name, "site_rating": stars, "site_rating_count": n} for name, (stars, n) in sites.items()
    ]
    found = popularity(venues=venues, reviews=reviews("reviewed", 50, rating=4.5))
    assert found["fine"] == pytest.approx(found["reviewed"], abs=0.01)
    assert found["fine"] > found["tiny"] > found["uncounted"] > found["nothing"]
    assert found["tiny"] > found["poor"]


def test_flagged_reviews_count_neither_themselves_nor_through_the_sites_rating():
    honest = reviews("attacked", 20, rating=3) + reviews("twin", 20, rating=3)
    venues = [{"venue_id": "attacked", "site_rating": 4.2, "site_rating_count": 50}]
    found = popularity(venues=venues, reviews=honest + reviews("attacked", 30, rating=5, flagged=True))
    assert found["attacked"] == pytest.approx(found["twin"])


def test_one_regular_is_not_a_crowd_but_anonymous_checkins_are():
    found = popularity(checkins=reviews("regular", 40, user_id="me") + reviews("crowd", 5, user_id=None))
    assert found["crowd"] > found["regular"]


def test_recency_is_measured_from_the_newest_event():
    def at(shift):
        return popularity(
            checkins=reviews("old", 9, time=MONDAY - shift - 300 * DAY)
            + reviews("new", 9, time=MONDAY - shift)
        )

    assert at(0)["new"] > at(0)["old"]
    assert at(4000 * DAY) == at(0)


def test_live_signals_move_a_venue_and_stale_ones_do_not():
    fired = {"hot": ("trending", 1), "sick": ("illness", 20), "stale": ("trending", 20)}
    signals = [
        {"venue_id": venue, "rule": rule, "time": MONDAY - days * DAY, "strength": 2}
        for venue, (rule, days) in fired.items()
    ]
    found = popularity(
        checkins=[row for venue in [*fired, "plain"] for row in reviews(venue, 5)], signals=signals
    )
    assert found["hot"] > found["plain"] == found["stale"] > found["sick"]


@pytest.mark.parametrize("name", ["habits", "lstm"])
@pytest.mark.parametrize(("hour", "haunt"), [(8.5, "Cafe-1-2"), (13.5, "Pizza-1-2"), (21.5, "Bar-1-2")])
def test_the_users_haunt_for_the_hour_comes_first(name, hour, haunt):
    assert top(name, Query("u13", int(MONDAY + hour * HOUR), revisits=True), 1) == [haunt]


@pytest.mark.parametrize(
    "name", ["user-neighbours", "item-neighbours", "factors", "walk", "place", "transitions", "lstm"]
)
def test_a_visitor_is_kept_to_the_district_of_their_recent_visits(name):
    best = top(name, Query(recent=(Visit("Cafe-2-0"), Visit("Bar-2-1"))), 5)
    assert {venue.split("-")[1] for venue in best} == {"2"}


def test_nearness_follows_the_given_place():
    assert {venue.split("-")[1] for venue in top("nearness", Query("u1", near=DISTRICTS[0]), 10)} == {"0"}


def test_content_finds_the_same_kind():
    assert {venue.split("-")[0] for venue in top("content", Query(recent=(Visit("Ramen-0-0"),)), 18)} == {
        "Ramen"
    }


def test_timing_gives_an_unvisited_venue_the_hours_of_its_kind():
    morning, night = (scores(trained().scorers["timing"], Query(at=MONDAY + hour * HOUR)) for hour in (8, 21))
    assert morning["Cafe-1-new"] > 0 > night["Cafe-1-new"]
    assert night["Bar-0-0"] > 0 > morning["Bar-0-0"]


def test_transitions_have_a_direction():
    checkins = [
        row for step, venue in enumerate("abc") for row in reviews(venue, 9, time=MONDAY + step * HOUR)
    ]
    found = scores(Transitions.fit(history_of(checkins=checkins)), Query(recent=(Visit("b"),)))
    assert found["c"] > found["a"]


def test_a_disliked_visit_is_no_taste():
    scorer = trained().scorers["item-neighbours"]
    assert np.isnan(list(scores(scorer, Query(recent=(Visit("Ramen-0-0", rating=1),))).values())).all()
