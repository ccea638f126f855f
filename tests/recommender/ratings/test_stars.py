import numpy as np
import polars as pl
import pytest

from recommender.evaluation.metrics import rmse
from recommender.models.scorer import Lesson
from recommender.query import Query, Visit
from recommender.ratings.biases import venue_levels
from recommender.ratings.stars import Stars
from recommender.ratings.table import Ratings, venue_traits
from recommender.situation import resolve
from tests.ratings import history_of, tastes
from venuedata.snapshot import Snapshot


def ask(model, *pairs):
    users, venues = model.history.user_numbers, model.history.venue_numbers
    return model.predict(*np.array([(users.get(user, -1), venues.get(venue, -1)) for user, venue in pairs]).T)


@pytest.fixture(scope="module")
def model():
    return Stars.fit(history_of(tastes()[400:]))


def test_tastes_are_learnt_beyond_the_biases(model):
    pairs, actual = [row[:2] for row in tastes()[:400]], np.array([row[2] for row in tastes()[:400]])
    biases_alone = Stars(model.history, {**model.arrays, "weights": 0 * model.arrays["weights"]})
    assert rmse(ask(model, *pairs), actual) < 0.6 < 0.9 < rmse(ask(biases_alone, *pairs), actual)


def test_the_same_history_gives_the_same_arrays(model):
    again = Stars.fit(model.history)
    assert all(np.array_equal(array, again.arrays[name]) for name, array in model.arrays.items())


def test_a_pair_is_predicted_alike_alone_in_a_file_and_in_a_ranking(model):
    pairs = [("u1", "v2"), ("u2", "v2"), ("nobody", "v3"), ("u1", "nowhere"), (None, None)]
    together = ask(model, *pairs)
    assert together == pytest.approx([ask(model, pair)[0] for pair in pairs], abs=1e-5)
    ranked = model.score(resolve(Query("u1"), model.history), np.array([model.history.venue_numbers["v2"]]))
    assert ranked.clip(1, 5)[0] == pytest.approx(together[0], abs=1e-5)


def test_an_erased_user_is_a_stranger(model):
    erased = Stars(model.history.without_user("u1"), model.arrays)
    assert ask(erased, ("u1", "v2")) == ask(model, ("nobody", "v2")) != ask(model, ("u1", "v2"))


def test_a_visitors_recent_ratings_show_their_taste(model):
    recent = tuple(Visit(f"v{venue}", rating=1 if venue % 2 else 5) for venue in range(10))
    venues = np.array([model.history.venue_numbers[f"v{venue}"] for venue in range(10, 40)])
    scores = model.score(resolve(Query(recent=recent), model.history), venues)
    assert scores[::2].mean() > scores[1::2].mean() + 1


def test_biases_are_the_ridge_solution(model):
    ratings, shrinkage = Ratings.of(model.history), {"user": 3, "venue": 8, "trait": 1}
    users, venues = np.eye(ratings.shape[0])[ratings.users], np.eye(ratings.shape[1])[ratings.venues]
    design = np.column_stack([np.ones(len(ratings)), venues, users])
    penalties = np.diag([0] + [8] * ratings.shape[1] + [3] * ratings.shape[0])
    exact = np.linalg.solve(design.T @ design + penalties, design.T @ ratings.stars)
    expected = exact[0] + exact[1 : 1 + ratings.shape[1]]
    assert venue_levels(ratings, ratings.stars, shrinkage) == pytest.approx(expected, abs=0.01)


def test_two_raves_do_not_beat_two_hundred_good_reviews():
    rows = [(f"a{n}", "known", 5 if n % 10 < 7 else 4) for n in range(200)] + [
        ("x", "new", 5),
        ("y", "new", 5),
    ]
    rows += [(f"b{n}", f"other{n % 30}", 1 + n % 7 % 5) for n in range(300)]
    known, new = ask(Stars.fit(history_of(rows)), ("z", "known"), ("z", "new"))
    assert known > new


def test_a_new_branch_starts_from_its_chain():
    rows = [(f"u{n}", "grim1", 1) for n in range(20)] + [(f"w{n}", "fine1", 5) for n in range(20)]
    names = {id: {"name": id[:4]} for id in ("grim1", "grim2", "fine1", "fine2")}
    grim, fine = ask(Stars.fit(history_of(rows, **names)), ("z", "grim2"), ("z", "fine2"))
    assert grim < 2.5 < 3.5 < fine


def test_a_sites_aggregate_counts_by_the_ratings_it_stands_for():
    sites = {"busy": (4.8, 900), "quiet": (5.0, 1), "poor": (2.0, 900)}
    venues = {id: {"site_rating": stars, "site_rating_count": count} for id, (stars, count) in sites.items()}
    busy, quiet, poor = ask(Stars.fit(history_of([], **venues)), *(("z", id) for id in sites))
    assert 4.8 > busy > quiet > poor > 2


def test_without_stars_sentiment_stands_for_them():
    model = Stars.fit(history_of([("a", "good", None, 0.9), ("b", "bad", None, -0.9)]))
    good, bad = ask(model, ("z", "good"), ("z", "bad"))
    assert good > 3 > bad


def test_without_any_opinion_nothing_is_invented():
    assert np.isnan(ask(Stars.fit(history_of([("a", "v", None)])), ("a", "v"))).all()
    assert np.isnan(ask(Stars.fit(history_of([])), ("a", "v"))).all()


def test_anonymous_reviews_count_for_the_venue_and_make_no_user():
    model = Stars.fit(history_of([(None, "good", 5)] * 9 + [("a", "bad", 1), ("b", "bad", 1)]))
    good, unknown, bad = ask(model, (None, "good"), (None, "unknown"), (None, "bad"))
    assert good > unknown > bad


def test_a_venue_that_has_gone_downhill_is_judged_by_its_recent_reviews():
    year = 365 * 86400
    rows = [
        (f"u{venue}-{n}", f"v{venue}", 3 + (-1) ** venue * (1 if n < 20 else -1), None, n * year // 4)
        for venue in range(20)
        for n in range(40)
    ]
    fallen, risen = ask(Stars.fit(history_of(rows)), ("z", "v0"), ("z", "v1"))
    assert fallen < risen - 0.5


def test_a_trait_needs_two_venues():
    venues = history_of([], a={"categories": ["Thai", "Bar"]}, b={"categories": ["thai"]}, c={}).venues
    assert venue_traits(venues).sum(axis=1).tolist() == [1, 1, 0, 0]


def test_a_venues_words_tell_what_its_few_stars_cannot():
    noise = np.random.default_rng(0).integers(-1, 2, (300, 2))
    rows = [
        (f"u{venue}-{n}", f"v{venue}", 2 + venue % 2 * 2 + noise[venue, n])
        for venue in range(300)
        for n in (0, 1)
    ]
    rows += [("a", "cramped", 3), ("b", "airy", 3)]
    terms = pl.Series([[venue % 2] for venue in range(300) for _ in (0, 1)] + [[0], [1]])
    history = history_of(rows)
    reviews = pl.DataFrame(rows, ["user_id", "venue_id", "rating"], orient="row")
    reviews = reviews.with_columns(terms=terms, score=None, time=None, flagged=False)
    cramped, airy = ask(
        Stars.fit(history, Lesson(snapshot=Snapshot(reviews=reviews))), ("z", "cramped"), ("z", "airy")
    )
    assert airy > cramped + 0.5
