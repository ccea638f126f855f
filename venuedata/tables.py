"""The columns and types of the frames that pass between the engines and the store.

Every time is whole seconds since 1970. A null means "not known": nothing stands in for a missing value.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

Columns = dict[str, Any]

VENUES: Columns = {
    "venue_id": pl.String,
    "name": pl.String,
    "categories": pl.List(pl.String),
    "tags": pl.List(pl.String),
    "lat": pl.Float64,
    "lon": pl.Float64,
    "address": pl.String,
    "city": pl.String,
    "phone": pl.String,
    "price": pl.String,
    "hours": pl.String,  # OpenStreetMap opening_hours syntax
    "closed": pl.Boolean,  # for good
    "site_rating": pl.Float64,  # 1 to 5
    "site_rating_count": pl.Int64,
    "url": pl.String,
    "source": pl.String,
    "aliases": pl.List(pl.String),
}

# A time as its source wrote it: the reading of a clock, and that clock's offset where it was given.
WRITTEN_TIME: Columns = {
    "clock": pl.Int64,
    "utc_offset": pl.Int32,  # seconds east of UTC; null means local to the venue
    "precision": pl.String,  # a venuedata.times.Precision
}

# What readers and the crawler hand to the store. A review without an id is known by its content.
INCOMING_CHECKINS: Columns = {"user_id": pl.String, "venue_id": pl.String, **WRITTEN_TIME}
INCOMING_REVIEWS: Columns = {
    "review_id": pl.String,
    **INCOMING_CHECKINS,
    "rating": pl.Float64,  # 1 to 5
    "text": pl.String,
    "url": pl.String,
    "source": pl.String,
    "name_only": pl.Boolean,  # the user is known by a display name, which many people share
}

_STORED_EVENT: Columns = {
    "user_id": pl.String,
    "venue_id": pl.String,
    "time": pl.Int64,  # UTC; the start of the period where the precision is coarse
    "utc_offset": pl.Int32,
    "precision": pl.String,
    "source": pl.String,
    "flagged": pl.Boolean,  # discounted by a signal or by the operator
}
CHECKINS: Columns = {"checkin_id": pl.String, **_STORED_EVENT}
REVIEWS: Columns = {
    "review_id": pl.String,
    **_STORED_EVENT,
    "rating": pl.Float64,
    "text": pl.String,
    "text_hash": pl.Int64,  # equal for equal texts; null without text
    "url": pl.String,
    "name_only": pl.Boolean,
}

SIGNALS: Columns = {
    "signal_id": pl.String,
    "rule": pl.String,
    "time": pl.Int64,
    "venue_id": pl.String,
    "user_id": pl.String,
    "strength": pl.Float64,  # how far past its threshold the rule was: 1 is just past it
    "evidence": pl.String,  # JSON
}


def frame(columns: Columns, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
    """A frame with these columns; a key that a row lacks is null."""
    return pl.DataFrame(list(rows), schema=columns, strict=False)


def conform(data: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Exactly these columns, in order and in their types, with nulls for those that are missing."""
    missing = [pl.lit(None, dtype).alias(name) for name, dtype in columns.items() if name not in data.columns]
    return data.with_columns(missing).select(pl.col(name).cast(dtype) for name, dtype in columns.items())


@dataclass(frozen=True)
class Records:
    """A batch of facts on its way into the store. Frames may lack columns; extra ones are ignored."""

    venues: pl.DataFrame = field(default_factory=lambda: frame(VENUES))
    reviews: pl.DataFrame = field(default_factory=lambda: frame(INCOMING_REVIEWS))
    checkins: pl.DataFrame = field(default_factory=lambda: frame(INCOMING_CHECKINS))
