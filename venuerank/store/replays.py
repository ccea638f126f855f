"""What the rules read from the store, and what each replay leaves in it."""

import io
from collections.abc import Collection

import polars as pl
import sqlalchemy as sa
from sqlalchemy import Column, LargeBinary, Table, Text

from cep.replay import Earlier, Revision
from cep.streams import EVENTS, OUTAGES
from venuedata.tables import conform, frame
from venuedata.times import Precision
from venuerank.store import frames, schema
from venuerank.store.crawls import crawls
from venuerank.store.signals import flags, signals, verdicts
from venuerank.store.snapshots import END_OF_TIME, read_aliases, surviving

checkpoints = Table(
    "checkpoints",
    schema.metadata,
    Column("rule", Text, primary_key=True),
    Column("subjects", LargeBinary, nullable=False),  # Parquet
)


def read_events(connection: sa.Connection, until: int) -> pl.DataFrame:
    """Reviews and check-ins in the columns of `EVENTS`, with merges applied and their texts unread."""
    aliases, venues = read_aliases(connection), schema.venues.c
    places = frames.read(connection, sa.select(venues.venue_id, venues.lat, venues.lon))
    of_reviews = (
        schema.reviews.c.rating,
        schema.reviews.c.name_only,
        schema.reviews.c.text_hash.label("wording"),
    )
    parts = [frame(EVENTS)]
    for kind, table, further in (("review", schema.reviews, of_reviews), ("checkin", schema.checkins, ())):
        (key,), column = table.primary_key, table.c
        query = sa.select(key.label("event_id"), column.counts_from.label("time"), *further)
        query = query.add_columns(column.user_id, column.venue_id, column.source, column.precision)
        for part in frames.batches(
            connection, query.where(column.counts_from.is_(None) | (column.counts_from < until))
        ):
            part = part.join(places, on="venue_id", how="left").with_columns(
                surviving(aliases), pl.col("precision").fill_null(Precision.UNKNOWN.value), kind=pl.lit(kind)
            )
            parts.append(conform(part, EVENTS))
    return pl.concat(parts)


def read_outages(connection: sa.Connection) -> pl.DataFrame:
    """From each crawl that found its source broken until the next that did not."""
    query = sa.select(crawls.c.source, crawls.c.started, crawls.c.problem).where(
        crawls.c.finished.is_not(None)
    )
    history = (
        frames.read(connection, query).sort("started").with_columns(start=pl.col("started").cast(pl.Int64))
    )
    mended = pl.when(pl.col("problem").is_null()).then("start").backward_fill().over("source")
    outages = history.with_columns(end=mended.fill_null(END_OF_TIME)).drop_nulls("problem")
    return conform(outages.unique(["source", "end"], keep="first"), OUTAGES)


def read_verdicts(connection: sa.Connection) -> pl.DataFrame:
    return frames.read(connection, sa.select(verdicts.c.event_id, verdicts.c.verdict))


def read_earlier(connection: sa.Connection, rule: str) -> Earlier:
    of_rule = signals.c.rule == rule
    known = frames.read(
        connection, sa.select(signals.c.signal_id, signals.c.subject, signals.c.time).where(of_rule)
    )
    flagged = frames.read(connection, flags.select().where(flags.c.signal_id.in_(_ids(of_rule))))
    saved = connection.scalar(sa.select(checkpoints.c.subjects).where(checkpoints.c.rule == rule))
    if saved is None:
        return Earlier(signals=known, flags=flagged)
    return Earlier(pl.read_parquet(saved), known, flagged)


def write_revision(connection: sa.Connection, revision: Revision, earlier: Earlier) -> None:
    connection.execute(
        signals.delete().where(frames.among(connection, signals.c.signal_id, revision.dropped))
    )
    frames.insert(connection, signals, revision.signals)
    differences = pl.concat([earlier.flags, revision.flags]).unique(keep="none")
    touched = differences["signal_id"].unique()
    connection.execute(flags.delete().where(frames.among(connection, flags.c.signal_id, touched)))
    frames.insert(connection, flags, revision.flags.filter(pl.col("signal_id").is_in(touched.implode())))
    if revision.replayed or revision.checkpoint.height != earlier.checkpoint.height:
        saved = io.BytesIO()
        revision.checkpoint.write_parquet(saved)
        connection.execute(checkpoints.delete().where(checkpoints.c.rule == revision.rule.name))
        connection.execute(checkpoints.insert().values(rule=revision.rule.name, subjects=saved.getvalue()))


def drop_rules_except(connection: sa.Connection, rules: Collection[str]) -> None:
    others = signals.c.rule.not_in(rules)
    connection.execute(flags.delete().where(flags.c.signal_id.in_(_ids(others))))
    connection.execute(signals.delete().where(others))
    connection.execute(checkpoints.delete().where(checkpoints.c.rule.not_in(rules)))


def _ids(where: sa.ColumnElement[bool]) -> sa.Select[str]:
    return sa.select(signals.c.signal_id).where(where)
