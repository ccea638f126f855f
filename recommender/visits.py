"""Reviews and check-ins as one table of visits, held as arrays."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from venuedata.snapshot import Snapshot
from venuedata.times import DAY, HOUR, Precision, offsets_at

Floats = NDArray[np.floating[Any]]
Numbers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

NOBODY = -1
LOWEST_LIKING_STARS = 2.5
LOWEST_LIKING_SENTIMENT = -0.7  # a milder text is as often a warning about the queue as a bad review
OUTING_SECONDS = 4 * HOUR


@dataclass(frozen=True)
class Visits:
    """Parallel arrays, ordered by user and then oldest first. NaN means "not known"."""

    user: Numbers  # NOBODY for an event without a user
    venue: Numbers
    time: Floats
    hour: Floats  # of the local week, from Monday 00:00; only a check-in tells when someone was there
    rating: Floats
    sentiment: Floats
    liked: Mask  # false for a bad review, and for the check-ins that led up to it

    def __len__(self) -> int:
        return len(self.venue)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self, later: "Visits") -> Self:
        return type(self)(*map(np.concatenate, zip(vars(self).values(), vars(later).values(), strict=True)))

    def follows(self) -> Mask:
        """Whether each visit has the same user as the row before it."""
        return (np.diff(self.user, prepend=NOBODY) == 0) & (self.user != NOBODY)

    def continues_outing(self) -> Mask:
        """Whether each visit came so soon after a check-in that the user set out from there."""
        soon = np.diff(np.where(np.isnan(self.hour), np.nan, self.time), prepend=np.nan) <= OUTING_SECONDS
        return soon & self.follows()


def hour_of_week(clock: Any) -> Any:
    """From a local clock's seconds since 1970, which began on a Thursday."""
    return (clock + 3 * DAY) % (7 * DAY) / HOUR


def hour_closeness(hour: Any, other: Any) -> Any:
    """A bell curve around the clock: 1 at the same time of day, 0.6 at an hour and a half, 0.1 at three."""
    return np.exp(7 * (np.cos((hour - other) * np.float32(np.pi / 12)) - 1))


def is_weekend(hour: Any) -> Any:
    return hour >= 5 * 24


def read_visits(snapshot: Snapshot, user_ids: pl.Series) -> Visits:
    """The unflagged events. Users and venues are numbered by their place in `user_ids` and the snapshot."""
    shared = ("user_id", "venue_id", "time", "precision")
    sentiment = pl.col("score") if "score" in snapshot.reviews.columns else pl.lit(None)
    checkins = snapshot.checkins.filter(~pl.col("flagged").fill_null(False)).select(*shared, review=False)
    reviews = snapshot.reviews.filter(~pl.col("flagged").fill_null(False)).select(
        *shared, pl.col("rating").cast(pl.Float32), sentiment=sentiment.cast(pl.Float32), review=True
    )
    venues = snapshot.venues.select("venue_id", "zone").with_row_index("venue")
    events = (
        pl.concat([checkins, reviews], how="diagonal")
        .join(venues, on="venue_id", maintain_order="left")
        .join(user_ids.to_frame().with_row_index("user"), on="user_id", how="left", maintain_order="left")
        .with_columns(pl.col("user").cast(pl.Int32).fill_null(NOBODY), pl.col("venue").cast(pl.Int32))
        .sort("user", "time", maintain_order=True)
    )
    clock = pl.col("time") + offsets_at(events["time"], events["zone"].fill_null(snapshot.zone))
    timed = ~pl.col("review") & (pl.col("precision") == Precision.SECOND.value)
    events = events.with_columns(
        pl.col("time").cast(pl.Float64),
        hour=pl.when(timed).then(hour_of_week(clock)).cast(pl.Float32),
        liked=_liked(),
    )
    return Visits(*(events[column.name].to_numpy() for column in fields(Visits)))


def _liked() -> pl.Expr:
    verdict = pl.coalesce(
        pl.col("rating") >= LOWEST_LIKING_STARS, pl.col("sentiment") >= LOWEST_LIKING_SENTIMENT
    )
    next_verdict = verdict.backward_fill().over("user", "venue")
    return pl.when(pl.col("user") == NOBODY).then(verdict).otherwise(next_verdict).fill_null(True)
