"""Picks the few pairs of listings that are worth comparing."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, product

from crawler.matching.listings import KINDS, PHONE_DIGITS, Listing

CELL_DEGREES = 0.01  # about a kilometre
LARGEST_BLOCK = 60  # a key that more listings share tells nothing, and would make the work quadratic


def candidate_pairs(listings: Sequence[Listing]) -> set[tuple[int, int]]:
    """Indices of listings from different sources that share a key, the smaller first."""
    blocks: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, one in enumerate(listings):
        for key in set(_keys(one)):
            blocks[key].append(index)
    return {
        (first, second)
        for block in blocks.values()
        if len(block) <= LARGEST_BLOCK
        for first, second in combinations(block, 2)
        if listings[first].source != listings[second].source
    }


def _keys(one: Listing) -> Iterator[Hashable]:
    name = "".join(sorted(one.name))
    starts = {word[:4] for word in one.name if word not in KINDS} | {"".join(one.name)[:4]}
    if name:
        yield from (("name", name), ("name", "".join(one.name)), ("name in city", name, one.city))
    if one.phone:
        yield "phone", one.phone[-PHONE_DIGITS[0] :]
    if one.address and one.address.number:
        yield from (("door", one.address.number, word[:4]) for word in one.address.street)
        yield from (("name at number", one.address.number, start) for start in starts)
    if one.position:
        yield from product(_cells(*one.position), starts)


def _cells(lat: float, lon: float) -> Iterator[tuple[float, ...]]:
    """A cell in each of three staggered grids. Points a third of a cell apart share one of them."""
    north, east = lat / CELL_DEGREES, lon * math.cos(math.radians(round(lat))) / CELL_DEGREES
    for shift in (0, 1 / 3, 2 / 3):
        yield shift, (north + shift) // 1, (east + shift) // 1
