"""Notices imported rows that have the ids of stored ones and are other things altogether."""

import polars as pl
import sqlalchemy as sa

from crawler.files.sheets import FAULT
from crawler.matching.comparing import Name, Place, compare_names, compare_places, same_city, same_phone
from crawler.matching.listings import listing
from venuedata.errors import UserError
from venuedata.tables import VENUES, conform
from venuerank.store import frames, schema

# Of the venues that a file shares with the store, this many may have changed beyond recognition.
RENAMED_OR_MOVED_SHARE = 0.5
RENAMED_AND_MOVED_SHARE = 0.05

_ADVICE = "Import it with --source NAME to keep both, or with --overwrite to replace what is stored."
_COMPARED = {name: VENUES[name] for name in ("venue_id", "name", "lat", "lon", "address", "city", "phone")}


class Collisions:
    """Checks one sheet. Venues are judged together at its end, since a few do change name or address."""

    def __init__(self, connection: sa.Connection, sheet: str) -> None:
        self._connection = connection
        self._sheet = sheet
        self._compared = 0
        self._changed = {1: 0, 2: 0}  # venues, by how many of name and place changed
        self._example = ""

    def note_venues(self, venues: pl.DataFrame) -> None:
        table = schema.venues
        shared = frames.among(self._connection, table.c.venue_id, venues["venue_id"])
        stored = frames.read(
            self._connection, sa.select(*(table.c[name] for name in _COMPARED)).where(shared, table.c.listed)
        )
        held = {venue["venue_id"]: venue for venue in stored.iter_rows(named=True)}
        for venue in conform(venues, _COMPARED).join(stored, on="venue_id", how="semi").iter_rows(named=True):
            before = held[venue["venue_id"]]
            self._compared += any(venue[name] and before[name] for name in ("name", "lat", "address"))
            if venue != before and (changes := _changes(before, venue)):
                self._changed[changes] += 1
                self._example = (
                    self._example
                    or f'"{venue["venue_id"]}" is {_shown(before)} in the store and {_shown(venue)} here'
                )

    def check_venues(self) -> None:
        unrelated = sum(self._changed.values())
        if (
            unrelated > RENAMED_OR_MOVED_SHARE * self._compared
            or self._changed[2] > RENAMED_AND_MOVED_SHARE * self._compared
        ):
            cause = f"{self._sheet} has the ids of {unrelated:,} unrelated venues"
            raise UserError(f"{cause}: {self._example}. {_ADVICE}")

    def check_reviews(self, given: pl.DataFrame) -> None:
        """`given` has the stored review's columns too, with the suffix `_stored`."""
        if not (clashing := given.filter(_another_review("_stored"))).is_empty():
            review = clashing.row(0, named=True)
            raise UserError(
                f'{self._sheet} has the ids of unrelated reviews: "{review["review_id"]}" is stored with '
                f"another user or venue. {_ADVICE}"
            )


def repeated_ids(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """The rows of a batch, with a `FAULT`, whose id an earlier row gave to something else."""
    repeated = rows.filter(pl.col(key).is_not_null() & pl.col(key).is_duplicated())
    if key == "review_id":
        repeated = repeated.with_columns(
            pl.col("user_id", "venue_id", "text").first().over(key).name.suffix("_first")
        )
        other = repeated.select(_another_review("_first")).to_series()
    else:
        venues = conform(repeated, _COMPARED).rows(named=True)
        first = {venue[key]: venue for venue in reversed(venues)}
        other = pl.Series([_changes(first[venue[key]], venue) > 0 for venue in venues], dtype=pl.Boolean)
    return repeated.filter(other).with_columns(
        pl.lit(f"its id is that of another {key.removesuffix('_id')} above").alias(FAULT)
    )


def _another_review(suffix: str) -> pl.Expr:
    """An edit keeps the user and the venue, and a review that a site moved keeps its text."""
    user, venue, text = (pl.col(name) != pl.col(name + suffix) for name in ("user_id", "venue_id", "text"))
    return (user.fill_null(False) | venue) & text.fill_null(True)


def _changes(before: dict[str, object], after: dict[str, object]) -> int:
    """How many of name and place are others now. The same door or phone vouches for a new name."""
    one, other = listing(before), listing(after)
    place = compare_places(one, other)
    if place is Place.SAME or same_phone(one, other):
        return 0
    moved = place is Place.DIFFERS or (place is Place.UNKNOWN and same_city(one, other) is False)
    return (compare_names(one.name, other.name) is Name.DIFFERS) + moved


def _shown(venue: dict[str, object]) -> str:
    position = venue["lat"] is not None and f"{venue['lat']},{venue['lon']}"
    return ", ".join(
        str(part)[:40] for part in (venue["name"], venue["address"] or venue["city"] or position) if part
    )
