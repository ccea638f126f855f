"""Collaborative filtering of ratings that were first averaged with their reviews' sentiment."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from recommender.evaluation.metrics import rmse
from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.papers.collaborative import Filter, ItemBased, Knn, Nmf, Pairs, Svd, UserBased
from recommender.ratings.biases import USUAL_SHRINKAGE, venue_levels
from recommender.ratings.predictor import Predictor
from recommender.ratings.similar import cosine, euclidean, manhattan, mean_squared_difference, pearson
from recommender.ratings.table import HIGHEST, LOWEST, Ratings
from recommender.saving import Arrays
from recommender.text.analysis import side_of
from recommender.visits import NOBODY, Floats, Numbers

_DISTANCES = [(measure, k) for measure in (cosine, euclidean, manhattan) for k in (25, 75, 150)]
GRIDS: dict[str, list[Filter]] = {
    "SVD": [Svd(size, penalty) for size in (8, 20) for penalty in (15, 8, 30)],
    "user-based": [UserBased(measure, k) for measure, k in _DISTANCES],
    "item-based": [ItemBased(measure, k) for measure, k in _DISTANCES],
    "kNN": [Knn(measure, k) for measure in (mean_squared_difference, cosine, pearson) for k in (10, 40)],
    "NMF": [Nmf(size, penalty) for size in (5, 15) for penalty in (0.02, 0.06)],
}
GRID = [candidate for grid in GRIDS.values() for candidate in grid]
MOST_FOR_WHOLE_GRID = 20_000  # reviews; beyond it only SVD, the paper's winner, is searched


class ArabicSvd(Predictor):
    name = "arabic-svd"

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        ratings = adjusted(Ratings.of(history))
        best = grid_search(ratings, GRID if len(ratings) <= MOST_FOR_WHOLE_GRID else GRIDS["SVD"])
        for_strangers = venue_levels(ratings, ratings.stars, USUAL_SHRINKAGE)
        return {"choice": np.array([GRID.index(best)]), "for_strangers": for_strangers, **best.learn(ratings)}

    @cached_property
    def everyone(self) -> Ratings:
        return adjusted(self.ratings)

    def estimate(self, known: Ratings, users: Numbers, venues: Numbers) -> Floats:
        chosen = GRID[self.arrays["choice"].item()]
        found = chosen.estimate(self.arrays, self.everyone, Pairs(adjusted(known), users, venues))
        return np.where(users == NOBODY, self.arrays["for_strangers"][venues], found)


def adjusted(ratings: Ratings) -> Ratings:
    """(stars + sentiment) / 8 × 5, where sentiment is 1, 2 or 3. A rating without a text stays as it is."""
    mixed = (ratings.stars + side_of(ratings.sentiments) + 1) / 8 * 5
    return replace(ratings, stars=np.where(np.isnan(ratings.sentiments), ratings.stars, mixed))


def grid_search(ratings: Ratings, grid: list[Filter]) -> Filter:
    """The filter with the least error on a held-out fifth; the first where ratings are too few."""
    if not (folds := ratings.folds()):
        return grid[0]
    known, held = folds[0]
    return min(grid, key=lambda each: rmse(each.fit_predict(known, held).clip(LOWEST, HIGHEST), held.stars))
