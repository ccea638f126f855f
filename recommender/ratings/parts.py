"""The biases' estimate of a rating, and each correction to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from recommender.history import History
from recommender.ratings.biases import residuals, user_biases, venue_levels
from recommender.ratings.factors import by_factors, venue_factors
from recommender.ratings.neighbours import by_traits, by_venues
from recommender.ratings.similar import link_venues, linked_venues, overlap
from recommender.ratings.table import HIGHEST, Ratings, known_mean, venue_traits
from recommender.ratings.wording import wording_levels
from recommender.saving import Arrays
from recommender.visits import Floats, Numbers
from venuedata.times import DAY

# Each correction, with the least and the most weight that it may get.
PARTS = {
    "user": (-1, 1),
    "venue": (-1, 1),
    "ceiling": (-1, 1),  # a generous user has less room to reward a good venue
    "top marks": (0, 3),  # how often the user gives five stars, which one rant hardly moves
    "user sentiment": (0, 3),
    "venue sentiment": (0, 3),
    "wording": (0, 2),
    "drift": (0, 1.5),
    "factors": (0, 1.5),
    "neighbours": (0, 1.5),
    "kinds": (0, 1.5),
}
FACTORS, FACTOR_PENALTY = 8, 14.0
NEIGHBOURS, NEIGHBOUR_SHRINKAGE, KIND_SHRINKAGE = 100, 0.3, 5.0
DRIFT_HALF_LIFE, DRIFT_SHRINKAGE = 730 * DAY, 5


@dataclass(frozen=True)
class Venues:
    """What is known of the venues apart from their reviews' stars and sentiment."""

    traits: sparse.csr_array
    terms: sparse.csr_array | None  # of each review
    site_stars: Floats
    site_weights: Floats  # how many ratings of the site's aggregate are not stored

    @classmethod
    def of(cls, history: History, terms: sparse.csr_array | None) -> Self:
        visits, venues = history.visits, history.venues
        stored = np.bincount(visits.venue, ~np.isnan(visits.rating), history.venue_count)
        counted = venues.select(
            pl.col("site_rating_count").fill_null(1) * pl.col("site_rating").is_not_null()
        )
        unseen = np.maximum(counted.to_series().to_numpy() - stored, 0)
        stars = venues["site_rating"].fill_null(0).to_numpy()
        return cls(venue_traits(venues), terms, np.append(stars, 0), np.append(unseen, 0))


def learn_parts(ratings: Ratings, shrinkage: Mapping[str, float], venues: Venues) -> Arrays:
    levels = venue_levels(ratings, ratings.stars, shrinkage, venues.traits)
    missed = residuals(ratings, levels, user_biases(ratings, ratings.stars, levels, shrinkage["user"]))
    wording: Floats = np.zeros(len(levels))
    if venues.terms is not None:
        offsets = missed + levels[ratings.venues] - levels[-1]
        wording = wording_levels(ratings, venues.terms, offsets, shrinkage["venue"])
    matrix = ratings.matrix(missed)
    return {
        "user_shrinkage": np.array([shrinkage["user"]], float),
        "levels": _with_site_ratings(levels, ratings, venues, shrinkage["venue"]),
        "top_marks": venue_levels(ratings, _top_marks(ratings), shrinkage),
        "sentiments": venue_levels(ratings, ratings.sentiments, shrinkage, venues.traits),
        "wording": wording,
        "drift": _drift(ratings, missed),
        "factors": venue_factors(matrix, FACTORS, FACTOR_PENALTY),
        **link_venues(matrix, overlap, NEIGHBOURS),
    }


def read_parts(
    arrays: Arrays, traits: sparse.csr_array, known: Ratings, users: Numbers, venues: Numbers
) -> tuple[Floats, Floats]:
    """The biases' estimate for each pair, and a column for each correction in the order of `PARTS`."""
    levels, sentiments, shrinkage = arrays["levels"], arrays["sentiments"], arrays["user_shrinkage"].item()
    biases = user_biases(known, known.stars, levels, shrinkage)
    matrix = known.matrix(residuals(known, levels, biases))
    generosity, quality = biases[users], levels[venues] - levels[-1]
    parts = {
        "user": generosity,
        "venue": quality,
        "ceiling": generosity * quality,
        "top marks": user_biases(known, _top_marks(known), arrays["top_marks"], shrinkage)[users],
        "user sentiment": user_biases(known, known.sentiments, sentiments, shrinkage)[users],
        "venue sentiment": sentiments[venues] - sentiments[-1],
        "wording": arrays["wording"][venues],
        "drift": arrays["drift"][venues],
        "factors": by_factors(matrix, arrays["factors"], FACTOR_PENALTY, users, venues),
        "neighbours": by_venues(matrix, linked_venues(arrays), users, venues, NEIGHBOUR_SHRINKAGE),
        "kinds": by_traits(matrix, traits, users, venues, KIND_SHRINKAGE),
    }
    return levels[venues] + generosity, np.nan_to_num(np.column_stack([parts[name] for name in PARTS]))


def recency(times: Floats, ratings: Ratings) -> Floats:
    """1 at the time of the newest rating, falling to 0 for the old and the undated."""
    ages = np.fmax.reduce(ratings.times, initial=np.nan) - times
    return np.nan_to_num(0.5 ** (ages.clip(0) / DRIFT_HALF_LIFE))


def _top_marks(ratings: Ratings) -> Floats:
    return np.floor((ratings.stars + 0.5) / HIGHEST)


def _drift(ratings: Ratings, missed: Floats) -> Floats:
    """How far each venue's recent reviews stand from its level."""
    weights = recency(ratings.times, ratings) * ~np.isnan(missed)
    totals = np.bincount(ratings.venues, weights * np.nan_to_num(missed), ratings.shape[1])
    return totals / (np.bincount(ratings.venues, weights, ratings.shape[1]) + DRIFT_SHRINKAGE)


def _with_site_ratings(levels: Floats, ratings: Ratings, venues: Venues, shrinkage: float) -> Floats:
    """NaN throughout where there is no opinion of any kind to learn from."""
    counts = np.bincount(ratings.venues, ~np.isnan(ratings.stars), len(levels))
    if not counts.any():
        levels = np.full(len(levels), known_mean(venues.site_stars[venues.site_weights > 0]))
    share = venues.site_weights / (venues.site_weights + counts + shrinkage)
    return levels + share * (venues.site_stars - levels)
