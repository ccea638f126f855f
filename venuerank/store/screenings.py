"""What the rules need to know of each text, worked out once. A row holds hashes and scores, and no words."""

import polars as pl
import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table

from venuerank.store import frames
from venuerank.store.schema import metadata, reviews

screenings = Table(
    "screenings",
    metadata,
    Column("text_hash", BigInteger, primary_key=True, autoincrement=False),
    Column("version", Integer, nullable=False),
    Column("polarity", Double),
    Column("hazard", Boolean),
    Column("letters", Integer),
    Column("sketch", LargeBinary),
)


def read_screenings(connection: sa.Connection, version: int) -> pl.DataFrame:
    columns = (column for column in screenings.c if column.name != "version")
    return frames.read(connection, sa.select(*columns).where(screenings.c.version == version))


def write_screenings(connection: sa.Connection, version: int, rows: pl.DataFrame) -> None:
    frames.replace(connection, screenings, rows.with_columns(version=version))


def drop_orphaned_screenings(connection: sa.Connection) -> None:
    """Deletes those of texts that no stored review has."""
    stored = frames.read(connection, sa.select(reviews.c.text_hash)).to_series().drop_nulls()
    known = frames.read(connection, sa.select(screenings.c.text_hash)).to_series()
    if len(orphans := known.filter(~known.is_in(stored.implode()))):
        connection.execute(
            screenings.delete().where(frames.among(connection, screenings.c.text_hash, orphans))
        )
