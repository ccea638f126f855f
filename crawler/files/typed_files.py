"""Reads Excel workbooks and Parquet, whose cells have types, into the text that every other format gives."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import NamedTemporaryFile
from typing import Any

import fastexcel
import polars as pl

from crawler.files.finding import File
from crawler.files.objects import object_sheets
from crawler.files.sheets import (
    BATCH_ROWS,
    HEADER_WITHIN_ROWS,
    ROW,
    IsColumnName,
    Sheet,
    column_names,
    header_strength,
    tidied,
)
from venuedata.errors import UserError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")


def workbook_sheets(file: File, _encoding: str, is_column_name: IsColumnName) -> list[Sheet]:
    """Each visible worksheet. It is read whole, as its format demands, and holds a million rows at most."""
    with _workbook(file) as book:
        names = [name for name in book.sheet_names if book.load_sheet(name, n_rows=0).visible == "visible"]
    return [
        Sheet(
            f"{file.name} ({name})" if len(names) > 1 else file.name,
            partial(_worksheet, file, name, is_column_name),
        )
        for name in names
    ]


def parquet_sheets(file: File, _encoding: str, _: IsColumnName) -> list[Sheet]:
    with _parquet(file) as table:
        nested = any(dtype.is_nested() for dtype in table.collect_schema().dtypes())
    return (
        object_sheets(file.name, partial(_objects, file))
        if nested
        else [Sheet(file.name, partial(_flat, file))]
    )


@contextmanager
def _workbook(file: File) -> Iterator[fastexcel.ExcelReader]:
    with file.binary() as stream:
        try:
            yield fastexcel.read_excel(stream.read())
        except fastexcel.FastExcelError as error:
            raise UserError(
                f"{file.name} is not a readable workbook: {str(error).splitlines()[0]}."
            ) from None


def _worksheet(file: File, name: str, is_column_name: IsColumnName) -> Iterator[pl.DataFrame]:
    with _workbook(file) as book:
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    if cells.is_empty():
        yield pl.DataFrame()
        return
    top = cells.head(HEADER_WITHIN_ROWS).rows()
    header = max(range(len(top)), key=lambda number: header_strength(top[number], is_column_name))
    rows = cells.slice(header + 1).rename(dict(zip(cells.columns, column_names(top[header]), strict=True)))
    rows = tidied(_days_without_midnight(rows).with_columns(_numbered(header + 2)))
    yield from rows.iter_slices(BATCH_ROWS) if rows.height else [rows]


def _days_without_midnight(rows: pl.DataFrame) -> pl.DataFrame:
    """These formats cannot tell a day from its first second, or a time from that time on their first day."""
    cells = pl.all().str.replace(r"^1899-12-3[01] ", "")
    all_days = cells.str.contains(r"^\d{4}-\d\d-\d\d 00:00:00$").all()
    return rows.select(pl.when(all_days).then(cells.str.head(10)).otherwise(cells))


def _numbered(first: int) -> pl.Expr:
    return (pl.int_range(pl.len()) + first).alias(ROW)


@contextmanager
def _parquet(file: File) -> Iterator[pl.LazyFrame]:
    # Polars streams only from a path, which a file in an archive or under compression lacks.
    with file.binary() as stream, NamedTemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        try:
            yield pl.scan_parquet(copy.name, glob=False).select(pl.exclude(pl.Binary))
        except pl.exceptions.PolarsError as error:
            raise UserError(f"{file.name} is not readable Parquet: {str(error).splitlines()[0]}.") from None


def _slices(file: File) -> Iterator[tuple[int, pl.DataFrame]]:
    with _parquet(file) as table:
        for start in range(0, table.select(pl.len()).collect().item() or 1, BATCH_ROWS):
            yield start + 1, table.slice(start, BATCH_ROWS).collect()


def _flat(file: File) -> Iterator[pl.DataFrame]:
    for first, rows in _slices(file):
        rows.columns = column_names(rows.columns)
        cells = rows.select(_as_text(name, dtype) for name, dtype in rows.schema.items())
        yield tidied(cells.with_columns(_numbered(first)))


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_temporal():
        return pl.col(name).dt.to_string()
    text = pl.col(name).cast(pl.String)
    return text.str.strip_suffix(".0") if dtype.is_float() else text  # pandas makes floats of ids with gaps


def _objects(file: File) -> Iterator[tuple[int, Any]]:
    for first, rows in _slices(file):
        yield from enumerate(rows.iter_rows(named=True), first)
