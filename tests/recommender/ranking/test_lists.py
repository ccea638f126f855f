import numpy as np
import pytest

from recommender.ranking.finding import Finder
from recommender.ranking.lists import shared_lists
from recommender.ranking.options import PublishOptions
from recommender.ranking.reasons import Reasons, distance
from tests.recommender.ranking.places import ranked, ranker_of

VENUES = [
    {"venue_id": "a", "name": "Café Öl", "visitors": 9, "categories": ["Bar"], "city": "Ely", "km": 0.35},
    {"venue_id": "b", "name": "Joe's Pizza", "visitors": 6, "categories": ["bar"], "hours": "10:00-22:00"},
    {"venue_id": "c", "name": "Pizza", "visitors": 3, "categories": ["Bar"], "city": "ELY "},
    {"venue_id": "d", "name": "Shut", "visitors": 20, "categories": ["Club"], "closed": True},
    {"venue_id": "e", "name": "New", "tags": ["pizza"]},
    {"venue_id": "f", "name": "Far", "site_rating": 4.5, "site_rating_count": 200},
]
REVIEWS = [
    {"venue_id": "c", "text": "A lovely brunch.", "rating": 5},
    {"venue_id": "c", "text": "We came for brunch and loved it.", "rating": 4},
    {"venue_id": "c", "text": "The best brunch ever!", "rating": 1, "flagged": True},
    {"venue_id": "f", "rating": 1},
]


@pytest.fixture(scope="module")
def ranker():
    return ranker_of(VENUES, [("ann", "a"), ("ann", "a")], REVIEWS)


def reasons(ranker, venue_id, **asked):
    ranking = ranked(ranker, **asked)
    found = Reasons(ranker.model, ranker.catalog).of(ranking, np.zeros(len(VENUES), bool))
    return [reason.text for reason in found[ranking.venues.index(ranker.catalog.numbers[venue_id])]]


def test_lists_pool_spellings_and_are_cut_after_filtering(ranker):
    lists = shared_lists(ranker.model, ranker.catalog, PublishOptions(list_length=2, hidden=("a",)))
    members = {
        name: {ranker.catalog.ids[venue] for venue in part["venue"]}
        for (name,), part in lists.group_by("list")
    }
    assert members["overall"] == set("bcef")
    assert members["category:Bar"] == set("bc")
    assert members["context:brunch"] == {"c"}
    assert "category:Club" not in members
    assert sum(name.startswith("city:") for name in members) == 1


def test_reasons_state_what_the_data_show(ranker):
    assert reasons(ranker, "a", near="50,10") == ["350 m away", "11 check-ins"]
    assert reasons(ranker, "a", user="ann", revisits=True)[0] == "You have been here twice"
    assert reasons(ranker, "b", near="50,10", at="12:00") == ["Open until 22:00", "6 check-ins"]
    assert reasons(ranker, "c", query="brunch") == [
        "Matches “brunch” in 2 reviews",
        "Rated 4.5 from 2 ratings",
    ]
    assert reasons(ranker, "e", query="pizza") == [
        "Matches “pizza” in its listing",
        "No reviews or check-ins yet",
    ]
    assert reasons(ranker, "f") == ["Rated 4.5 from 200 ratings at its source"]


def test_distances_are_rounded_as_people_say_them():
    assert [distance(km) for km in (0.004, 0.994, 0.996, 12.34, 1234.5)] == [
        "Under 10 m",
        "990 m",
        "1.0 km",
        "12.3 km",
        "1,234 km",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cafe ol", "a"),
        ("PIZZA", "cbe"),
        ("joes", "b"),
        ("joes piza", "bc"),
        ("bar ely", "ac"),
        ("%", ""),
        ("zzz", ""),
    ],
)
def test_search_puts_the_closest_first(ranker, text, expected):
    found = Finder(ranker.catalog).search(text, None, ranker.published, 10)
    assert "".join(ranker.catalog.ids[venue] for venue in found) == expected
