"""Which venues may be listed. Each filter gives its reason and the venues that it leaves out."""

import numpy as np

from recommender.query import Query
from recommender.ranking.catalog import Catalog
from recommender.ranking.hours import Openings
from recommender.ranking.options import PublishOptions
from recommender.situation import Situation
from recommender.visits import Floats, Mask

LeftOut = dict[str, Mask]

CLOSED = "closed for good"


def unpublished(catalog: Catalog, options: PublishOptions) -> LeftOut:
    """What is in no list, whatever the query."""
    left_out = {
        "hidden by the operator": catalog.mask(
            [catalog.numbers[id_] for id_ in options.hidden if id_ in catalog.numbers]
        ),
        CLOSED: catalog.venues["closed"].fill_null(False).to_numpy(),
    }
    if options.categories:
        left_out["not in a published category"] = ~catalog.in_categories(options.categories)
    if options.area:
        lat, lon, radius = options.area
        left_out["not known to be in the published area"] = ~(catalog.km_from(lat, lon) <= radius)
    return left_out


def unwanted(
    catalog: Catalog, query: Query, situation: Situation, km: Floats | None, openings: Openings | None
) -> LeftOut:
    left_out = {}
    if query.category is not None:
        left_out["not in that category"] = ~catalog.in_categories([query.category])
    if query.within_km is not None and km is not None:
        left_out[f"not known to be within {query.within_km:g} km"] = ~(km <= query.within_km)
    if openings is not None:
        left_out["closed at that time"] = openings.shut
    if not query.revisits and len(situation.visits):
        left_out["already visited"] = catalog.mask(situation.visited)
    return left_out


def remaining(left_out: LeftOut) -> Mask:
    return ~np.logical_or.reduce(list(left_out.values()))


def reason_for(left_out: LeftOut, venue: int) -> str | None:
    return next((reason for reason, out in left_out.items() if out[venue]), None)


def tally(left_out: LeftOut) -> dict[str, int]:
    """How many venues each filter left out that the ones before it had kept."""
    counts, gone = {}, np.zeros((), bool)
    for reason, out in left_out.items():
        if count := int((out & ~gone).sum()):
            counts[reason] = count
        gone = gone | out
    return counts
