"""Keeps a user in their own town."""

import numpy as np

from recommender.history import km_between
from recommender.ranking.catalog import Catalog
from recommender.situation import Situation
from recommender.visits import Floats, Mask, Numbers

TELLING_VISITS = 20  # the latest ones, which tell where someone lives now


def out_of_town(
    catalog: Catalog, published: Mask, situation: Situation, km: Floats | None, town_km: float
) -> Mask | None:
    """By distance, and by city for venues with no coordinates. None where the user could be anywhere.

    The town is around the venue nearest to them, else their last recent visit, else most of their visits.
    """
    visited = situation.visits.venue[-TELLING_VISITS:]
    centre = _nearest(km, published & catalog.located)
    if centre is None:
        centre = _usual(catalog, visited, situation.recent_count, town_km)
    return _in_other_cities(catalog, visited) if centre is None else away_from(catalog, centre, town_km)


def away_from(catalog: Catalog, centre: int, town_km: float) -> Mask | None:
    """The venues that are not in the same town as this one."""
    if not catalog.located[centre]:
        return _in_other_cities(catalog, np.array([centre]))
    distances = km_between(catalog.points, catalog.points[centre])
    if catalog.located.all():
        return distances > town_km
    elsewhere = _in_other_cities(catalog, np.flatnonzero(distances <= town_km))
    return np.where(catalog.located, distances > town_km, elsewhere is not None and elsewhere)


def _nearest(km: Floats | None, among: Mask) -> int | None:
    return None if km is None or not among.any() else int(np.where(among, km, np.inf).argmin())


def _usual(catalog: Catalog, visited: Numbers, recent_count: int, town_km: float) -> int | None:
    if recent_count and catalog.located[visited[-1]]:
        return int(visited[-1])
    latest_first = visited[catalog.located[visited]][::-1]
    if not len(latest_first):
        return None
    points = catalog.points[latest_first]
    return int(latest_first[(km_between(points, points) <= town_km).sum(axis=1).argmax()])


def _in_other_cities(catalog: Catalog, venues: Numbers) -> Mask | None:
    own = np.zeros(len(catalog.cities) + 1, bool)  # the last stands for no city
    own[catalog.city_of[venues]] = True
    own[-1] = True
    return ~own[catalog.city_of] if own[:-1].any() else None
