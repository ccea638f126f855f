"""The reviews that a rating is predicted from."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from recommender.history import History
from recommender.visits import NOBODY, Floats, Mask, Numbers, Visits

LOWEST, HIGHEST = 1.0, 5.0
FOLDS, FEWEST_TO_VALIDATE, ENOUGH_HELD_OUT = 5, 200, 50_000


@dataclass(frozen=True, eq=False)
class Ratings:
    """Parallel arrays, one entry a review; NaN means "not known".

    The shape has one more user and venue than are known, so that the number -1 finds an empty row.
    """

    shape: tuple[int, int]
    users: Numbers
    venues: Numbers
    stars: Floats
    sentiments: Floats
    times: Floats
    rows: Numbers  # each one's place among the visits or reviews that it was read from
    starless: bool  # nobody gives stars, so the reviews' sentiment stands for them

    @classmethod
    def of(cls, history: History) -> Self:
        visits, shape = history.visits, (len(history.user_ids) + 1, history.venue_count + 1)
        starless = bool(np.isnan(visits.rating).all())
        return cls._read(
            shape, starless, visits.user, visits.venue, visits.rating, visits.sentiment, visits.time
        )

    @classmethod
    def of_reviews(cls, reviews: pl.DataFrame, history: History) -> Self:
        """The unflagged ones, under the history's numbers, with `score` as their sentiment."""
        users, venues = (
            reviews[name].replace_strict(numbers, default=NOBODY, return_dtype=pl.Int64).to_numpy()
            for name, numbers in (("user_id", history.user_numbers), ("venue_id", history.venue_numbers))
        )
        like, counted = cls.of(history), ~reviews["flagged"].fill_null(False).to_numpy() & (venues != NOBODY)
        columns = (reviews[name].cast(pl.Float64).to_numpy() for name in ("rating", "score", "time"))
        read = cls._read(like.shape, like.starless, users, venues, *columns)
        return read[counted[read.rows]]

    def of_visitor(self, visits: Visits) -> Self:
        """A table of these visits alone, whose user is number 0."""
        columns = np.zeros(len(visits)), visits.venue, visits.rating, visits.sentiment, visits.time
        return self._read((2, self.shape[1]), self.starless, *columns)

    @classmethod
    def _read(cls, shape: tuple[int, int], starless: bool, *columns: NDArray[Any]) -> Self:
        users, venues, stars, sentiments, times = columns
        stars = stars_of(sentiments) if starless else stars
        every = cls(
            shape, users.astype(int), venues, stars, sentiments, times, np.arange(len(users)), starless
        )
        return every[~np.isnan(stars) | ~np.isnan(sentiments)]

    def judged(self, scores: Floats) -> Self:
        """With another sentiment, given for each of the reviews that these were read from."""
        return replace(self, sentiments=scores[self.rows])

    def __len__(self) -> int:
        return len(self.stars)

    def __getitem__(self, rows: Numbers | Mask) -> Self:
        columns: Any = {
            name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **columns)

    def folds(self) -> list[tuple[Self, Self]]:
        """Five random cuts of the ratings, each as (to learn from, held out); none when there are too few.

        They stop once enough are held out, since further folds would only cost time.
        """
        starred = np.flatnonzero(~np.isnan(self.stars))
        if len(starred) < FEWEST_TO_VALIDATE:
            return []
        cuts = np.array_split(np.random.default_rng(0).permutation(starred), FOLDS)
        needed = cuts[: math.ceil(ENOUGH_HELD_OUT / len(cuts[0]))]
        return [(self[np.delete(np.arange(len(self)), cut)], self[cut]) for cut in needed]

    @cached_property
    def mean(self) -> float:
        return known_mean(self.stars)

    @cached_property
    def by_user(self) -> sparse.csr_array:
        return self.matrix(self.stars)

    @cached_property
    def by_venue(self) -> sparse.csr_array:
        return self.by_user.T.tocsr()

    def matrix(self, values: Floats) -> sparse.csr_array:
        """Users by venues: the mean of each pair's known values. A mean of zero is still an entry."""
        known = (self.users != NOBODY) & ~np.isnan(values)
        cells, cell = np.unique(self.users[known] * self.shape[1] + self.venues[known], return_inverse=True)
        means = np.bincount(cell, values[known]) / np.bincount(cell)
        return sparse.csr_array((means, np.divmod(cells, self.shape[1])), self.shape, dtype=np.float32)


def stars_of(sentiments: Floats) -> Floats:
    """Sentiment from -1 to 1, on the scale of the stars."""
    return LOWEST + (sentiments + 1) / 2 * (HIGHEST - LOWEST)


def known_mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean(dtype=float)) if len(known) else math.nan


def shrunk_means(groups: Numbers, values: Floats, count: int, shrinkage: float = 0) -> Floats:
    """Each group's mean, as if it had `shrinkage` more values of zero. The strangers' mean is zero."""
    known = (groups != NOBODY) & ~np.isnan(values)
    sizes = np.bincount(groups[known], minlength=count) + shrinkage
    return np.bincount(groups[known], values[known], count) / np.where(sizes > 0, sizes, 1)


def entries(matrix: sparse.csr_array, values: Floats | float = 1.0) -> sparse.csr_array:
    """A matrix with the same cells, which hold these values."""
    data = np.broadcast_to(values, matrix.nnz).astype(np.float32)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def venue_traits(venues: pl.DataFrame) -> sparse.csr_array:
    """Unit rows over the categories, tags, prices, cities and chain names that two or more venues share."""
    labels = (f"{name}:" + pl.col(name) for name in ("name", "price", "city"))
    traits = (
        venues.select(
            trait=pl.concat_list(pl.col("categories").fill_null([]), pl.col("tags").fill_null([]), *labels)
        )
        .with_row_index()
        .explode("trait")
        .with_columns(pl.col("trait").str.to_lowercase())
        .drop_nulls()
        .unique(maintain_order=True)
        .filter(pl.len().over("trait") > 1)
        .select("index", pl.col("trait").rank("dense"), size=pl.len().over("index"))
    )
    row, column, size = (series.to_numpy() for series in traits)
    shape = venues.height + 1, int(column.max(initial=0)) + 1
    return sparse.csr_array((size**-0.5, (row, column)), shape, dtype=np.float32)
