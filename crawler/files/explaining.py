"""Shows how a sheet is read, for a dry run."""

from dataclasses import dataclass

import polars as pl

from crawler.files.cleaning import Cleaner
from crawler.files.sheets import INDEX, cell_columns
from venuedata.times import written


@dataclass(frozen=True)
class Explanation:
    readings: list[tuple[str, str, str, str]]  # a field, its column, its first cell and that cell's value
    unread: list[str]  # columns


def explain(cleaner: Cleaner) -> Explanation:
    """Reads the sheet's first batch once more."""
    batch = next(cleaner.batches(), None)
    if batch is None:
        return Explanation([(name, column, "", "") for name, column in cleaner.columns.items()], [])
    values = with_written_time(getattr(batch.records, cleaner.kind))
    readings = []
    for name, column in cleaner.columns.items():
        value = pl.col(name) if name in values else pl.lit(None)
        pairs = (
            batch.cells.select(INDEX, cell=column)
            .drop_nulls()
            .join(values.select(INDEX, value=value), on=INDEX, maintain_order="left")
        )
        _, cell, read = pairs.row(0) if pairs.height else (0, "", None)
        readings.append(
            (
                name,
                column,
                cell,
                "; ".join(read) if isinstance(read, list) else "" if read is None else str(read),
            )
        )
    return Explanation(
        readings, [name for name in cell_columns(batch.cells) if name not in cleaner.columns.values()]
    )


def with_written_time(values: pl.DataFrame) -> pl.DataFrame:
    """A time without an offset is shown without one: it will be local to its venue."""
    if "clock" not in values:
        return values
    values = values.with_columns(time=pl.col("clock") - pl.col("utc_offset").fill_null(0))
    local = pl.col("utc_offset").is_null()
    return values.with_columns(time=pl.when(local).then(written().str.strip_suffix("Z")).otherwise(written()))
