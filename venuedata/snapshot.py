"""Everything that one day's run may see."""

from dataclasses import dataclass, field

import polars as pl

from venuedata.tables import CHECKINS, REVIEWS, SIGNALS, VENUES, frame

PLACED_VENUES = {**VENUES, "zone": pl.String}


@dataclass(frozen=True)
class Snapshot:
    """The facts and signals known at the end of a day, with merges applied.

    Venues are sorted by id and include every venue that an event names; `zone` is the venue's own time
    zone, else the configured one. Events are sorted by time and then id, the undated first.
    """

    venues: pl.DataFrame = field(default_factory=lambda: frame(PLACED_VENUES))
    reviews: pl.DataFrame = field(default_factory=lambda: frame(REVIEWS))
    checkins: pl.DataFrame = field(default_factory=lambda: frame(CHECKINS))
    signals: pl.DataFrame = field(default_factory=lambda: frame(SIGNALS))
    zone: str = "UTC"
