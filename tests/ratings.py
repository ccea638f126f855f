"""Small histories of ratings."""

import numpy as np
import polars as pl

from recommender.history import History
from venuedata.snapshot import PLACED_VENUES, Snapshot
from venuedata.tables import REVIEWS, frame


def history_of(rows, **venues):
    """From (user, venue, rating[, sentiment[, time]]) rows, and venues' fields by id."""
    names = ("user_id", "venue_id", "rating", "score", "time")
    reviews = frame({**REVIEWS, "score": pl.Float32}, (dict(zip(names, row, strict=False)) for row in rows))
    ids = sorted({*reviews["venue_id"], *venues})
    return History.of(
        Snapshot(frame(PLACED_VENUES, ({"venue_id": id, **venues.get(id, {})} for id in ids)), reviews)
    )


def tastes():
    """Rows from two camps with opposite tastes, on top of each user's and venue's own bias; shuffled."""
    random = np.random.default_rng(0)
    generosity, quality = random.normal(0, 0.4, 120), random.normal(0, 0.4, 40)
    pairs = [(user, venue) for user in range(120) for venue in random.permutation(40)[:24]]
    rows = []
    for user, venue in random.permutation(pairs):
        liking = 3 + generosity[user] + quality[venue] + 0.9 * (-1) ** (user + venue) + random.normal(0, 0.3)
        stars = float(np.clip(round(liking), 1, 5))
        rows.append((f"u{user}", f"v{venue}", stars, (stars - 3) / 2))
    return rows
