"""Reads CSV and its kin as people save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

import polars as pl

from crawler.files.finding import MAX_ROW_CHARACTERS, File
from crawler.files.sheets import (
    BATCH_ROWS,
    BOOKKEEPING,
    HEADER_WITHIN_ROWS,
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
MAX_COLUMNS = 5_000
FIRST_BLOCK_CHARACTERS = 250_000
BLOCK_CHARACTERS = 8_000_000
WIDEST_PATTERN = 100  # columns; the pattern for a row of more is slow to compile

csv.field_size_limit(MAX_ROW_CHARACTERS)


class _Row(NamedTuple):
    line: int
    next_line: int
    cells: list[str]
    fault: str | None = None
    raw: str | None = None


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
    cells, separator, number = max(
        readings,
        key=lambda reading: (
            header_strength(reading[0], is_column_name) if header else (len(reading[0]), True)
        ),
        default=([], ",", 0),
    )
    if len(cells) > MAX_COLUMNS:
        raise UserError(f"{file.name} has more than {MAX_COLUMNS:,} columns.")
    if header:
        return Dialect(column_names(cells), separator, encoding, number + 1)
    return Dialect(column_names([None] * len(cells)), separator, encoding)


def _batches(file: File, dialect: Dialect) -> Iterator[pl.DataFrame]:
    """Polars reads the blocks that are well formed, which it does fast, and the others go row by row."""
    with file.text(dialect.encoding) as text:
        lines = file.lines_left(text)
        number = 1 + len(list(islice(lines, dialect.first_line)))
        if not (block := _block(text, lines, FIRST_BLOCK_CHARACTERS)):
            yield _frame([], dialect)
        while block:
            if _is_well_formed(block, dialect):
                parts = _parsed(block, dialect, number).iter_slices(BATCH_ROWS)
                yield from (_finished(rows) for rows in parts)
                number += block.count("\n")
            else:
                for rows in batched(_rows(block, lines, dialect, number), lambda _: 0):
                    yield _frame(rows, dialect)
                    number = rows[-1].next_line
            block = _block(text, lines, BLOCK_CHARACTERS)


def _block(text: IO[str], lines: Iterator[str], size: int) -> str:
    """Whole lines, ending outside quotation marks unless one is astray."""
    parts = [text.read(size), next(lines, "")]
    quotes, added = parts[0].count('"') + parts[1].count('"'), 0
    while quotes % 2 and added < size and (line := next(lines, "")):
        parts.append(line)
        quotes, added = quotes + line.count('"'), added + len(line)
    return "".join(parts)


def _is_well_formed(block: str, dialect: Dialect) -> bool:
    """RFC 4180, with every row as wide as the header."""
    if not dialect.quoted or not 1 < len(dialect.columns) <= WIDEST_PATTERN:
        return False
    cell = f'(?:"(?:[^"]|"")*"|[^"{dialect.separator}\r\n]*)'
    row = f"{cell}(?:[{dialect.separator}]{cell}){{{len(dialect.columns) - 1}}}"
    return pl.Series([block]).str.contains(rf"\A(?:{row}\r?\n)+\z").item()


def _parsed(block: str, dialect: Dialect, first_line: int) -> pl.DataFrame:
    schema = dict.fromkeys(dialect.columns, pl.String)
    # The empty first line keeps Polars from taking a cell's first letters for the mark of a compression.
    rows = pl.read_csv(
        b"\n" + block.encode(), schema=schema, separator=dialect.separator, has_header=False, skip_lines=1
    )
    heights = 1 + pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int64)
    return rows.with_columns((first_line + heights.cum_sum() - heights).alias(ROW))


def _frame(rows: list[_Row], dialect: Dialect) -> pl.DataFrame:
    schema = BOOKKEEPING | dict.fromkeys(dialect.columns, pl.String)
    return _finished(
        pl.DataFrame([(row.line, row.fault, row.raw, *row.cells) for row in rows], schema, orient="row")
    )


def _finished(rows: pl.DataFrame) -> pl.DataFrame:
    return tidied(rows.with_columns(unguarded(pl.exclude(*BOOKKEEPING))))


def _rows(block: str, later: Iterator[str], dialect: Dialect, number: int) -> Iterator[_Row]:
    """Rows as wide as the header. A stray quotation mark costs its own line at most, not those after it."""
    width, adrift = len(dialect.columns), False
    pending = deque(io.StringIO(block, newline=""))
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := pending.popleft() if pending else next(later, ""):
            taken.append(line)
            yield line

    quote = '"' if dialect.quoted else None
    parse = partial(
        csv.reader, delimiter=dialect.separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    reader = parse(feed())
    while pending:
        taken.clear()
        try:
            cells: list[str] | None = next(reader)
        except csv.Error:
            pending.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells, reader = _mended(taken[0], dialect), parse(feed())
        line, number = number, number + len(taken)
        if cells is not None and len(cells) == width:
            adrift = False
            yield _Row(line, number, cells)
        elif fault := _fault(cells, width, adrift):
            adrift = adrift or cells is None
            yield _Row(line, number, [""] * width, fault, "".join(taken).rstrip("\r\n"))
        else:
            yield _Row(line, number, [*(cells or ()), *[""] * width][:width])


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
