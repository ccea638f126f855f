import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.matching.blocking import candidate_pairs
from crawler.matching.linking import match_venues
from crawler.matching.listings import listing
from venuedata.tables import VENUES, frame

HERE = {"lat": 40.73, "lon": -74.0}
NEXT_DOOR = {"lat": 40.7303, "lon": -74.0002}
UPTOWN = {"lat": 40.78, "lon": -73.97}
PHONE = {"phone": "+1 (212) 555-0101"}
DOOR = {"address": "12 West Fourth Street"}


def groups(*venues, **decisions):
    """An id's first letter is its source."""
    rows = [{"venue_id": id_, "source": id_[0], "name": name, **rest} for id_, name, rest in venues]
    return match_venues(frame(VENUES, rows), **decisions)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Joe's Pizza", HERE), ("JOES PIZZA", NEXT_DOOR)),
        (("Café Olé", DOOR), ("Ole Cafe, The", {"address": "12 W. 4th St., Suite 3, New York"})),
        (("Le Bernardin", PHONE), ("Le Bernadin Restaurant", {"phone": "212/555-0101"})),
        (("Blue Door", DOOR), ("Blue Door Bar & Grill", DOOR)),
        (("Steak House Rex", HERE), ("Rex Steakhouse", HERE)),
        (
            ("Zum Löwen", {"address": "Hauptstraße 5"}),
            ("Zum Lowen", {"address": "Hauptstr. 5, 10115 Berlin"}),
        ),
        (("Noodle Lab", {"city": "Ajax"}), ("Noodle Lab", {"city": "ajax"})),
        (("Noodle Lab", HERE | PHONE), ("Noodle Lab", NEXT_DOOR | {"phone": "212 555 0999"})),
        (("全聚德烤鸭店", HERE), ("全聚德", NEXT_DOOR)),
        (("مطعم الأمير", PHONE), ("الامير", {"phone": "٢١٢٥٥٥٠١٠١"})),
    ],
)
def test_one_venue_is_found_under_two_spellings(one, other):
    assert groups(("a1", *one), ("b1", *other)) == [{"a1", "b1"}]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Burger Barn", HERE | PHONE), ("Burger Barn", UPTOWN | PHONE)),
        (("Burger Barn", DOOR | PHONE), ("Burger Barn", {"address": "800 Park Ave"} | PHONE)),
        (("Burger Barn", DOOR), ("Burger Barn", {"address": "12 East 4th St"})),
        (("Barn", DOOR | PHONE | {"city": "Ajax"}), ("Barn", DOOR | {"city": "Airdrie", "phone": "5550999"})),
        (
            ("Burger Barn", HERE | DOOR),
            ("Burger Barn", {"lat": 40.7315, "lon": -74.0, "address": "9 Elm St"}),
        ),
        (("Burger Barn", {}), ("Burger Barn", {})),
        (("Sky Lounge", HERE | DOOR | PHONE), ("Garden Terrace", HERE | DOOR | PHONE)),
        (("Joe's Pizza", HERE), ("Joe's Bar", NEXT_DOOR)),
        (("Pho 88", HERE), ("Pho 89", NEXT_DOOR)),
        (("A&W", HERE), ("W and B Repairs", NEXT_DOOR)),
        (("Thai Garden", HERE), ("Thai Palace", NEXT_DOOR)),
        ((None, HERE), (None, HERE)),
    ],
)
def test_branches_and_neighbours_stay_apart(one, other):
    assert groups(("a1", *one), ("b1", *other)) == []


def test_a_source_is_not_matched_with_itself():
    assert groups(("a1", "Joe's", HERE), ("a2", "Joe's", HERE)) == []


def test_each_branch_finds_its_own_and_a_vague_listing_none():
    venues = [
        (f"{source}{n}", "Barn", place | PHONE) for source in "ab" for n, place in enumerate([HERE, UPTOWN])
    ]
    assert groups(*venues, ("c0", "Barn", PHONE)) == [{"a0", "b0"}, {"a1", "b1"}]


def test_a_vague_listing_does_not_bridge_two_branches():
    found = groups(("a1", "Barn", HERE | PHONE), ("b1", "Barn", UPTOWN | PHONE), ("c1", "Barn", PHONE))
    assert not any({"a1", "b1"} <= group for group in found)


def test_the_operators_word_stands():
    venues = [("a1", "Joe's", HERE), ("b1", "Joe's", HERE), ("c1", "Joe's", HERE), ("a2", "Other", UPTOWN)]
    assert groups(*venues, apart=[("b1", "a1"), ("b1", "c1")], same=[("a2", "b1"), ("a1", "gone")]) == [
        {"a1", "c1"},
        {"a2", "b1"},
    ]


def test_the_pairs_to_compare_grow_with_the_venues_and_hold_every_twin():
    chance = random.Random(0)
    places = [(40.7 + chance.random() / 5, -74 + chance.random() / 5) for _ in range(2000)]
    listings = [
        listing({"venue_id": "", "source": source, "name": "Barn", "lat": lat + shift, "lon": lon - shift})
        for lat, lon in places
        for source, shift in (("a", 0), ("b", 0.001))
    ]
    pairs = candidate_pairs(listings)
    assert {(index, index + 1) for index in range(0, 4000, 2)} <= pairs
    assert len(pairs) < 15 * len(places)


WORDS = st.lists(st.sampled_from(["Joe's", "Bar", "The", "12", "St", ",", "全", "²"]), max_size=3).map(
    " ".join
)
DETAILS = st.fixed_dictionaries({"address": WORDS, "phone": st.sampled_from([None, "555 0101", "x", "²"])})


@given(st.lists(st.tuples(st.sampled_from("abc"), WORDS, DETAILS), max_size=8), st.randoms())
def test_groups_have_one_venue_a_source_whatever_the_order(drawn, chance):
    venues = [(f"{source}{number}", name, rest) for number, (source, name, rest) in enumerate(drawn)]
    found = groups(*venues)
    assert all(len({id_[0] for id_ in group}) == len(group) for group in found)
    assert groups(*chance.sample(venues, len(venues))) == found
