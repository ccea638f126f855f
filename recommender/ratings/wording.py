"""What the words of a venue's reviews say of its next rating, beyond their stars."""

import numpy as np
import polars as pl
from scipy import sparse

from recommender.ratings.table import Ratings, shrunk_means
from recommender.visits import Floats

NEWEST_READ = 20  # of each venue's reviews; with more, its stars say enough
FEWEST_USES = 3
DAMPING, STEPS = 4.0, 12


def term_matrix(reviews: pl.DataFrame) -> sparse.csr_array:
    """Reviews by terms: TF-IDF over each review's distinct stems."""
    newest = pl.int_range(pl.len()).reverse().over("venue_id") < NEWEST_READ
    cells = reviews.select("venue_id", "terms").with_row_index().filter(newest).select("index", "terms")
    cells = cells.explode("terms").drop_nulls()
    _, column, uses = np.unique(cells["terms"].to_numpy(), return_inverse=True, return_counts=True)
    rarity = np.where(uses >= FEWEST_USES, np.log(len(reviews) / uses), 0).astype(np.float32)
    shape = len(reviews), len(uses) + 1
    return _unit_rows(sparse.csr_array((rarity[column], (cells["index"].to_numpy(), column)), shape))


def wording_levels(ratings: Ratings, terms: sparse.csr_array, offsets: Floats, shrinkage: float) -> Floats:
    """Ridge regression of each venue's mean offset on the terms of its reviews, which `ratings.rows` name."""
    from scipy.sparse.linalg import lsqr  # only training pays for the import

    venue_count = ratings.shape[1]
    owners = np.ones(len(ratings), np.float32), (ratings.venues, ratings.rows)
    described = _unit_rows(sparse.csr_array(owners, (venue_count, terms.shape[0])) @ terms)
    counts = np.bincount(ratings.venues, ~np.isnan(offsets), venue_count)
    weights = np.sqrt(counts * shrinkage / (counts + shrinkage))
    means = shrunk_means(ratings.venues, offsets, venue_count)
    effects = lsqr(sparse.diags_array(weights) @ described, weights * means, DAMPING, iter_lim=STEPS)[0]
    return described @ effects


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(1e-9)) @ matrix
