"""The rating model: biases, corrected by factors, neighbours and the sentiment of earlier reviews."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy import sparse

from recommender.evaluation.metrics import rmse
from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.ratings.biases import SHRINKAGE, USUAL_SHRINKAGE, user_biases, venue_levels
from recommender.ratings.parts import PARTS, Venues, learn_parts, read_parts, recency
from recommender.ratings.predictor import Predictor
from recommender.ratings.table import Ratings, venue_traits
from recommender.ratings.wording import term_matrix
from recommender.saving import Arrays
from recommender.tuning.eagles import bald_eagle_search
from recommender.visits import Floats, Numbers

SEARCH_BUDGET = 20
MIX_PENALTY = 500  # in reviews: with fewer than this, the corrections stay near zero

Fold = tuple[Ratings, Ratings]  # to learn from, and held out


class Stars(Predictor):
    """Shrinkage and the corrections' weights are chosen on held-out reviews of the history itself."""

    name = "stars"

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        if lesson.snapshot is None:
            ratings, venues = Ratings.of(history), Venues.of(history, None)
        else:
            reviews = lesson.snapshot.reviews
            ratings, venues = Ratings.of_reviews(reviews, history), Venues.of(history, term_matrix(reviews))
        shrinkage = USUAL_SHRINKAGE
        weights: Floats = np.zeros(len(PARTS))
        if folds := ratings.folds():
            search = bald_eagle_search(
                lambda tried: _error_of_biases(folds, tried, venues.traits), SHRINKAGE, SEARCH_BUDGET
            )
            shrinkage = search.best.values
            weights = _mix(folds, shrinkage, venues)
        return {**learn_parts(ratings, shrinkage, venues), "weights": weights}

    @cached_property
    def traits(self) -> sparse.csr_array:
        return venue_traits(self.history.venues)

    def estimate(self, known: Ratings, users: Numbers, venues: Numbers) -> Floats:
        base, parts = read_parts(self.arrays, self.traits, known, users, venues)
        return base + parts @ self.arrays["weights"]


def _error_of_biases(folds: list[Fold], shrinkage: Mapping[str, float], traits: sparse.csr_array) -> float:
    errors = []
    for known, held in folds:
        levels = venue_levels(known, known.stars, shrinkage, traits)
        biases = user_biases(known, known.stars, levels, shrinkage["user"])
        errors.append(rmse(levels[held.venues] + biases[held.users], held.stars))
    return float(np.mean(errors))


def _mix(folds: list[Fold], shrinkage: Mapping[str, float], venues: Venues) -> Floats:
    """Bounded ridge regression of what the biases miss on the corrections."""
    from scipy.optimize import lsq_linear

    blocks, misses = [], []
    for known, held in folds:
        arrays = learn_parts(known, shrinkage, venues)
        base, parts = read_parts(arrays, venues.traits, known, held.users, held.venues)
        parts[:, list(PARTS).index("drift")] *= recency(held.times, known)  # it says nothing of old reviews
        blocks.append(parts)
        misses.append(held.stars - base)
    parts, missed = np.vstack(blocks), np.concatenate(misses)
    penalties = np.diag(np.sqrt(MIX_PENALTY * np.mean(parts**2, axis=0)) + 1e-3)
    problem = np.vstack([parts, penalties]), np.concatenate([missed, np.zeros(len(PARTS))])
    return lsq_linear(*problem, bounds=tuple(np.transpose(list(PARTS.values()))), method="bvls").x
