import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.ranking import weighing
from recommender.ranking.notes import notes_on
from tests.facts import seconds
from tests.recommender.ranking.places import KM, ids, ranked, ranker_of

HERE = "50,10"
VENUES = [
    {"venue_id": "gone", "visitors": 90, "km": 0, "closed": True, "categories": ["Bar"]},
    {"venue_id": "cafe", "visitors": 60, "km": 3, "hours": "08:00-16:00", "categories": ["Café"]},
    {"venue_id": "bar", "visitors": 40, "km": 1.5, "hours": "18:00-02:00", "categories": ["Bar"]},
    {"venue_id": "pub", "visitors": 20, "km": 0.1, "categories": ["BAR", "Pub"]},
    {"venue_id": "van", "visitors": 10},
]
TOWNS = [
    {"venue_id": "big", "visitors": 90, "km": 400, "city": "Away"},
    {"venue_id": "big2", "visitors": 70, "km": 401, "city": "Away"},
    {"venue_id": "unplaced-away", "visitors": 50, "city": "away"},
    {"venue_id": "unplaced-home", "visitors": 30, "city": "Home"},
    *({"venue_id": f"home{n}", "visitors": 20 - 5 * n, "km": n, "city": "Home"} for n in range(3)),
]


@pytest.fixture(scope="module")
def ranker():
    return ranker_of(VENUES, [("ann", "cafe")])


@pytest.fixture(scope="module")
def towns():
    return ranker_of(TOWNS, [("ann", "home0"), ("ann", "home1"), ("ann", "big")])


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, "cafe bar pub van"),
        ({"user": "nobody"}, "cafe bar pub van"),
        ({"user": "ann"}, "bar pub van"),
        ({"user": "ann", "revisits": True}, "cafe bar pub van"),
        ({"recent": "bar;cafe"}, "pub van"),
        ({"at": "2026-03-31T01:00"}, "bar pub van"),
        ({"at": "2026-03-31T17:00"}, "pub van"),
        ({"category": "bAr"}, "bar pub"),
        ({"category": "CAFÉ"}, "cafe"),
        ({"near": HERE}, "pub bar cafe van"),
        ({"near": HERE, "within": 2}, "pub bar"),
        ({"near": HERE, "within": 2, "at": "2026-03-31T12:00"}, "pub"),
    ],
)
def test_filters_come_before_the_cut(ranker, asked, expected):
    assert ids(ranker, **asked) == expected
    assert ids(ranker, **asked, k=1) == expected.split()[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"hidden": ["cafe", "no-such"]}, "bar pub van"),
        ({"categories": ["pub", "café"]}, "cafe pub"),
        ({"area": (50, 10, 2)}, "bar pub"),
    ],
)
def test_settings_limit_what_is_published(options, expected):
    assert ids(ranker_of(VENUES, **options), user="nobody") == expected


def test_one_trip_does_not_move_a_user_to_another_town(towns):
    assert ids(towns, user="ann") == "unplaced-home home2"


def test_a_point_or_a_recent_visit_does(towns):
    assert ids(towns, user="ann", near=(50 + 400 * KM, 10)) == "big2 unplaced-away"
    assert ids(towns, user="ann", recent="big2", revisits=True) == "big big2 unplaced-away"


def test_a_point_far_from_everything_gets_the_nearest_town_and_within_reaches_further(towns):
    assert set(ids(towns, near="40,10").split()) == {"unplaced-home", "home0", "home1", "home2"}
    assert "big" in ids(towns, near=HERE, within=500).split()


def test_without_coordinates_a_town_is_a_city():
    venues = [{key: value for key, value in venue.items() if key != "km"} for venue in TOWNS]
    assert ids(ranker_of(venues), recent="home0") == "unplaced-home home1 home2"


def test_a_time_with_no_offset_is_read_where_the_user_is():
    zones = {"big": "Asia/Tokyo", "home0": "Europe/Berlin"}
    venues = [
        v | {"zone": zones[v["venue_id"]], "hours": "18:00-20:00"} for v in TOWNS if v["venue_id"] in zones
    ]
    ranker = ranker_of(venues)
    assert ids(ranker, at="2026-01-05T19:00") == "big home0"
    assert ids(ranker, at="2026-01-05T19:00+01:00") == "home0"
    assert ranked(ranker, at="2026-01-05T19:00", near=HERE).situation.at == seconds("2026-01-05T18:00")


def test_wording_outweighs_standing_but_not_filters():
    reviews = [{"venue_id": venue, "text": "Wonderful ramen."} for venue in ("van", "gone")]
    ranker = ranker_of(VENUES, reviews=reviews)
    assert ids(ranker, query="ramen") == "van cafe bar pub"
    assert ids(ranker, query="pub", k=1) == "pub"
    assert ids(ranker, query="xylophone") == ids(ranker)


@pytest.mark.parametrize(
    ("asked", "note"),
    [
        ({"user": "nobody"}, "Nothing is known of this user, so this is the overall list."),
        ({"category": "Pubs"}, 'No venue is in the category "Pubs"; did you mean "Pub"?'),
        ({"query": "xylophone"}, 'No venue here matches "xylophone", so these are ranked without it.'),
        ({"query": "pub"}, 'Only 1 venue here matches "pub"; the rest follow.'),
        (
            {"category": "café", "at": "2026-03-31T20:00"},
            "No venue is left: 1 closed for good, 3 not in that category, 1 closed at that time.",
        ),
    ],
)
def test_notes_say_what_was_not_honoured(ranker, asked, note):
    assert list(notes_on(ranked(ranker, **asked), ranker.catalog)) == [note]


def test_an_order_that_means_nothing_is_said_to():
    ranker = ranker_of([{"venue_id": "b"}, {"venue_id": "a"}])
    assert ids(ranker) == "a b"
    assert "order of their ids" in next(notes_on(ranked(ranker), ranker.catalog))


@given(st.lists(st.integers(0, 4), max_size=30), st.integers(1, 40))
def test_the_best_k_are_the_start_of_a_stable_sort(scores, k):
    expected = sorted(range(len(scores)), key=lambda place: -scores[place])[:k]
    assert weighing.best_first(np.array(scores, float), k).tolist() == expected


@given(st.lists(st.tuples(st.floats(-30, 30), st.just(0.0) | st.floats(1e-6, 1)), min_size=1, max_size=20))
def test_no_venue_that_lacks_the_wording_comes_before_one_that_has_it(pairs):
    scores, relevance = np.array(pairs).T
    matched = (relevance > 0)[np.argsort(-(scores + weighing.fit(relevance, scores)))]
    assert matched.tolist() == sorted(matched.tolist(), reverse=True)
