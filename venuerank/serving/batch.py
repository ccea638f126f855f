"""Ranks for many queries: those of a file, or one for each user."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from crawler.files.cells import degrees
from crawler.files.dates import DateColumn
from crawler.files.sheets import ROW
from recommender.parameters import ParameterError, parse_query
from recommender.query import Query
from venuedata.errors import UserError
from venuedata.progress import Progress
from venuedata.times import Precision, written
from venuerank.queryfile import CellError, read_queries
from venuerank.serving import answers
from venuerank.serving.cards import SCORE_DIGITS
from venuerank.serving.served import Served

RANKED = {"query_id": pl.String, "rank": pl.Int64, "venue_id": pl.String, "score": pl.Float64}
ROWS_AT_ONCE = 10_000

# By parameter, where the column's name is another.
_COLUMNS = {"user": "user_id", "near": "lat,lon"}
_PLAIN = ("at", "within", "query", "category", "recent", "revisits", "k")


def read_batch(path: Path, zone: str, defaults: Mapping[str, Any]) -> dict[str, Query]:
    """Checks every row before any is ranked. `defaults` are parameters for the cells that are blank."""
    rows = read_queries(path, optional=["user_id", "lat", "lon", *_PLAIN])
    lat, lon = (pl.coalesce(degrees(pl.col(name), 180), name).fill_null("") for name in ("lat", "lon"))
    located = pl.any_horizontal(pl.col("lat", "lon").is_not_null())
    rows = rows.with_columns(_times(path, rows), near=pl.when(located).then(lat + "," + lon), user="user_id")
    queries = {}
    for row in rows.iter_rows(named=True):
        given = {name: row[name] for name in (*_COLUMNS, *_PLAIN) if row[name] is not None}
        try:
            queries[row["query_id"]] = parse_query(zone, **{**defaults, **given})
        except ParameterError as error:
            column = _COLUMNS.get(error.parameter, error.parameter)
            raise CellError(path, row["line"], column, error.fault) from None
    return queries


def ranked_frames(
    served: Served, queries: Iterable[tuple[str, Query]], total: int, name: str | None, *, live: bool
) -> Iterator[pl.DataFrame]:
    """`RANKED` rows in frames of bounded size; at least one frame. One release answers every query."""
    progress, waiting = Progress("Ranking", total), iter(queries)
    while True:
        rows: list[tuple[str, int, str, float]] = []
        with served.contents.workspace.store.reading() as connection:
            for query_id, query in waiting:
                _, ranking = answers.rank(connection, served, query, name, live=live)
                scores = ranking.scores[ranking.places].round(SCORE_DIGITS).tolist()
                ids = served.catalog.ids
                rows += [(query_id, n + 1, ids[venue], scores[n]) for n, venue in enumerate(ranking.venues)]
                progress.advance()
                if len(rows) >= ROWS_AT_ONCE:
                    break
        yield pl.DataFrame(rows, RANKED, orient="row")
        if len(rows) < ROWS_AT_ONCE:
            return


def _times(path: Path, rows: pl.DataFrame) -> pl.Series:
    """`at` in ISO 8601, where a spreadsheet has spelt it another way. Other cells stay as they are."""
    cells = rows.select(pl.col("line").alias(ROW), time="at")
    try:
        times = DateColumn(str(path), None, lambda: [cells]).read(cells)
    except UserError:
        doubt = "the order of day and month is in doubt; write times as 2026-03-31T19:00"
        raise UserError(f"{path}, column at: {doubt}.") from None
    times = times.with_columns(time=pl.col("clock") - pl.col("utc_offset").fill_null(0))
    spelt = pl.when(pl.col("utc_offset").is_null()).then(written().str.strip_suffix("Z")).otherwise(written())
    iso = times.select(pl.when(pl.col("precision") == Precision.SECOND.value).then(spelt)).to_series()
    return iso.fill_null(rows["at"]).alias("at")
