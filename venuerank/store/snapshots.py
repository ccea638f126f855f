"""Reads the facts as they count on a day: nothing later, merges applied, flags marked."""

from datetime import date
from typing import Any

import polars as pl
import sqlalchemy as sa

from venuedata.snapshot import PLACED_VENUES, Snapshot
from venuedata.tables import CHECKINS, REVIEWS, conform
from venuedata.times import Precision, day_end
from venuerank.store import frames, schema
from venuerank.store.signals import discounted_events, read_signals

END_OF_TIME = 2**62


def until_end_of(day: date | None, zone: str) -> int:
    """The bound on a day's times; with no day, a bound on nothing."""
    return END_OF_TIME if day is None else day_end(day, zone)


def read_snapshot(connection: sa.Connection, day: date | None, zone: str, *, text: bool = True) -> Snapshot:
    """With `text` false the reviews' texts are left null, which saves most of the time and memory."""
    until = until_end_of(day, zone)
    signals = read_signals(connection, until)
    return Snapshot(
        venues=read_venues(connection, until, zone),
        reviews=read_reviews(connection, until, text=text),
        checkins=read_checkins(connection, until),
        signals=signals.with_columns(surviving(read_aliases(connection))),
        zone=zone,
    )


def count_facts(connection: sa.Connection) -> dict[str, int]:
    """Everything stored, on any day. Merged venues count once."""
    venues, aliases, reviews, checkins = (
        connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
        for table in (schema.venues, schema.aliases, schema.reviews, schema.checkins)
    )
    return {"venues": venues - aliases, "reviews": reviews, "check-ins": checkins}


def read_aliases(connection: sa.Connection) -> dict[str, str]:
    return {row.alias: row.venue_id for row in connection.execute(schema.aliases.select())}


def surviving(aliases: dict[str, str]) -> pl.Expr:
    return pl.col("venue_id").replace(aliases) if aliases else pl.col("venue_id")


def read_reviews(connection: sa.Connection, until: int, *where: Any, text: bool = True) -> pl.DataFrame:
    """`where` holds further conditions on `schema.reviews`, whose venue ids are those before any merge."""
    names = [name for name in REVIEWS if text or name not in ("text", "url")]
    reviews = _read_events(connection, schema.reviews, names, until, where)
    return conform(reviews.with_columns(pl.col("name_only").fill_null(False)), REVIEWS)


def read_checkins(connection: sa.Connection, until: int, *where: Any) -> pl.DataFrame:
    return conform(_read_events(connection, schema.checkins, list(CHECKINS), until, where), CHECKINS)


def read_venues(connection: sa.Connection, until: int, zone: str) -> pl.DataFrame:
    """The venues known before `until`, each merged with its aliases."""
    table, states = schema.venues, schema.venue_states
    visited = (
        sa.exists().where(events.c.venue_id == table.c.venue_id, counts_before(events, until))
        for events in (schema.reviews, schema.checkins)
    )
    known = sa.or_(table.c.listed & counts_before(table, until), *visited)
    fields = [table.c[name] for name in PLACED_VENUES if name in table.c and name not in states.c]
    venues = frames.read(connection, sa.select(table.c.venue_id, *fields).where(known))
    stated = frames.read(connection, states.select().where(states.c.stored < until))
    venues = venues.join(stated.sort("load_id").unique("venue_id", keep="last"), on="venue_id", how="left")
    venues = conform(venues.with_columns(pl.col("categories", "tags").str.split(";")), PLACED_VENUES)
    venues = _merged(venues, read_aliases(connection))
    lists = pl.col("categories", "tags", "aliases").fill_null([])
    return venues.with_columns(lists, pl.col("zone").fill_null(zone)).sort("venue_id")


def _merged(venues: pl.DataFrame, aliases: dict[str, str]) -> pl.DataFrame:
    """The survivor's fields stand and its aliases fill the blanks; lists and site ratings are pooled."""
    if not aliases:
        return venues
    venues = venues.with_columns(surviving(aliases), own_id="venue_id")
    is_alias = pl.col("own_id") != pl.col("venue_id")
    weight = pl.when(pl.col("site_rating").is_not_null()).then(
        pl.col("site_rating_count").fill_null(1).clip(1)
    )
    pooled = {
        "aliases": pl.col("own_id").filter(is_alias),
        "site_rating": ((pl.col("site_rating") * weight).sum() / weight.sum()).fill_nan(None),
        "site_rating_count": pl.when(pl.col("site_rating_count").count() > 0).then(
            pl.col("site_rating_count").sum()
        ),
        **{
            name: pl.col(name).explode().drop_nulls().unique(maintain_order=True)
            for name in ("categories", "tags")
        },
    }
    others = pl.exclude("venue_id", *pooled).drop_nulls().first()
    return conform(venues.sort(is_alias, "own_id").group_by("venue_id").agg(others, **pooled), PLACED_VENUES)


def counts_before(table: sa.Table, until: int) -> sa.ColumnElement[bool]:
    return sa.or_(table.c.counts_from.is_(None), table.c.counts_from < until)


def _read_events(
    connection: sa.Connection, table: sa.Table, names: list[str], until: int, where: tuple[Any, ...]
) -> pl.DataFrame:
    (key,) = table.primary_key
    query = sa.select(*(table.c[name] for name in names if name in table.c))
    events = frames.read(connection, query.where(counts_before(table, until), *where))
    return events.with_columns(
        surviving(read_aliases(connection)),
        pl.col("precision").fill_null(Precision.UNKNOWN.value),
        flagged=pl.col(key.name).is_in(discounted_events(connection, until).implode()),
    ).sort("time", key.name)
