"""The metadata that every table joins, and the tables of facts."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, MetaData, Table, Text

metadata = MetaData(
    naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s", "pk": "pk_%(table_name)s"}
)

state = Table(
    "state",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

loads = Table(
    "loads",
    metadata,
    Column("load_id", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),  # import, crawl or api
    Column("source", Text),
    Column("origin", Text),  # the paths or address that were read
    Column("started", BigInteger, nullable=False),
    Column("counts", JSON, nullable=False),
)


def _provenance() -> list[Column[Any]]:
    return [
        Column("source", Text),
        Column("load_id", Integer, nullable=False),  # the load that brought the row
        Column("changed_by", Integer, nullable=False, index=True),  # the last load that changed it
        Column("counts_from", BigInteger),  # UTC; null is older than any day
    ]


def _event() -> list[Column[Any]]:
    return [
        Column("user_id", Text, index=True),
        Column("venue_id", Text, nullable=False, index=True),
        Column("time", BigInteger),
        Column("utc_offset", Integer),
        Column("precision", Text),
        *_provenance(),
    ]


def _venue_state() -> list[Column[Any]]:
    return [Column("closed", Boolean), Column("site_rating", Double), Column("site_rating_count", BigInteger)]


venues = Table(
    "venues",
    metadata,
    Column("venue_id", Text, primary_key=True),
    *(Column(name, Text) for name in ("name", "categories", "tags")),
    *(Column(name, Double) for name in ("lat", "lon")),
    *(Column(name, Text) for name in ("zone", "address", "city", "phone", "price", "hours", "url")),
    *_venue_state(),
    Column("listed", Boolean, nullable=False),  # false while only events name it
    *_provenance(),
)

# A closure and a site's own rating count from the day they were stored, so their changes are kept.
venue_states = Table(
    "venue_states",
    metadata,
    Column("venue_id", Text, primary_key=True),
    Column("load_id", Integer, primary_key=True),
    Column("stored", BigInteger, nullable=False),
    *_venue_state(),
)

reviews = Table(
    "reviews",
    metadata,
    Column("review_id", Text, primary_key=True),
    *_event(),
    Column("rating", Double),
    Column("text_hash", BigInteger),
    Column("name_only", Boolean),
    Column("url", Text),
    Column("text", Text),  # last, so that SQLite reads the other columns without it
)

checkins = Table("checkins", metadata, Column("checkin_id", Text, primary_key=True), *_event())

# Each alias names its surviving venue directly: there are no chains.
aliases = Table(
    "aliases",
    metadata,
    Column("alias", Text, primary_key=True),
    Column("venue_id", Text, nullable=False),
)

# What no load may bring back. An erased user is kept only as a keyed hash.
removals = Table(
    "removals",
    metadata,
    Column("kind", Text, primary_key=True),  # review, venue or user
    Column("key", Text, primary_key=True),
)
