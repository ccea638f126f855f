"""Fits imported rows to what is stored, so that names find their venues and an export changes nothing.

An export shows a merged venue under its surviving id, with pooled details, while the store keeps each
source's own rows. Stored as they come, those rows would be added again or would overwrite the originals.
"""

from collections import defaultdict, deque
from functools import cached_property
from typing import Any

import polars as pl
import sqlalchemy as sa

from crawler.files.cleaning import BY_NAME, FAULTS
from crawler.files.sheets import FAULT, INDEX
from venuedata.tables import INCOMING_CHECKINS, VENUES, Records, conform
from venuerank.imports.colliding import Collisions, repeated_ids
from venuerank.imports.namesakes import Namesakes
from venuerank.store import frames, schema
from venuerank.store.merges import decide
from venuerank.store.snapshots import END_OF_TIME, read_aliases, read_venues, surviving

_DETAILS = [name for name in VENUES if name not in ("venue_id", "source", "aliases")]


class Reconciler:
    """Serves one sheet, batch by batch."""

    def __init__(self, connection: sa.Connection, sheet: str, prefix: str, *, overwrite: bool) -> None:
        self._connection = connection
        self._collisions = None if overwrite else Collisions(connection, sheet)
        self._aliases = read_aliases(connection)
        self._namesakes = Namesakes(connection, prefix, self._aliases)
        self._described: set[str] = set()
        self._merges: list[tuple[str, str]] = []

    def reconciled(self, records: Records) -> tuple[Records, pl.DataFrame]:
        """What to store, and the `FAULTS` of the rows to reject."""
        venues, reviews, checkins = records.venues, records.reviews, records.checkins
        faults = [pl.DataFrame(schema=FAULTS)]
        if reviews.is_empty() and checkins.is_empty():
            venues = _without(venues, repeated_ids(venues, "venue_id"), faults)
        else:
            venues, reviews, checkins = self._linked(venues, reviews, checkins, faults)
            venues = venues.filter(~pl.col("venue_id").is_in(self._described))
            self._described.update(venues["venue_id"])
        if "review_id" in reviews and reviews.height:
            reviews = reviews.with_columns(conform(reviews, dict.fromkeys(("user_id", "text"), pl.String)))
            reviews = self._reviews(_without(reviews, repeated_ids(reviews, "review_id"), faults))
        return Records(self._venues(venues), reviews, self._checkins(checkins)), pl.concat(faults)

    def finish(self) -> None:
        if self._collisions:
            self._collisions.check_venues()
        decide(self._connection, self._merges, same=True)

    def _linked(
        self, venues: pl.DataFrame, reviews: pl.DataFrame, checkins: pl.DataFrame, faults: list[pl.DataFrame]
    ) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """Events that give a venue's name and no id go to the stored venue of that name."""
        found = {
            venue["venue_id"]: self._namesakes.of(venue)
            for venue in venues.filter(BY_NAME).iter_rows(named=True)
        }
        links = {venue_id: ids.pop() for venue_id, ids in found.items() if len(ids) == 1}
        unclear = pl.col("venue_id").is_in([venue_id for venue_id, ids in found.items() if ids])
        fault = pl.lit("several venues have this name; give the venue's id or city").alias(FAULT)
        reviews, checkins = (
            _without(events, events.filter(unclear).with_columns(fault), faults).with_columns(
                surviving(links)
            )
            for events in (reviews, checkins)
        )
        return venues.filter(~unclear, ~pl.col("venue_id").is_in(list(links))), reviews, checkins

    def _venues(self, venues: pl.DataFrame) -> pl.DataFrame:
        if venues.is_empty():
            return venues
        venues = self._without_pooled_details(conform(venues, VENUES))
        if self._collisions:
            self._collisions.note_venues(venues)
        declared = venues.select("venue_id", alias="aliases").explode("alias").drop_nulls()
        new = [pair for pair in declared.rows() if len({self._aliases.get(one, one) for one in pair}) > 1]
        self._merges.extend(new)
        venues = pl.concat([venues, conform(pl.DataFrame({"venue_id": [alias for _, alias in new]}), VENUES)])
        key = schema.venues.c.venue_id
        bare = venues.filter(pl.all_horizontal(pl.col(_DETAILS).is_null()))["venue_id"]
        stored = self._connection.scalars(
            sa.select(key).where(frames.among(self._connection, key, bare))
        ).all()
        return venues.filter(~pl.col("venue_id").is_in(stored))

    def _without_pooled_details(self, venues: pl.DataFrame) -> pl.DataFrame:
        if not self._aliases or not venues["aliases"].list.len().sum():
            return venues
        both = venues.join(self._pooled, on="venue_id", how="left", suffix="_pooled", maintain_order="left")
        own = (pl.when(pl.col(name).ne_missing(pl.col(f"{name}_pooled"))).then(name) for name in _DETAILS)
        return both.with_columns(own).select(venues.columns)

    @cached_property
    def _pooled(self) -> pl.DataFrame:
        return read_venues(self._connection, END_OF_TIME, "UTC").filter(pl.col("aliases").list.len() > 0)

    def _reviews(self, reviews: pl.DataFrame) -> pl.DataFrame:
        """A review keeps the id under which its venue was stored."""
        table = schema.reviews.c
        shared = frames.among(self._connection, table.review_id, reviews["review_id"].drop_nulls())
        query = sa.select(table.review_id, table.user_id, table.venue_id, table.text).where(shared)
        both = reviews.join(
            frames.read(self._connection, query),
            on="review_id",
            how="left",
            suffix="_stored",
            maintain_order="left",
        )
        given, stored = (pl.col(name).replace(self._aliases) for name in ("venue_id", "venue_id_stored"))
        both = both.with_columns(
            venue_id=pl.when(given == stored).then("venue_id_stored").otherwise("venue_id")
        )
        if self._collisions:
            self._collisions.check_reviews(both)
        return both.select(reviews.columns)

    def _checkins(self, checkins: pl.DataFrame) -> pl.DataFrame:
        """A check-in at a merged venue takes the venue id of a stored one like it, while any is left."""
        merged = checkins["venue_id"].is_in(set(self._aliases.values()))
        if not merged.any():
            return checkins
        visits = conform(checkins.filter(merged), INCOMING_CHECKINS).select("user_id", "venue_id", "clock")
        ids = [
            alike.popleft() if (alike := self._stored_visits.get(visit)) else visit[1]
            for visit in visits.iter_rows()
        ]
        return checkins.with_columns(checkins["venue_id"].clone().scatter(merged.arg_true(), ids))

    @cached_property
    def _stored_visits(self) -> dict[tuple[Any, ...], deque[str]]:
        """The stored venue ids by user, surviving id and clock; the survivor's own first."""
        table = schema.checkins.c
        members = frames.among(self._connection, table.venue_id, {*self._aliases, *self._aliases.values()})
        query = sa.select(table.user_id, table.venue_id, table.time + table.utc_offset).where(members)
        visits: dict[tuple[Any, ...], deque[str]] = defaultdict(deque)
        for user_id, venue_id, clock in self._connection.execute(query):
            alike = visits[user_id, self._aliases.get(venue_id, venue_id), clock]
            alike.insert(len(alike) if venue_id in self._aliases else 0, venue_id)
        return visits


def _without(rows: pl.DataFrame, bad: pl.DataFrame, faults: list[pl.DataFrame]) -> pl.DataFrame:
    if bad.is_empty():
        return rows
    faults.append(conform(bad, FAULTS))
    return rows.join(bad, on=INDEX, how="anti", maintain_order="left")
