"""A release's venues, indexed by id, category, city and place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from recommender.history import km_between, point_at
from recommender.ranking.hours import Timetable
from recommender.visits import Floats, Mask, Numbers
from venuedata.distance import EARTH_RADIUS_KM


@dataclass(frozen=True)
class Group:
    name: str  # its commonest spelling
    members: Numbers


class Catalog:
    """A venue's number is its row, as in the model's history."""

    def __init__(self, venues: pl.DataFrame) -> None:
        self.venues = venues
        self.ids: list[str] = venues["venue_id"].to_list()
        self.timetable = Timetable(venues)
        self._rows: dict[int, dict[str, Any]] = {}

    @classmethod
    def counted(cls, venues: pl.DataFrame, reviews: pl.DataFrame, checkins: pl.DataFrame) -> Self:
        """With each venue's counted and discounted events, and the rating to show for it."""
        counts, discounted = ~pl.col("flagged"), pl.col("flagged").sum()
        stars = pl.col("rating").filter(counts)
        for tally in (
            reviews.group_by("venue_id").agg(
                reviews=counts.sum(), reviews_discounted=discounted, stars=stars.mean(), starred=stars.count()
            ),
            checkins.group_by("venue_id").agg(checkins=counts.sum(), checkins_discounted=discounted),
        ):
            venues = venues.join(tally, on="venue_id", how="left", maintain_order="left")
        venues = venues.with_columns(pl.col(pl.UInt32).fill_null(0).cast(pl.Int64))
        # A site that shows only a few of its reviews says more with its aggregate.
        site_count = pl.col("site_rating_count").fill_null(0)
        few = site_count >= 2 * (pl.col("starred") + pl.col("reviews_discounted"))
        from_site = pl.col("site_rating").is_not_null() & few
        rated = venues.with_columns(
            rating=pl.when(from_site).then("site_rating").otherwise("stars").round(2),
            rating_count=pl.when(from_site).then(site_count).otherwise("starred"),
            rated_by_site=from_site,
        )
        return cls(rated.drop("stars", "starred"))

    def __len__(self) -> int:
        return len(self.ids)

    def row(self, venue: int) -> dict[str, Any]:
        if venue not in self._rows:
            self._rows[venue] = self.venues.row(int(venue), named=True)
        return self._rows[venue]

    def title(self, venue: int) -> str:
        return self.row(venue)["name"] or f"venue {self.ids[venue]}"

    def mask(self, venues: Numbers | Sequence[int]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[np.asarray(venues, np.intp)] = True
        return mask

    def in_categories(self, names: Iterable[str]) -> Mask:
        groups = (self.categories.get(folded(name)) for name in names)
        return self.mask(np.concatenate([np.empty(0, np.intp), *(g.members for g in groups if g)]))

    def km_from(self, lat: float, lon: float) -> Floats:
        """Over the surface; NaN where a venue's place is not known."""
        return self.km_from_point(point_at(lat, lon))

    def km_from_point(self, point: Floats) -> Floats:
        diameter = 2 * EARTH_RADIUS_KM
        return diameter * np.arcsin(np.minimum(km_between(self.points, point) / diameter, 1))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By id, and by each id that was merged into it."""
        merged = self.venues.select("aliases").with_row_index().explode("aliases").drop_nulls()
        aliases = dict(zip(merged["aliases"], merged["index"], strict=True))
        return aliases | {venue_id: number for number, venue_id in enumerate(self.ids)}

    @cached_property
    def points(self) -> Floats:
        return point_at(self.venues["lat"].to_numpy(), self.venues["lon"].to_numpy())

    @cached_property
    def located(self) -> Mask:
        return ~np.isnan(self.points[:, 0])

    @cached_property
    def categories(self) -> dict[str, Group]:
        """By folded name."""
        return _groups(self.venues["categories"].to_list())

    @cached_property
    def cities(self) -> dict[str, Group]:
        return _groups([city] if city else [] for city in self.venues["city"])

    @cached_property
    def city_of(self) -> Numbers:
        """Each venue's place in `cities`, or -1."""
        numbers = np.full(len(self), -1)
        for number, city in enumerate(self.cities.values()):
            numbers[city.members] = number
        return numbers


def folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _groups(names_by_venue: Iterable[Iterable[str]]) -> dict[str, Group]:
    spellings: dict[str, list[int]] = defaultdict(list)
    for venue, names in enumerate(names_by_venue):
        for name in names:
            spellings[name].append(venue)
    alike: dict[str, Counter[str]] = defaultdict(Counter)
    for name, venues in sorted(spellings.items()):
        alike[folded(name)][name] = len(venues)
    return {
        key: Group(names.most_common(1)[0][0], np.unique([v for name in names for v in spellings[name]]))
        for key, names in alike.items()
    }
