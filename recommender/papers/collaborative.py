"""The textbook collaborative filters that the papers start from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recommender.ratings import similar
from recommender.ratings.biases import USUAL_SHRINKAGE, residuals, user_biases, venue_levels
from recommender.ratings.factors import by_factors, venue_factors
from recommender.ratings.neighbours import by_users, by_venues
from recommender.ratings.table import Ratings, entries, known_mean, shrunk_means
from recommender.saving import Arrays
from recommender.visits import Floats, Numbers

MULTIPLICATIVE_STEPS = 30


@dataclass(frozen=True)
class Pairs:
    """What is asked: these users' own reviews, and the user and venue of each pair."""

    known: Ratings
    users: Numbers
    venues: Numbers


class Filter(ABC):
    """Holds only settings. What it learns is in the arrays, which say nothing about single users."""

    def learn(self, everyone: Ratings) -> Arrays:
        return {}

    @abstractmethod
    def estimate(self, arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats: ...

    def fit_predict(self, everyone: Ratings, held: Ratings) -> Floats:
        return self.estimate(self.learn(everyone), everyone, Pairs(everyone, held.users, held.venues))


@dataclass(frozen=True)
class UserBased(Filter):
    """The user's mean, plus how far the nearest users' ratings of the venue lie from their own means."""

    measure: similar.Measure
    k: int

    def estimate(self, arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats:
        asked, rows = np.unique(pairs.users, return_inverse=True)
        alike = similar.nearest(pairs.known.by_user[asked], everyone.by_venue, self.measure, self.k)
        means = shrunk_means(everyone.users, everyone.stars, everyone.shape[0])
        offsets = entries(everyone.by_venue, everyone.by_venue.data - means[everyone.by_venue.indices])
        return user_means(everyone, pairs) + np.nan_to_num(by_users(offsets, alike, rows, pairs.venues))


@dataclass(frozen=True)
class ItemBased(Filter):
    """The user's ratings of the nearest venues; the user's mean where there are none."""

    measure: similar.Measure
    k: int

    def learn(self, everyone: Ratings) -> Arrays:
        return similar.link_venues(everyone.by_user, self.measure, self.k)

    def estimate(self, arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats:
        found = by_venues(pairs.known.by_user, similar.linked_venues(arrays), pairs.users, pairs.venues)
        return np.where(np.isnan(found), user_means(everyone, pairs), found)


@dataclass(frozen=True)
class Knn(Filter):
    """Biases, plus what they miss at the nearest venues (Koren, 2010)."""

    measure: similar.Measure
    k: int

    def learn(self, everyone: Ratings) -> Arrays:
        levels = venue_levels(everyone, everyone.stars, USUAL_SHRINKAGE)
        compared = _centred(everyone, levels)[1] if self.measure is similar.pearson else everyone.by_user
        return {"levels": levels, **similar.link_venues(compared, self.measure, self.k)}

    def estimate(self, arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats:
        biases, missed = _centred(pairs.known, arrays["levels"])
        near = by_venues(missed, similar.linked_venues(arrays), pairs.users, pairs.venues)
        return arrays["levels"][pairs.venues] + biases[pairs.users] + np.nan_to_num(near)


@dataclass(frozen=True)
class Svd(Filter):
    """Biased matrix factorisation."""

    size: int
    penalty: float

    def learn(self, everyone: Ratings) -> Arrays:
        levels = venue_levels(everyone, everyone.stars, USUAL_SHRINKAGE)
        return {
            "levels": levels,
            "factors": venue_factors(_centred(everyone, levels)[1], self.size, self.penalty),
        }

    def estimate(self, arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats:
        biases, missed = _centred(pairs.known, arrays["levels"])
        taste = by_factors(missed, arrays["factors"], self.penalty, pairs.users, pairs.venues)
        return arrays["levels"][pairs.venues] + biases[pairs.users] + taste


@dataclass(frozen=True)
class Nmf(Filter):
    """Non-negative factors with no biases, by regularised multiplicative updates."""

    size: int
    penalty: float

    def learn(self, everyone: Ratings) -> Arrays:
        random = np.random.default_rng(0)
        users: Floats = random.uniform(0.5, 1, (everyone.shape[0], self.size))
        venues: Floats = random.uniform(0.5, 1, (everyone.shape[1], self.size))
        for _ in range(MULTIPLICATIVE_STEPS):
            users = self._step(everyone.by_user, users, venues)
            venues = self._step(everyone.by_venue, venues, users)
        return {"factors": venues}

    def estimate(self, arrays: Arrays, everyone: Ratings, pairs: Pairs) -> Floats:
        users: Floats = np.ones((pairs.known.shape[0], self.size))
        for _ in range(MULTIPLICATIVE_STEPS):
            users = self._step(pairs.known.by_user, users, arrays["factors"])
        found = np.einsum("ij,ij->i", users[pairs.users], arrays["factors"][pairs.venues])
        return np.where(found > 0, found, everyone.mean)

    def _step(self, matrix: sparse.csr_array, rows: Floats, fixed: Floats) -> Floats:
        counts = np.diff(matrix.indptr)
        fitted = entries(matrix, np.einsum("ij,ij->i", rows.repeat(counts, axis=0), fixed[matrix.indices]))
        return rows * (matrix @ fixed) / (fitted @ fixed + self.penalty * counts[:, None] * rows + 1e-9)


def user_means(everyone: Ratings, pairs: Pairs) -> Floats:
    """A stranger's is the mean of all ratings."""
    known = pairs.known
    return everyone.mean + shrunk_means(known.users, known.stars - everyone.mean, known.shape[0])[pairs.users]


def venue_means(ratings: Ratings, values: Floats) -> Floats:
    """A venue with no value has the mean of them all."""
    usual = known_mean(values)
    return usual + shrunk_means(ratings.venues, values - usual, ratings.shape[1])


def _centred(ratings: Ratings, levels: Floats) -> tuple[Floats, sparse.csr_array]:
    """Each user's bias, and the matrix of what the biases miss."""
    biases = user_biases(ratings, ratings.stars, levels, USUAL_SHRINKAGE["user"])
    return biases, ratings.matrix(residuals(ratings, levels, biases))
