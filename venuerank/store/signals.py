"""Signals, the flags that tie them to events, and the operator's verdicts on those flags."""

import polars as pl
import sqlalchemy as sa
from sqlalchemy import BigInteger, Column, Double, Index, Table, Text

from venuedata.tables import SIGNALS
from venuedata.times import UNDATED
from venuerank.store import frames
from venuerank.store.schema import metadata

signals = Table(
    "signals",
    metadata,
    Column("signal_id", Text, primary_key=True),
    Column("rule", Text, nullable=False),
    Column("time", BigInteger, nullable=False, index=True),
    Column("venue_id", Text, index=True),
    Column("user_id", Text),
    Column("strength", Double),
    Column("evidence", Text, nullable=False),
    Column("subject", Text, nullable=False),  # the venue, user or original that its rule watches
    Column("summary", Text, nullable=False),
    Column("withdrawn", BigInteger),  # when the events behind it turned out to be fake
    Index(None, "rule", "subject", "time"),
)

flags = Table(
    "flags",
    metadata,
    Column("signal_id", Text, primary_key=True),
    Column("event_id", Text, primary_key=True, index=True),  # a review's or a check-in's
    Column("time", BigInteger, nullable=False),  # from when it counts
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("event_id", Text, primary_key=True),
    Column("verdict", Text, nullable=False),  # clear or confirm
    Column("time", BigInteger, nullable=False),
)


def standing(until: int, table: sa.FromClause = signals) -> sa.ColumnElement[bool]:
    """The signals that a day which ends at `until` sees."""
    return (table.c.time < until) & (table.c.withdrawn.is_(None) | (table.c.withdrawn >= until))


def read_signals(connection: sa.Connection, until: int) -> pl.DataFrame:
    """A signal about undated events has no time."""
    found = frames.read(connection, sa.select(*(signals.c[name] for name in SIGNALS)).where(standing(until)))
    return found.with_columns(pl.col("time").replace(UNDATED, None)).sort("time", "signal_id")


def discounted_events(connection: sa.Connection, until: int) -> pl.Series:
    """The ids of the events that do not count before `until`. A verdict holds for every day."""
    flagged = sa.select(flags.c.event_id).where(
        flags.c.time < until, flags.c.event_id.not_in(sa.select(verdicts.c.event_id))
    )
    confirmed = sa.select(verdicts.c.event_id).where(verdicts.c.verdict == "confirm")
    return frames.read(connection, sa.union(flagged, confirmed).subquery().select())["event_id"]
