"""What each venue earns from an average user, shrunk where the evidence is thin."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from recommender.ratings.table import Ratings, shrunk_means
from recommender.tuning.space import Dimension
from recommender.visits import Floats

SWEEPS = 4
# Ridge penalties: how many average reviews each user, venue and trait is taken to start with.
SHRINKAGE = tuple(Dimension(name, 1, 60, 6, log=True) for name in ("user", "venue", "trait"))
USUAL_SHRINKAGE = {axis.name: axis.default for axis in SHRINKAGE}


def venue_levels(
    ratings: Ratings, values: Floats, shrinkage: Mapping[str, float], traits: sparse.csr_array | None = None
) -> Floats:
    """Ridge regression of the known values on users and venues; the last level, a stranger's, is the mean.

    A venue is shrunk towards what its traits predict, so a new branch of a chain starts from the chain.
    With no known value, every level is NaN.
    """
    from scipy.sparse.linalg import cg  # only training pays for the import

    known = ~np.isnan(values)
    users, venues, values = ratings.users[known], ratings.venues[known], values[known].astype(float)
    user_count, venue_count = ratings.shape
    if not len(values):
        return np.full(venue_count, np.nan)
    traits = sparse.csr_array((venue_count, 1)) if traits is None else traits
    counts = np.bincount(venues, minlength=venue_count)
    trust = shrinkage["venue"] / (counts + shrinkage["venue"])  # in the traits, against the venue's reviews
    gram = traits.T @ sparse.diags_array(counts * trust) @ traits
    gram = gram + shrinkage["trait"] * sparse.eye_array(traits.shape[1])
    levels, effects, mean = np.full(venue_count, values.mean()), np.zeros(traits.shape[1]), values.mean()
    for _ in range(SWEEPS):
        generosity = shrunk_means(users, values - levels[venues], user_count, shrinkage["user"])
        rest = values - generosity[users]
        mean += (rest - levels[venues]).mean()
        totals = np.bincount(venues, rest - mean, venue_count)
        effects, _ = cg(gram, traits.T @ (totals * trust), effects, rtol=1e-3)
        levels = mean + trust * (traits @ effects + totals / shrinkage["venue"])
    return levels


def user_biases(ratings: Ratings, values: Floats, levels: Floats, shrinkage: float) -> Floats:
    return shrunk_means(ratings.users, values - levels[ratings.venues], ratings.shape[0], shrinkage)


def residuals(ratings: Ratings, levels: Floats, biases: Floats) -> Floats:
    return ratings.stars - levels[ratings.venues] - biases[ratings.users]
