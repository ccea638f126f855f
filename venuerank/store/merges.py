"""The operator's decisions on which venues are one, and the aliases that follow from all matching."""

from collections.abc import Iterable, Sequence

import polars as pl
import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Table, Text

from venuerank.store import frames, schema
from venuerank.store.snapshots import read_aliases

Pair = tuple[str, str]

merges = Table(
    "merges",
    schema.metadata,
    Column("venue_id", Text, primary_key=True),
    Column("other_id", Text, primary_key=True),
    Column("same", Boolean, nullable=False),  # false keeps the two apart
)


def read_decisions(connection: sa.Connection, *, same: bool) -> list[Pair]:
    query = sa.select(merges.c.venue_id, merges.c.other_id).where(merges.c.same == same)
    return frames.read(connection, query).sort(pl.all()).rows()


def decide(connection: sa.Connection, pairs: Iterable[Pair], *, same: bool) -> None:
    """Replaces any earlier decision on the same two venues."""
    new = {frozenset(pair): (*pair, same) for pair in pairs if pair[0] != pair[1]}
    if new:
        stored = {frozenset(row[:2]): tuple(row) for row in connection.execute(merges.select())}
        connection.execute(merges.delete())
        rows = pl.DataFrame(list((stored | new).values()), frames.columns_of(merges), orient="row")
        frames.insert(connection, merges, rows)


def write_aliases(connection: sa.Connection, groups: Iterable[set[str]]) -> dict[str, str]:
    """The first-stored id of each group survives. Within one load, a declared alias does not."""
    members = [(number, venue_id) for number, group in enumerate(groups) for venue_id in group]
    rows = pl.DataFrame(members, {"group": pl.Int64, "alias": pl.String}, orient="row")
    venues = schema.venues.c
    loads = sa.select(venues.venue_id.label("alias"), venues.load_id)
    rows = rows.join(
        frames.read(connection, loads.where(frames.among(connection, venues.venue_id, rows["alias"]))),
        on="alias",
    )
    declared = pl.col("alias").is_in([other for _, other in read_decisions(connection, same=True)])
    rows = rows.sort("load_id", declared, "alias").with_columns(
        venue_id=pl.col("alias").first().over("group")
    )
    rows = rows.filter(pl.col("alias") != pl.col("venue_id")).select("alias", "venue_id")
    connection.execute(schema.aliases.delete())
    frames.insert(connection, schema.aliases, rows)
    return dict(rows.iter_rows())


def merged_with(connection: sa.Connection, venue_id: str) -> list[str]:
    """All the ids of the venue that has this one, the surviving id first."""
    aliases = read_aliases(connection)
    survivor = aliases.get(venue_id, venue_id)
    return [survivor, *sorted(alias for alias, target in aliases.items() if target == survivor)]


def list_merged(connection: sa.Connection) -> Sequence[Sequence[str | None]]:
    """Each survivor's id, name and address beside those of each of its aliases."""
    aliases, survivor, alias = schema.aliases, schema.venues.alias(), schema.venues.alias()
    query = (
        sa.select(*(venue.c[name] for venue in (survivor, alias) for name in ("venue_id", "name", "address")))
        .join_from(aliases, survivor, survivor.c.venue_id == aliases.c.venue_id)
        .join(alias, alias.c.venue_id == aliases.c.alias)
    )
    return connection.execute(query.order_by(aliases.c.venue_id, aliases.c.alias)).all()
