"""How alike two users' or two venues' ratings are, and each one's nearest neighbours.

A measure compares some rows with all rows, which it takes as columns. Rows that share no rating score 0.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse

from recommender.models.links import CELLS_AT_ONCE, Links
from recommender.ratings.table import entries
from recommender.saving import Arrays
from recommender.visits import Floats

Measure = Callable[[sparse.csr_array, sparse.csr_array], Floats]

PEARSON_SHRINKAGE = 100  # Koren (2010)
OVERLAP_SHRINKAGE = 5


def nearest(rows: sparse.csr_array, columns: sparse.csr_array, measure: Measure, k: int) -> sparse.csr_array:
    """For each row, its `k` highest positive similarities."""
    width = columns.shape[1]
    step, blocks = max(CELLS_AT_ONCE // width, 1), [sparse.csr_array((0, width))]
    for start in range(0, rows.shape[0], step):
        alike = measure(rows[start : start + step], columns)
        np.put_along_axis(alike, np.argpartition(-alike, min(k, width - 1), axis=1)[:, k:], 0, axis=1)
        blocks.append(sparse.csr_array(alike.clip(0)))
    return sparse.vstack(blocks, "csr", np.float32)


def link_venues(matrix: sparse.csr_array, measure: Measure, k: int) -> Arrays:
    """Each venue's `k` nearest, from a matrix of users by venues."""
    if not matrix.nnz:
        return Links(*(np.zeros((matrix.shape[1], 0), kind) for kind in (np.int32, np.float32))).named(
            "similar"
        )
    by_venue = matrix.T.tocsr()
    links = Links.strongest(lambda rows: measure(by_venue[rows], matrix).clip(0), matrix.shape[1], k)
    return links.named("similar")


def linked_venues(arrays: Arrays) -> sparse.csr_array:
    links = Links.read(arrays, "similar")
    count, width = links.targets.shape
    starts = np.arange(count + 1, dtype=np.int32) * width
    return sparse.csr_array((links.weights.ravel(), links.targets.ravel(), starts), (count, count))


def overlap(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    """The squared cosine of who rated what, whatever they gave, shrunk for rows with few ratings."""
    sizes = np.diff(rows.indptr), np.bincount(columns.indices, minlength=columns.shape[1])
    left, right = (size.astype(np.float32) + OVERLAP_SHRINKAGE for size in sizes)
    return _shared(rows, columns) ** 2 / np.outer(left, right)


def cosine(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    lengths = np.outer(np.sqrt(rows.power(2).sum(axis=1)), np.sqrt(columns.power(2).sum(axis=0)))
    return _ratio((rows @ columns).toarray(), lengths)


def euclidean(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    """1 / (1 + distance), where a missing rating is a zero."""
    squares = (
        rows.power(2).sum(axis=1)[:, None] + columns.power(2).sum(axis=0) - 2 * (rows @ columns).toarray()
    )
    return (_shared(rows, columns) > 0) / (1 + np.sqrt(squares.clip(0)))


def manhattan(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    """1 / (1 + distance), on ratings rounded to eighths of a star, where a missing rating is a zero."""
    rows, columns = (entries(side, np.round(side.data * 8) / 8) for side in (rows, columns))
    distances = rows.sum(axis=1)[:, None] + columns.sum(axis=0)
    # |a - b| = a + b - 2 min(a, b), and the minimum is the sum of the steps that both reach.
    for low, high in pairwise(np.union1d([0], np.union1d(rows.data, columns.data))):
        both = entries(rows, rows.data >= high) @ entries(columns, columns.data >= high)
        distances -= 2 * (high - low) * both.toarray()
    return (_shared(rows, columns) > 0) / (1 + distances.clip(0))


def mean_squared_difference(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    """1 / (1 + the mean), over the ratings in common."""
    left, right = _squares_in_common(rows, columns)
    shared = _shared(rows, columns)
    return _ratio(shared, shared + left + right - 2 * (rows @ columns).toarray())


def pearson(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    """Of values that are already centred, over the ratings in common, shrunk where those are few."""
    left, right = _squares_in_common(rows, columns)
    degrees = (_shared(rows, columns) - 1).clip(0)
    return _ratio((rows @ columns).toarray() * degrees, np.sqrt(left * right) * (degrees + PEARSON_SHRINKAGE))


def _shared(rows: sparse.csr_array, columns: sparse.csr_array) -> Floats:
    return (entries(rows) @ entries(columns)).toarray()


def _squares_in_common(rows: sparse.csr_array, columns: sparse.csr_array) -> tuple[Floats, Floats]:
    return (rows.power(2) @ entries(columns)).toarray(), (entries(rows) @ columns.power(2)).toarray()


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.inf)
