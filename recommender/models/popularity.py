"""How many people like a venue, how lately, and how much."""

import numpy as np
import polars as pl

from recommender.history import History
from recommender.models.scorer import Lesson, Scorer
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import NOBODY, Floats, Numbers, Visits

# A venue's rating starts as this many reviews at the mean of all venues.
PRIOR_REVIEWS = 8
USUAL_STARS = 3.7
# A text without stars counts as up to this much of a rating; one that holds no opinion, as none.
TEXT_WEIGHT = 0.3
# One star is worth as much as e to this power times the visitors.
STAR_WORTH = 1.5
OPINION_HALF_LIFE_DAYS = 730
# A visit's weight is the mean of these decays: what is in fashion, and what has lasted.
VISIT_HALF_LIVES_DAYS = (30, 180, 1500)
# Rule: the days for which its signal is live, and its worth at the threshold in units of log visitors.
SIGNALS = {"trending": (7, 0.3), "fall": (30, -0.3), "illness": (30, -0.7), "quiet": (30, -0.3)}


class Popularity(Scorer):
    """Log visitors, plus the shrunk rating's distance from the mean, plus live signals."""

    name = "popularity"
    detail_names = ("visitors", "visits", "lately", "loyalty", "stars", "sentiment", "signals")

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        visits, count = history.visits, history.venue_count
        liked = visits[visits.liked]
        share = _share_of_visitor(liked, count)
        weights = [_decay(history, liked.time, days) for days in VISIT_HALF_LIVES_DAYS]
        visitors = np.bincount(liked.venue, share * np.mean(weights, axis=0), count)
        # A site's count of ratings covers all time, so each weighs what a visit does on average.
        visitors = visitors + _unstored_fans(history) * (np.mean(weights) if len(liked) else 1)
        stars, usual = _shrunk_stars(history)
        signals = sum(
            worth * np.log2(1 + history.live_signal(rule, days)) for rule, (days, worth) in SIGNALS.items()
        )
        total = np.bincount(liked.venue, minlength=count)
        unwritten = liked[np.isnan(liked.rating) & np.isnan(liked.sentiment)]
        activity = np.where(liked.user == NOBODY, 7, np.bincount(liked.user + 1, share)[liked.user + 1])
        read = visits[~np.isnan(visits.sentiment)]
        columns = {
            "visitors": np.log(visitors + 0.5),
            "visits": np.log1p(total),
            "checkins": np.log(
                np.bincount(unwritten.venue, _share_of_visitor(unwritten, count), count) + 0.5
            ),
            "occasional": np.log(np.bincount(liked.venue, share * 10 / (activity + 3), count) + 0.5),
            "lately": np.bincount(liked.venue, weights[0], count),
            "loyalty": (total + 1) / (np.bincount(liked.venue, share, count) + 1),
            "stars": stars,
            "sentiment": np.bincount(read.venue, read.sentiment, count)
            / (np.bincount(read.venue, minlength=count) + PRIOR_REVIEWS),
            "signals": signals,
            "quality": STAR_WORTH * (stars - usual),
        }
        columns["score"] = columns["visitors"] + columns["quality"] + signals
        return {name: np.asarray(column, np.float32) for name, column in columns.items()}

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        return self.arrays["score"][candidates]

    def leanings(self) -> list[Floats]:
        counts = [self.arrays[name] for name in ("visitors", "checkins", "occasional")]
        return [*counts, np.log(self.arrays["loyalty"]), np.log(self.arrays["lately"] + 0.1)]

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        return [self.arrays[name][venues] for name in self.detail_names]


def _decay(history: History, times: Floats, half_life_days: float) -> Floats:
    """An undated event counts as being as old as the oldest dated one."""
    ages = history.ages(times)
    return 0.5 ** (np.nan_to_num(ages, nan=np.fmax.reduce(ages, initial=0)) / half_life_days)


def _share_of_visitor(visits: Visits, venue_count: int) -> Floats:
    """One person's n visits to a venue count as one, so a regular is not a crowd."""
    pairs = visits.user.astype(np.int64) * venue_count + visits.venue
    _, pair, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
    return np.where(visits.user == NOBODY, 1, 1 / repeats[pair])


def _unstored_fans(history: History) -> Floats:
    """Of those whose ratings only the site has: none liked a venue at 1.5 stars, and all one at 4."""
    share = ((pl.col("unstored_site_rating") - 1.5) / 2.5).clip(0, 1).fill_null(1)
    return (
        history.venues.select(share * pl.col("unstored_site_rating_count").fill_null(0))
        .to_series()
        .to_numpy()
    )


def _shrunk_stars(history: History) -> tuple[Floats, float]:
    """Each venue's rating, and the mean that it is shrunk towards.

    A site's aggregate stands only for the ratings that are not stored, so discounted reviews do not come
    back through it.
    """
    visits, count = history.visits, history.venue_count
    rated = ~np.isnan(visits.rating)
    stars = np.where(rated, visits.rating, 3 + 2 * visits.sentiment)
    weight = np.where(rated, 1, TEXT_WEIGHT * np.abs(visits.sentiment))
    weight = weight * _decay(history, visits.time, OPINION_HALF_LIFE_DAYS)
    weight = np.where(np.isnan(stars), 0, weight)
    site, counted = (history.venues[f"unstored_{name}"] for name in ("site_rating", "site_rating_count"))
    site_weight = np.where(site.is_null(), 0, counted.fill_null(PRIOR_REVIEWS // 2))
    weights = np.bincount(visits.venue, weight, count) + site_weight
    sums = (
        np.bincount(visits.venue, weight * np.nan_to_num(stars), count)
        + site_weight * site.fill_null(0).to_numpy()
    )
    means = sums[weights > 0] / weights[weights > 0]
    usual = (means.sum() + PRIOR_REVIEWS * USUAL_STARS) / (len(means) + PRIOR_REVIEWS)
    return (sums + PRIOR_REVIEWS * usual) / (weights + PRIOR_REVIEWS), usual
