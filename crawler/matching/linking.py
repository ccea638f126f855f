"""Weighs the evidence for each pair of listings, and joins the pairs into groups.

The weights are added up as in Fellegi and Sunter's record linkage. They are set so that no single kind of
evidence is enough: branches share a name, and a hotel's restaurants share an address and a phone.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product

import polars as pl

from crawler.matching.blocking import candidate_pairs
from crawler.matching.comparing import Name, Place, compare_names, compare_places, same_city, same_phone
from crawler.matching.listings import Listing, listing
from venuedata.progress import tracked

Pair = tuple[str, str]

ENOUGH = 5
NAME_WEIGHTS = {Name.SAME: 4, Name.WITHIN: 3, Name.OVERLAPS: 0.5, Name.UNKNOWN: 0, Name.DIFFERS: -4}
PLACE_WEIGHTS = {Place.SAME: 3.5, Place.NEAR: 2, Place.UNKNOWN: 0, Place.DOUBTFUL: -2, Place.DIFFERS: -6}
PHONE_WEIGHTS = {True: 3, None: 0, False: -1.25}
SHARED_PHONE_WEIGHT = 0.5  # of a chain's or a hotel's switchboard
ONLY_ONE_IN_TOWN_WEIGHT = 1


def match_venues(
    venues: pl.DataFrame, same: Iterable[Pair] = (), apart: Iterable[Pair] = ()
) -> list[set[str]]:
    """The groups of ids that are one venue each. `same` and `apart` are the operator's word, and stand."""
    listings = [listing(venue) for venue in venues.sort("venue_id").iter_rows(named=True)]
    by_id = {one.venue_id: one for one in listings}
    barred = set(map(frozenset, apart))
    groups = {venue_id: frozenset([venue_id]) for venue_id in by_id}

    def join(first: str, second: str) -> None:
        joined = groups[first] | groups[second]
        groups.update(dict.fromkeys(joined, joined))

    for first, second in same:
        if first in by_id and second in by_id:
            join(first, second)
    for first, second in _likely_pairs(listings):
        pairs = product(groups[first], groups[second])
        if all(frozenset(ids) not in barred and _may_join(by_id[ids[0]], by_id[ids[1]]) for ids in pairs):
            join(first, second)
    return sorted((set(group) for group in set(groups.values()) if len(group) > 1), key=min)


def _may_join(one: Listing, other: Listing) -> bool:
    """A source lists a venue once, and a vague third listing must not bridge two branches."""
    return one.source != other.source and compare_places(one, other) is not Place.DIFFERS


def _likely_pairs(listings: Sequence[Listing]) -> list[Pair]:
    """The strongest first. A listing with two equally good partners in one source gets neither."""
    repeats = Counter(key for one in listings for key in _repeatable(one))
    candidates = sorted(candidate_pairs(listings))
    weighed = [
        (weight, listings[first], listings[second])
        for first, second in tracked(candidates, "Pairs of venues compared", len(candidates))
        if (weight := _weight(listings[first], listings[second], repeats)) >= ENOUGH
    ]
    offers: defaultdict[Pair, list[float]] = defaultdict(list)
    for weight, one, other in weighed:
        offers[one.venue_id, other.source].append(weight)
        offers[other.venue_id, one.source].append(weight)
    return [
        (one.venue_id, other.venue_id)
        for weight, one, other in sorted(weighed, key=lambda pair: -pair[0])
        # Listings with the same name at the same door are one source's duplicates, and either will do.
        if weight >= NAME_WEIGHTS[Name.SAME] + PLACE_WEIGHTS[Place.SAME]
        or offers[one.venue_id, other.source].count(weight)
        == offers[other.venue_id, one.source].count(weight)
        == 1
    ]


def _repeatable(one: Listing) -> Iterator[Hashable]:
    yield one.source, one.phone
    yield one.source, one.name


def _weight(one: Listing, other: Listing, repeats: Counter[Hashable]) -> float:
    name = compare_names(one.name, other.name)
    if name is Name.DIFFERS:
        return NAME_WEIGHTS[name]
    place, phone = compare_places(one, other), same_phone(one, other)
    weight = NAME_WEIGHTS[name] + PLACE_WEIGHTS[place]
    shared_phone = any(repeats[each.source, each.phone] > 1 for each in (one, other))
    weight += SHARED_PHONE_WEIGHT if phone and shared_phone else PHONE_WEIGHTS[phone]
    is_chain = any(repeats[each.source, each.name] > 1 for each in (one, other))
    if place is Place.UNKNOWN and not is_chain and same_city(one, other):
        weight += ONLY_ONE_IN_TOWN_WEIGHT
    return weight
