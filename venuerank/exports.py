"""The tables that `venuerank export` writes."""

from collections.abc import Iterator
from datetime import date
from typing import TextIO

import polars as pl
import sqlalchemy as sa

from crawler.files.spreadsheets import write_csv
from venuedata.tables import VENUES
from venuedata.times import Precision, offsets_at, written
from venuerank.store import frames, schema
from venuerank.store.signals import discounted_events, read_signals
from venuerank.store.snapshots import counts_before, read_aliases, read_venues, surviving, until_end_of
from venuerank.workspace import Workspace

COLUMNS = {
    "venues": list(VENUES),
    "reviews": ["review_id", "user_id", "venue_id", "time", "rating", "text", "url", "source", "flagged"],
    "checkins": ["user_id", "venue_id", "time"],
    "signals": ["rule", "time", "venue_id", "user_id", "evidence"],
}


def export(
    workspace: Workspace, table: str, file: TextIO, day: date | None = None, *, personal: bool = False
) -> None:
    """With a day, writes what that day's run sees, or that day's rankings."""
    if table == "rankings":
        from venuerank.serving.exports import ranking_frames  # loads the recommender

        parts = ranking_frames(workspace, day, personal)
    else:
        parts = (part.select(COLUMNS[table]) for part in _stored(workspace, table, day))
    for number, part in enumerate(parts):
        write_csv(part, file, header=number == 0)


def _stored(workspace: Workspace, table: str, day: date | None) -> Iterator[pl.DataFrame]:
    zone = workspace.settings.zone
    until = until_end_of(day, zone)
    with workspace.store.reading() as connection:
        if table == "venues":
            yield read_venues(connection, until, zone)
        elif table == "signals":
            yield _signals(connection, until, zone)
        else:
            yield from _events(connection, schema.metadata.tables[table], until)


def _signals(connection: sa.Connection, until: int, zone: str) -> pl.DataFrame:
    signals = read_signals(connection, until).with_columns(
        zone=pl.lit(zone), precision=pl.lit(Precision.SECOND.value)
    )
    signals = signals.with_columns(utc_offset=offsets_at(signals["time"], signals["zone"]))
    return signals.with_columns(written(), surviving(read_aliases(connection)))


def _events(connection: sa.Connection, table: sa.Table, until: int) -> Iterator[pl.DataFrame]:
    """Oldest first and in batches: a snapshot would hold every text at once."""
    (key,) = table.primary_key
    aliases, flagged = read_aliases(connection), discounted_events(connection, until).implode()
    query = table.select().where(counts_before(table, until)).order_by(table.c.time.nulls_first(), key)
    yield pl.DataFrame(schema=dict.fromkeys(COLUMNS[table.name], pl.String))
    for events in frames.batches(connection, query):
        yield events.with_columns(written(), surviving(aliases), flagged=pl.col(key.name).is_in(flagged))
