"""What the rules need to know of each text, worked out once. A row holds hashes and scores, and no words."""

import polars as pl
import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table

from cep.streams import TEXTS
from venuedata.tables import conform, frame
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
    query = sa.select(screenings.c.text_hash.label("wording"), *screenings.c[tuple(TEXTS)[1:]])
    parts = frames.batches(connection, query.where(screenings.c.version == version))
    return pl.concat([frame(TEXTS), *(conform(part, TEXTS) for part in parts)])


def write_screenings(connection: sa.Connection, version: int, texts: pl.DataFrame) -> None:
    frames.replace(connection, screenings, texts.with_columns(text_hash="wording", version=version))


def drop_orphaned_screenings(connection: sa.Connection) -> None:
    """Deletes those of texts that no stored review has."""
    stored = sa.select(reviews.c.text_hash).where(reviews.c.text_hash.is_not(None))
    orphans = sa.except_(sa.select(screenings.c.text_hash), stored)
    connection.execute(screenings.delete().where(screenings.c.text_hash.in_(orphans)))
