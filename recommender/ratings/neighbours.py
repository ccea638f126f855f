"""Predicts from what this user gave similar venues, or what similar users gave this venue."""

import numpy as np
from scipy import sparse

from recommender.ratings.table import entries
from recommender.visits import Floats, Numbers

PAIRS_AT_ONCE = 4096


def by_venues(
    values: sparse.csr_array, similar: sparse.csr_array, users: Numbers, venues: Numbers, shrinkage: float = 0
) -> Floats:
    """`values` is users by venues, and each row of `similar` holds a venue's neighbours.

    Shrinkage is the weight of one more neighbour, whose value is zero. With no weight at all the mean is NaN.
    """
    totals, weights = (products(left, users, similar, venues) for left in (values, entries(values)))
    return _mean(totals, weights + shrinkage)


def by_users(
    by_venue: sparse.csr_array, similar: sparse.csr_array, users: Numbers, venues: Numbers
) -> Floats:
    """`by_venue` is venues by everyone, and each row of `similar` holds a user's neighbours."""
    totals, weights = (products(similar, users, right, venues) for right in (by_venue, entries(by_venue)))
    return _mean(totals, weights)


def by_traits(
    values: sparse.csr_array, traits: sparse.csr_array, users: Numbers, venues: Numbers, shrinkage: float = 0
) -> Floats:
    """Venues are as similar as the cosine of their traits, which needs no matrix of venues by venues."""
    totals, weights = (products(left @ traits, users, traits, venues) for left in (values, entries(values)))
    return _mean(totals, weights + shrinkage)


def products(left: sparse.csr_array, users: Numbers, right: sparse.csr_array, venues: Numbers) -> Floats:
    """For each pair, its user's row on the left times its venue's row on the right."""
    if len(users) and (users == users[0]).all():  # one user's ranking
        return (right @ left[users[:1]].toarray()[0])[venues]
    blocks = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(users), PAIRS_AT_ONCE))
    return np.concatenate([[], *((left[users[at]] * right[venues[at]]).sum(axis=1) for at in blocks)])


def _mean(totals: Floats, weights: Floats) -> Floats:
    return totals / np.where(weights > 0, weights, np.nan)
