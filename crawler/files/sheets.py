"""What every format is read into: batches of rows whose cells are text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
IsColumnName = Callable[[str], bool]

ROW = "#row"  # the line, or the place in a list, at which the user finds the row
FAULT = "#fault"  # why the row cannot be used
RAW = "#raw"  # a row that could not be divided into cells, as it was written
BOOKKEEPING = {ROW: pl.Int64, FAULT: pl.String, RAW: pl.String}
INDEX = "#index"  # within the batch, added in cleaning: one line of JSON may give many rows

SAMPLE_ROWS = 2_000
BATCH_ROWS = 50_000
BATCH_CHARACTERS = 16_000_000
HEADER_WITHIN_ROWS = 30


@dataclass(frozen=True)
class Sheet:
    """One table of a file. `batches` may be called again, and then starts over."""

    name: str
    batches: Callable[[], Iterator[pl.DataFrame]]
    nest: str = ""  # the key of the list that holds its rows, where they repeat their parent's columns


def batched(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists of bounded size. The first is small, because it alone is read to tell what a sheet holds."""
    batch, size, limit = [], 0, SAMPLE_ROWS
    for item in items:
        batch.append(item)
        size += characters(item)
        if len(batch) >= limit or size >= BATCH_CHARACTERS:
            yield batch
            batch, size, limit = [], 0, BATCH_ROWS
    if batch or limit == SAMPLE_ROWS:
        yield batch


def header_strength(cells: Sequence[str | None], is_column_name: IsColumnName) -> tuple[int, bool]:
    """Greatest for the header among a file's first rows, which may begin with titles."""
    filled = {cell for cell in cells if cell and cell.strip()}
    return sum(map(is_column_name, filled)), len(filled) > 1


def column_names(header: Sequence[str | None]) -> list[str]:
    """Distinct names. A blank or repeated one is known by its column's number."""
    names: list[str] = []
    taken = {*BOOKKEEPING, INDEX}
    for number, cell in enumerate(header, 1):
        name = (cell or "").strip() or str(number)
        while name in taken or name == "*" or name.startswith("^"):  # Polars reads these two as patterns
            name = f"{number} {name}"
        names.append(name)
        taken.add(name)
    return names


def cell_columns(rows: pl.DataFrame) -> list[str]:
    return [name for name in rows.columns if name not in (*BOOKKEEPING, INDEX)]


def tidied(rows: pl.DataFrame) -> pl.DataFrame:
    """Trims cells, makes blank ones null and leaves out empty rows."""
    missing = (pl.lit(None, dtype).alias(name) for name, dtype in BOOKKEEPING.items() if name not in rows)
    cells = pl.exclude(*BOOKKEEPING)
    rows = rows.with_columns(missing).with_columns(cells.str.strip_chars())
    rows = rows.with_columns(pl.when(cells != "").then(cells))
    return rows.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
