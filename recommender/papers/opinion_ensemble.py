"""Boosted trees over an average, biased matrix factorisation, and opinions mined from reviews by aspect."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl

from recommender.blending.forest import Forest, forest_arrays
from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.papers.collaborative import Pairs, Svd, user_means, venue_means
from recommender.papers.rereading import analysed, rescored
from recommender.ratings.predictor import Predictor
from recommender.ratings.table import LOWEST, Ratings
from recommender.saving import Arrays
from recommender.text.analysis import ASPECT_COLUMNS
from recommender.visits import Floats, Numbers

MEMBERS = ("average", "factors", "opinion", "venue mean")
USER_SHARE = 0.4  # of the average; the venue's mean has the rest
FACTORISATION = Svd(size=14, penalty=15)
TREES = {"objective": "l2", "learning_rate": 0.05, "num_leaves": 8, "min_data_in_leaf": 50}
ROUNDS = 100


class OpinionEnsemble(Predictor):
    """The review to be predicted is not written yet, so the venue's mean opinion stands for its opinion."""

    name = "opinion-ensemble"

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        snapshot, _ = analysed(lesson)
        ratings = rescored(history, snapshot, summed_opinions(snapshot.reviews))
        arrays = learn_members(ratings)
        return arrays | learn_trees(*out_of_fold(ratings)) if ratings.folds() else arrays

    @cached_property
    def forest(self) -> Forest:
        return Forest(self.arrays)

    def estimate(self, known: Ratings, users: Numbers, venues: Numbers) -> Floats:
        members = read_members(self.arrays, self.ratings, Pairs(known, users, venues))
        return (
            by_trees(self.forest, members) if "mean" in self.arrays else members[:, MEMBERS.index("factors")]
        )


def summed_opinions(reviews: pl.DataFrame) -> Floats:
    """The six aspects count alike. Scaled to lie between -1 and 1, and NaN for a review with no text."""
    total = pl.sum_horizontal(ASPECT_COLUMNS) / len(ASPECT_COLUMNS)
    return reviews.select(pl.when(pl.col("score").is_not_null()).then(total)).to_series().to_numpy()


def opinion_stars(opinions: Floats, known: Ratings) -> Floats:
    """Cuts opinions into stars at the thresholds that make each grade as common as it is in `known`."""
    both = known[~np.isnan(known.sentiments + known.stars)]
    if not len(both):
        return np.full(len(opinions), np.nan)
    thresholds = np.quantile(both.sentiments, [np.mean(both.stars < edge) for edge in (1.5, 2.5, 3.5, 4.5)])
    return np.where(np.isnan(opinions), np.nan, LOWEST + np.searchsorted(thresholds, opinions, side="right"))


def learn_members(ratings: Ratings) -> Arrays:
    return {
        **FACTORISATION.learn(ratings),
        "means": venue_means(ratings, ratings.stars),
        "opinions": venue_means(ratings, opinion_stars(ratings.sentiments, ratings)),
    }


def read_members(arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats:
    """A column for each of `MEMBERS`."""
    means = arrays["means"][pairs.venues]
    average = USER_SHARE * user_means(everyone, pairs) + (1 - USER_SHARE) * means
    factors = FACTORISATION.estimate(arrays, everyone, pairs)
    opinions = arrays["opinions"][pairs.venues]
    columns = [average, factors, np.where(np.isnan(opinions), means, opinions), means]
    return np.column_stack(columns).astype(np.float32)


def held_members(known: Ratings, held: Ratings) -> Floats:
    return read_members(learn_members(known), known, Pairs(known, held.users, held.venues))


def out_of_fold(
    ratings: Ratings, members_of: Callable[[Ratings, Ratings], Floats] = held_members
) -> tuple[Floats, Floats]:
    """The members' estimates of ratings that they did not learn from, and those ratings."""
    folds = ratings.folds()
    return np.vstack([members_of(*fold) for fold in folds]), np.concatenate([held.stars for _, held in folds])


def learn_trees(members: Floats, stars: Floats) -> Arrays:
    import lightgbm

    repeatable = {"deterministic": True, "force_row_wise": True, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(TREES | repeatable, lightgbm.Dataset(members, stars), ROUNDS)
    return {**forest_arrays(booster.dump_model(), [0] * len(MEMBERS)), "mean": np.array([stars.mean()])}


def by_trees(forest: Forest, members: Floats) -> Floats:
    """A forest's trees are centred, so the mean is added back."""
    return forest.arrays["mean"] + forest.predict(forest.leaves(members.T))
