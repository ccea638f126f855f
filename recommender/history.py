"""What the scorers learn from: the venues, and everyone's visits, with ids turned into integers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from recommender.saving import read_arrays, write_arrays
from recommender.visits import NOBODY, Floats, Numbers, Visits, read_visits
from venuedata.distance import EARTH_RADIUS_KM
from venuedata.snapshot import Snapshot
from venuedata.times import DAY

NO_KIND = 0


@dataclass(frozen=True, eq=False)
class History:
    """A venue's number is its row in `venues`, and a user's number is their place in `user_ids`."""

    venues: pl.DataFrame  # the snapshot's, and `unstored_site_rating(_count)` for the ratings that it lacks
    user_ids: pl.Series  # null where a user has been erased
    visits: Visits
    signals: pl.DataFrame  # rule, time, venue (its number), strength

    @classmethod
    def of(cls, snapshot: Snapshot, user_ids: pl.Series | None = None) -> Self:
        """Flagged events are left out. A `score` column on the reviews is read as their sentiment."""
        user_ids = users_of(snapshot) if user_ids is None else user_ids
        numbered = snapshot.venues.select("venue_id").with_row_index("venue")
        signals = snapshot.signals.join(numbered, on="venue_id", maintain_order="left")
        unstored = aggregates_without(snapshot.venues, snapshot.reviews)
        return cls(
            snapshot.venues.with_columns(unstored.select(pl.all().name.prefix("unstored_"))),
            user_ids,
            read_visits(snapshot, user_ids),
            signals.select("rule", "time", "venue", "strength"),
        )

    def without_user(self, user_id: str) -> Self:
        """Everyone else keeps their number."""
        user = self.user_numbers[user_id]
        others = self.visits[self.visits.user != user]
        return replace(self, visits=others, user_ids=self.user_ids.clone().scatter(user, None))

    @property
    def venue_count(self) -> int:
        return self.venues.height

    @cached_property
    def venue_ids(self) -> list[str]:
        return self.venues["venue_id"].to_list()

    @cached_property
    def venue_numbers(self) -> dict[str, int]:
        return {venue_id: number for number, venue_id in enumerate(self.venue_ids)}

    @cached_property
    def user_numbers(self) -> dict[str, int]:
        return {user_id: user for user, user_id in enumerate(self.user_ids.to_list()) if user_id is not None}

    @cached_property
    def starts(self) -> Numbers:
        """User `n`'s visits are the rows from `starts[n]` up to `starts[n + 1]`."""
        return np.searchsorted(self.visits.user, np.arange(len(self.user_ids) + 1))

    def visits_of(self, user: int | None) -> Visits:
        return self.visits[slice(0) if user is None else slice(self.starts[user], self.starts[user + 1])]

    @cached_property
    def newest(self) -> float:
        """The time that recency is measured back from; NaN where nothing is dated."""
        return float(np.fmax.reduce(self.visits.time, initial=np.nan))

    def ages(self, times: Floats) -> Floats:
        """In days before the newest event."""
        return (self.newest - times) / DAY

    @cached_property
    def likes(self) -> sparse.csr_array:
        """Users by venues: how many liked visits."""
        liked = self.visits[self.visits.liked & (self.visits.user != NOBODY)]
        entries = np.ones(len(liked), np.float32), (liked.user, liked.venue)
        return sparse.csr_array(entries, shape=(len(self.user_ids), self.venue_count))

    @cached_property
    def kinds(self) -> Numbers:
        """A number for each venue's last category, which in a path from broad to narrow is the narrowest."""
        names = self.venues["categories"].list.last().str.to_lowercase()
        return names.rank("dense").fill_null(NO_KIND).to_numpy().astype(np.int32)

    def numbers_in(self, other: "History") -> Numbers:
        """Each venue's number in another history, or -1."""
        return np.array([other.venue_numbers.get(venue_id, -1) for venue_id in self.venue_ids], np.int64)

    def live_signal(self, rule: str, days: float) -> Floats:
        """Each venue's latest strength, if the rule fired within `days` of the newest event; else 0."""
        strengths = np.zeros(self.venue_count, np.float32)
        if not np.isnan(self.newest):
            recent = pl.col("time") >= self.newest - days * DAY
            live = self.signals.filter(recent, rule=rule).sort("time", maintain_order=True)
            latest = live.unique("venue", keep="last")
            strengths[latest["venue"].to_numpy()] = latest["strength"].fill_null(1).to_numpy()
        return strengths

    @cached_property
    def points(self) -> Floats:
        """Each venue's place as a unit vector from the Earth's centre; NaN where it is not known."""
        return np.asfortranarray(point_at(self.venues["lat"].to_numpy(), self.venues["lon"].to_numpy()))

    @cached_property
    def zones(self) -> Sequence[str]:
        return self.venues["zone"].fill_null("UTC").to_list()

    @cached_property
    def spans_zones(self) -> bool:
        return len(set(self.zones)) > 1

    @cached_property
    def main_zone(self) -> str:
        return min(pl.Series(self.zones, dtype=pl.String).mode(), default="UTC")

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.venues.write_parquet(folder / "venues.parquet")
        self.signals.write_parquet(folder / "signals.parquet")
        self.user_ids.to_frame().write_parquet(folder / "users.parquet")
        write_arrays(folder / "visits", vars(self.visits))

    @classmethod
    def load(cls, folder: Path) -> Self:
        venues, users, signals = (
            pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("venues", "users", "signals")
        )
        return cls(venues, users["user_id"], Visits(**read_arrays(folder / "visits")), signals)


def users_of(snapshot: Snapshot) -> pl.Series:
    return pl.concat([snapshot.checkins["user_id"], snapshot.reviews["user_id"]]).drop_nulls().unique().sort()


def aggregates_without(venues: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Each venue's `site_rating` and `site_rating_count` as they would be without these reviews."""
    given = (
        reviews.drop_nulls("rating").group_by("venue_id").agg(given=pl.len(), stars=pl.col("rating").sum())
    )
    rating, count = pl.col("site_rating"), pl.col("site_rating_count")
    left = (count - pl.col("given").fill_null(0)).clip(0)
    mean = ((rating * count - pl.col("stars")) / left).clip(1, 5)
    return venues.join(given, on="venue_id", how="left", maintain_order="left").select(
        site_rating=pl.when(left > 0).then(mean).fill_null(rating), site_rating_count=left
    )


def point_at(lat: Floats | float, lon: Floats | float) -> Floats:
    north, east = np.radians(lat), np.radians(lon)
    unit = np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)
    return np.where(np.isnan(east)[..., None], np.nan, unit)


def km_between(points: Floats, others: Floats) -> Floats:
    """From each point to each other, along the chord: one matrix product, within 0.1% up to 900 km."""
    return EARTH_RADIUS_KM * np.sqrt(
        np.maximum(2 - 2 * (points @ (others if others.ndim == 1 else others.mT)), 0)
    )
