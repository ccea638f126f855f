"""The one way facts enter the store, whether imported, crawled or posted."""

import time
from collections import Counter
from typing import Literal

import polars as pl
import sqlalchemy as sa

from venuedata import tables
from venuedata.tables import Records, conform
from venuedata.times import Precision, offsets_of_clocks, zones_at
from venuerank.store import frames, schema
from venuerank.store.identity import ContentIds, text_hashes
from venuerank.store.removals import allowed

CLOCK_SKEW_SECONDS = 300

_TIME = ["time", "utc_offset", "precision"]
_VENUE_STATE = ["closed", "site_rating", "site_rating_count"]
_COARSENESS = {precision.value: rank for rank, precision in enumerate(Precision)}


class Load:
    """One import, crawl or post. It may span transactions; each `add` joins the one it is given.

    `counts` holds `venues`, `reviews` and `checkins` that are new, each of those with `_updated`,
    `kept_out` for what was removed or erased before, and `future` for refused events.
    """

    def __init__(
        self,
        connection: sa.Connection,
        kind: Literal["import", "crawl", "api"],
        *,
        zone: str,
        source: str | None = None,
        origin: str | None = None,
    ) -> None:
        self.kind = kind
        self.zone = zone
        self.source = source
        self.started = int(time.time())
        self.counts: Counter[str] = Counter()
        self.load_id = newest_load(connection) + 1
        self._content_ids = ContentIds()
        row = {"kind": kind, "source": source, "origin": origin, "started": self.started}
        connection.execute(schema.loads.insert().values(load_id=self.load_id, counts={}, **row))

    def next_file(self) -> None:
        """Starts numbering identical rows afresh."""
        self._content_ids = ContentIds()

    def add(self, connection: sa.Connection, records: Records) -> Records:
        """Stores a batch. Returns its future-dated events, which are refused, with all their columns.

        Add venues before their events: a time without an offset is read in the venue's zone.
        """
        self._add_venues(connection, records.venues)
        refused = Records(
            reviews=self._add_events(connection, schema.reviews, records.reviews, tables.INCOMING_REVIEWS),
            checkins=self._add_events(
                connection, schema.checkins, records.checkins, tables.INCOMING_CHECKINS
            ),
        )
        this_load = schema.loads.c.load_id == self.load_id
        connection.execute(schema.loads.update().where(this_load).values(counts=dict(+self.counts)))
        return refused

    def _add_venues(self, connection: sa.Connection, given: pl.DataFrame) -> None:
        if given.is_empty():
            return
        venues = conform(given, tables.VENUES).drop("aliases")
        venues = self._allowed(
            connection, _tidied(venues.with_columns(pl.col(pl.List(pl.String)).list.join(";")))
        )
        venues = venues.with_columns(zones_at(venues["lat"], venues["lon"]), listed=True)
        before, after = self._merge(connection, schema.venues, venues)
        states = after.select("venue_id", *_VENUE_STATE).filter(
            pl.any_horizontal(pl.col(_VENUE_STATE).is_not_null())
        )
        states = states.join(before, on=states.columns, how="anti", nulls_equal=True)
        table = schema.venue_states
        again = frames.among(connection, table.c.venue_id, states["venue_id"])
        connection.execute(table.delete().where(table.c.load_id == self.load_id, again))
        frames.insert(connection, table, states.with_columns(load_id=self.load_id, stored=self.started))

    def _add_events(
        self, connection: sa.Connection, table: sa.Table, given: pl.DataFrame, columns: tables.Columns
    ) -> pl.DataFrame:
        if given.is_empty():
            return given
        events = self._identified(table, _tidied(conform(given, columns)))
        named = frames.among(connection, schema.venues.c.venue_id, events["venue_id"].unique())
        known = frames.read(
            connection, sa.select(schema.venues.c.venue_id, schema.venues.c.zone).where(named)
        )
        events = self._timed(events.join(known, on="venue_id", how="left", maintain_order="left"))
        future = (events["time"] > time.time() + CLOCK_SKEW_SECONDS).fill_null(False)
        self.counts["future"] += int(future.sum())
        events = self._allowed(connection, events.filter(~future))
        unknown = events.select("venue_id").unique(maintain_order=True).join(known, on="venue_id", how="anti")
        self._merge(connection, schema.venues, unknown.with_columns(listed=False))
        self._merge(connection, table, events.drop("clock", "zone"))
        return given.filter(future)

    def _identified(self, table: sa.Table, events: pl.DataFrame) -> pl.DataFrame:
        # The clock as written, not the UTC time, so that a venue's zone can be learnt later.
        content = ["user_id", "venue_id", "clock"]
        if table is schema.checkins:
            return events.with_columns(checkin_id=self._content_ids.of(events.select(content)))
        events = events.with_columns(text_hashes(events["text"]))
        nameless = events["review_id"].is_null()
        millistars = (pl.col("rating") * 1000).round().cast(pl.Int64)
        ids = self._content_ids.of(events.filter(nameless).select(*content, millistars, "text_hash"))
        return events.with_columns(events["review_id"].clone().scatter(nameless.arg_true(), ids))

    def _timed(self, events: pl.DataFrame) -> pl.DataFrame:
        local = offsets_of_clocks(events["clock"], events["zone"].fill_null(self.zone))
        dated = pl.col("clock").is_not_null()
        offset = pl.when(dated).then(pl.coalesce("utc_offset", pl.lit(local)))
        return events.with_columns(
            time=pl.col("clock") - offset,
            utc_offset=offset,
            precision=pl.when(dated).then(pl.col("precision").fill_null(Precision.SECOND.value)),
        )

    def _allowed(self, connection: sa.Connection, rows: pl.DataFrame) -> pl.DataFrame:
        kept = allowed(connection, rows)
        self.counts["kept_out"] += rows.height - kept.height
        return kept

    def _merge(
        self, connection: sa.Connection, table: sa.Table, rows: pl.DataFrame
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Writes what is new or differs. Returns the stored rows as they were, and the written ones."""
        (key_column,) = table.primary_key
        key, columns = key_column.name, frames.columns_of(table)
        rows = conform(rows, columns)
        if rows.is_empty():
            return rows, rows
        if rows[key].n_unique() < rows.height:
            rows = rows.group_by(key, maintain_order=True).agg(pl.all().drop_nulls().last())
        stored = frames.read(
            connection, table.select().where(frames.among(connection, key_column, rows[key]))
        )
        new = rows.join(stored, on=key, how="anti").with_columns(
            load_id=self.load_id, source=pl.col("source").fill_null(pl.lit(self.source, pl.String))
        )
        new = new.with_columns(counts_from=self._counts_from(new))
        changed = self._changed(stored, rows, key)
        written = [conform(part.with_columns(changed_by=self.load_id), columns) for part in (new, changed)]
        frames.insert(connection, table, written[0])
        frames.replace(connection, table, written[1])
        self.counts[table.name] += new.height
        self.counts[f"{table.name}_updated"] += changed.height
        return stored, pl.concat(written)

    def _counts_from(self, rows: pl.DataFrame) -> pl.Expr:
        first_seen = pl.lit(None if self.kind == "import" else self.started, pl.Int64)
        return pl.coalesce("time", first_seen) if "time" in rows.columns else first_seen

    def _changed(self, stored: pl.DataFrame, rows: pl.DataFrame, key: str) -> pl.DataFrame:
        """The stored rows that the given ones alter, as altered. A blank alters nothing."""
        pairs = stored.join(rows, on=key, suffix="_given")
        fields = [name for name in stored.columns if name not in (key, "source")]
        merged = {name: pl.coalesce(f"{name}_given", name) for name in fields}
        if "time" in fields:
            given, held = (
                pl.col(name).fill_null(Precision.UNKNOWN.value).replace_strict(_COARSENESS)
                for name in ("precision_given", "precision")
            )
            # "A year ago" names another date at each crawl, so only a finer date replaces a crawled one.
            better = given < held if self.kind == "crawl" else given <= held
            merged |= {name: pl.when(better).then(merged[name]).otherwise(name) for name in _TIME}
            merged["counts_from"] = pl.coalesce(merged["time"], "counts_from")
        differs = pl.any_horizontal(value.ne_missing(pl.col(name)) for name, value in merged.items())
        return pairs.filter(differs).with_columns(**merged).select(stored.columns)


def newest_load(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(schema.loads.c.load_id))) or 0


def _tidied(rows: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String).str.replace_all("\x00", "", literal=True)  # PostgreSQL cannot hold NUL
    return rows.with_columns(text.str.strip_chars().replace("", None))
