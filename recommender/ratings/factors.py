"""Matrix factorisation of the ratings that were given; a missing rating is not a zero."""

import numpy as np
from scipy import sparse

from recommender.ratings.table import entries
from recommender.visits import Floats, Numbers

SWEEPS = 6


def venue_factors(matrix: sparse.csr_array, size: int, penalty: float) -> Floats:
    """Alternating least squares over a matrix of users by venues."""
    by_venue = matrix.T.tocsr()
    venues: Floats = np.random.default_rng(0).normal(0, 0.1, (matrix.shape[1], size)).astype(np.float32)
    for _ in range(SWEEPS):
        venues = fold_in(by_venue, fold_in(matrix, venues, penalty), penalty)
    return venues


def fold_in(matrix: sparse.csr_array, fixed: Floats, penalty: float) -> Floats:
    """Each row's factors, by ridge regression on the factors of its columns."""
    if matrix.nnz < len(fixed):  # one user's few venues
        used = np.unique(matrix.indices)
        matrix, fixed = matrix[:, used], fixed[used]
    size = fixed.shape[1]
    squares = np.einsum("ij,ik->ijk", fixed, fixed).reshape(len(fixed), size * size)
    grams = (entries(matrix) @ squares).reshape(-1, size, size) + penalty * np.eye(size, dtype=np.float32)
    return np.linalg.solve(grams, (matrix @ fixed)[..., None])[..., 0]


def by_factors(
    matrix: sparse.csr_array, factors: Floats, penalty: float, users: Numbers, venues: Numbers
) -> Floats:
    return np.einsum("ij,ij->i", fold_in(matrix, factors, penalty)[users], factors[venues])
