"""Reads CSV and its kin as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import polars as pl

from crawler.files.finding import MAX_ROW_CHARACTERS, File
from crawler.files.sheets import (
    FAULT,
    HEADER_WITHIN_ROWS,
    RAW,
    ROW,
    IsColumnName,
    Sheet,
    batched,
    column_names,
    header_strength,
    tidied,
)
from crawler.files.spreadsheets import unguarded
from venuedata.errors import UserError

SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_ROW_CHARACTERS)

_Row = tuple[int, list[str], int, str | None, str | None]  # line, cells, characters, fault, raw text


@dataclass(frozen=True)
class Dialect:
    columns: list[str]
    separator: str
    encoding: str
    first_line: int = 0  # of the data, from 0
    quoted: bool = True


def delimited_sheet(file: File, dialect: Dialect) -> Sheet:
    return Sheet(file.name, partial(_batches, file, dialect))


def dialect_of(file: File, encoding: str, is_column_name: IsColumnName, *, header: bool = True) -> Dialect:
    """The separator and the header line are those under which most column names are recognised."""
    lines = list(islice(file.lines(encoding), HEADER_WITHIN_ROWS))
    if lines and lines[0].count("\x00") > 1:
        raise UserError(
            f"{file.name} is not {encoding} text. If it is text at all, try --encoding utf-16-le."
        )
    readings = [
        (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), separator, number)
        for number, line in enumerate(lines)
        for separator in SEPARATORS
    ]
    if not header:
        cells, separator, _ = max(readings, key=lambda reading: len(reading[0]), default=([], ",", 0))
        return Dialect(column_names([None] * len(cells)), separator, encoding)
    cells, separator, number = max(
        readings, key=lambda reading: header_strength(reading[0], is_column_name), default=([], ",", 0)
    )
    return Dialect(column_names(cells), separator, encoding, number + 1)


def _batches(file: File, dialect: Dialect) -> Iterator[pl.DataFrame]:
    lines = islice(file.lines(dialect.encoding), dialect.first_line, None)
    for batch in batched(_rows(lines, dialect), lambda row: row[2]):
        numbers, cells, _, faults, raws = zip(*batch, strict=True) if batch else [()] * 5
        columns = zip(*cells, strict=True) if batch else [()] * len(dialect.columns)
        rows = pl.DataFrame(
            [
                pl.Series(name, column, pl.String)
                for name, column in zip(dialect.columns, columns, strict=True)
            ]
        )
        yield tidied(
            rows.with_columns(unguarded(pl.all())).hstack(
                [
                    pl.Series(ROW, numbers, pl.Int64),
                    pl.Series(FAULT, faults, pl.String),
                    pl.Series(RAW, raws, pl.String),
                ]
            )
        )


def _rows(lines: Iterator[str], dialect: Dialect) -> Iterator[_Row]:
    """Rows as wide as the header. A stray quotation mark costs its own line at most, not those after it."""
    width, number, adrift = len(dialect.columns), dialect.first_line + 1, False
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    quoting = csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE
    parse = partial(
        csv.reader, delimiter=dialect.separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    reader = parse(feed())
    while True:
        taken.clear()
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells, reader = _mended(taken[0], dialect), parse(feed())
        text = "".join(taken)
        if cells is not None and len(cells) == width:
            adrift = False
            yield number, cells, len(text), None, None
        elif fault := _fault(cells, width, adrift):
            adrift = adrift or cells is None
            yield number, [""] * width, len(text), fault, text.rstrip("\r\n")
        else:
            yield number, [*(cells or ()), *[""] * width][:width], len(text), None, None
        number += len(taken)


def _fault(cells: list[str] | None, width: int, adrift: bool) -> str | None:
    """A row may end with too few or too many empty cells. After a broken row, short ones are its shreds."""
    if cells is None:
        return "a quotation mark is not closed"
    if "".join(cells[width:]).strip():
        return "more cells than the header has"
    if len(cells) < width and (adrift or 2 * len(cells) <= width) and "".join(cells).strip():
        return "fewer cells than the header has"
    return None


def _mended(line: str, dialect: Dialect) -> list[str] | None:
    """Reads a line that has spaces after closing quotes, backslashes before inner ones, or no quoting."""
    separator = dialect.separator
    closed = re.sub(f'" +(?=[{separator}\r\n]|$)', '"', line).replace('\\"', '""')
    with suppress(csv.Error):
        return next(csv.reader([closed], delimiter=separator, skipinitialspace=True, strict=True))
    cells = line.rstrip("\r\n").split(separator)
    return cells if len(cells) == len(dialect.columns) else None
