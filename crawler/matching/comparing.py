"""Says how far two listings agree in name, place and phone."""

from enum import Enum, auto
from itertools import pairwise

from rapidfuzz.distance import Indel, JaroWinkler

from crawler.matching.listings import KINDS, Address, Listing
from venuedata.distance import distance_km

SAME_DOOR_KM = 0.075  # geocoders place one building this far apart
SAME_BLOCK_KM = 0.25
SAME_QUARTER_KM = 1.0
KIND_WEIGHT = 0.25  # of a word such as "bar", against a name's own words


class Name(Enum):
    SAME = auto()
    WITHIN = auto()  # one is the other with words added: "Spago" and "Spago Beverly Hills"
    OVERLAPS = auto()
    DIFFERS = auto()
    UNKNOWN = auto()


class Place(Enum):
    SAME = auto()
    NEAR = auto()
    UNKNOWN = auto()
    DOUBTFUL = auto()
    DIFFERS = auto()


def compare_names(one: tuple[str, ...], other: tuple[str, ...]) -> Name:
    if not one or not other:
        return Name.UNKNOWN
    if _same_word("".join(one), "".join(other), 0.92):
        return Name.SAME
    shares = sorted([_share_found(one, other), _share_found(other, one)])
    if shares[0] == 1:
        return Name.SAME
    if shares[1] == 1:
        shorter, longer = sorted([one, other], key=len)
        return Name.WITHIN if set(shorter) - KINDS or shorter == longer[: len(shorter)] else Name.OVERLAPS
    own = ["".join(word for word in name if word not in KINDS) for name in (one, other)]
    return Name.OVERLAPS if shares[1] >= 0.5 or _same_word(own[0], own[1]) else Name.DIFFERS


def compare_places(one: Listing, other: Listing) -> Place:
    """A position outranks an address, except at close range, where it cannot tell one door from the next."""
    by_address = _compare_addresses(one.address, other.address)
    if not one.position or not other.position:
        other_city = one.city and other.city and not _same_city(one.city, other.city)
        # Sources name the borough or the city as they please, but 1 Main Street is in every town.
        return Place.NEAR if other_city and by_address is Place.SAME else by_address
    km = float(distance_km(*one.position, *other.position))
    if km > SAME_QUARTER_KM:
        return Place.DIFFERS
    if by_address is Place.SAME:
        return Place.SAME
    if km > SAME_BLOCK_KM:
        return Place.DIFFERS if by_address in (Place.DIFFERS, Place.DOUBTFUL) else Place.DOUBTFUL
    if by_address in (Place.DIFFERS, Place.DOUBTFUL):  # a corner house has two addresses
        return Place.NEAR if km <= SAME_DOOR_KM else Place.DOUBTFUL
    return Place.SAME if km <= SAME_DOOR_KM else Place.NEAR


def same_city(one: Listing, other: Listing) -> bool | None:
    return _same_city(one.city, other.city) if one.city and other.city else None


def same_phone(one: Listing, other: Listing) -> bool | None:
    if not one.phone or not other.phone:
        return None
    digits = min(len(one.phone), len(other.phone))
    return one.phone[-digits:] == other.phone[-digits:]


def _compare_addresses(one: Address | None, other: Address | None) -> Place:
    if not one or not other:
        return Place.UNKNOWN
    opposite = one.directions and other.directions and not one.directions & other.directions
    same_street = one.street == other.street or any(
        _same_word(a, b) for a in one.street for b in other.street
    )
    if not one.number or not other.number:
        return Place.NEAR if same_street and one.street == other.street else Place.UNKNOWN
    if one.number == other.number:
        return Place.SAME if same_street and not opposite else Place.DOUBTFUL
    return Place.DOUBTFUL if same_street else Place.DIFFERS


def _same_city(one: str, other: str) -> bool:
    return one in other or other in one or _same_word(one, other)


def _share_found(words: tuple[str, ...], among: tuple[str, ...]) -> float:
    """The weighted share of one name's words that the other has, joined or apart, give or take a slip."""
    others = [*among, *map("".join, pairwise(among))]
    joined = {word for pair in pairwise(words) if "".join(pair) in among for word in pair}
    weights = [KIND_WEIGHT if word in KINDS else 1 for word in words]
    found = [word in joined or any(_same_word(word, other) for other in others) for word in words]
    return sum(weight for weight, hit in zip(weights, found, strict=True) if hit) / sum(weights)


def _same_word(one: str, other: str, alike: float = 0.82) -> bool:
    """Jaro-Winkler forgives an ending, and the edit ratio keeps it from forgiving too long a one."""
    if one == other:
        return bool(one)
    if JaroWinkler.similarity(one, other) < 0.9 or Indel.normalized_similarity(one, other) < alike:
        return False
    return [c for c in one if c.isdecimal()] == [c for c in other if c.isdecimal()]
