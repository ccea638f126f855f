"""What lets a crawl know the venues and reviews that it has seen before."""

from dataclasses import fields
from operator import attrgetter

import polars as pl
import sqlalchemy as sa
from sqlalchemy import Column, Integer, Table, Text

from crawler.identity.reviews import Sighting
from venuerank.store import frames, schema
from venuerank.store.removals import allowed

venue_marks = Table(
    "venue_marks",
    schema.metadata,
    Column("source", Text, primary_key=True),
    Column("mark", Text, primary_key=True),
    Column("venue_id", Text, nullable=False),
)

# Rows outlive a removed review, so that it stays out however it is edited.
sightings = Table(
    "review_sightings",
    schema.metadata,
    Column("venue_id", Text, primary_key=True),
    Column("review_id", Text, primary_key=True),
    *(Column(name, Text) for name in ("key", "user_id", "name_id", "date")),
    Column("text", Text, nullable=False),  # a digest
    Column("length", Integer, nullable=False),
    sqlite_with_rowid=False,
)

_FIELDS = [field.name for field in fields(Sighting)]


def read_marks(connection: sa.Connection, source: str) -> dict[str, str]:
    rows = connection.execute(venue_marks.select().where(venue_marks.c.source == source))
    return {row.mark: row.venue_id for row in rows}


def add_marks(connection: sa.Connection, source: str, marks: dict[str, str]) -> None:
    rows = {"source": [source] * len(marks), "mark": list(marks), "venue_id": list(marks.values())}
    frames.insert(connection, venue_marks, pl.DataFrame(rows))


def read_sightings(connection: sa.Connection, venue_ids: set[str]) -> list[Sighting]:
    query = sa.select(*(sightings.c[name] for name in _FIELDS)).order_by(*sightings.primary_key)
    rows = connection.execute(query.where(frames.among(connection, sightings.c.venue_id, venue_ids)))
    return [Sighting(*row) for row in rows]


def write_sightings(connection: sa.Connection, changed: list[Sighting]) -> None:
    """Those of erased users are left out."""
    types = frames.columns_of(sightings)
    rows = pl.DataFrame({name: list(map(attrgetter(name), changed)) for name in types}, schema=types)
    venues = frames.among(connection, sightings.c.venue_id, rows["venue_id"].unique())
    # With the id wrapped, the database looks rows up by venue, and not by every pair of venue and id.
    reviews = frames.among(connection, sightings.c.review_id.concat(""), rows["review_id"])
    connection.execute(sightings.delete().where(venues, reviews))
    kept = allowed(connection, rows.rename({"review_id": "review"})).rename({"review": "review_id"})
    frames.insert(connection, sightings, kept)


def forget_reviewer(connection: sa.Connection, user_id: str) -> None:
    connection.execute(sightings.delete().where(sightings.c.user_id == user_id))


def drop_orphaned_sightings(connection: sa.Connection, source: str) -> None:
    """Drops those of a source whose reviews are neither stored nor kept out."""
    removals = schema.removals
    connection.execute(
        sightings.delete().where(
            sightings.c.venue_id.in_(sa.select(venue_marks.c.venue_id).where(venue_marks.c.source == source)),
            ~sa.exists().where(schema.reviews.c.review_id == sightings.c.review_id),
            ~sa.exists().where(removals.c.kind == "review", removals.c.key == sightings.c.review_id),
        )
    )
