"""The files of `recommend --batch`, `predict` and `analyze`: one query a row, known by its `query_id`."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from crawler.files.cells import are_float_ids
from crawler.files.reading import read_table
from crawler.files.spreadsheets import write_csv
from venuedata.errors import UserError
from venuedata.tables import conform

log = logging.getLogger(__name__)


class CellError(UserError):
    def __init__(self, path: Path, line: int, column: str, fault: str) -> None:
        super().__init__(f"{path}, line {line}, column {column}: {fault}.")


def read_queries(path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()) -> pl.DataFrame:
    """`query_id` and the named columns as text, with blanks as nulls, and each row's `line`.

    A required column must be in the header; its cells may be blank.
    """
    names = ["query_id", *required, *optional]
    rows = _table(path, names)
    found = [name for name in rows.columns if name != "line"]
    if missing := [name for name in ("query_id", *required) if name not in found]:
        has = f"its columns are {', '.join(found)[:200]}" if found else "it is empty"
        raise UserError(f"{path} needs a column named {missing[0]}; {has}.")
    if unread := [name for name in found if name not in names and rows[name].count()]:
        log.warning("%s: these columns are not read: %s", path, ", ".join(unread))
    for line in rows.filter(pl.col("query_id").is_null())["line"]:
        raise CellError(path, line, "query_id", "it is blank")
    firsts = rows.select("query_id", "line", first=pl.col("line").first().over("query_id"))
    for query_id, line, first in firsts.filter(pl.col("line") != pl.col("first")).iter_rows():
        raise CellError(path, line, "query_id", f'"{query_id[:40]}" is also on line {first}')
    floats = [
        name for name in ("user_id", "venue_id", "recent") if name in found and are_float_ids(rows[name])
    ]
    rows = rows.with_columns(pl.col(floats).str.strip_suffix(".0"))
    return conform(rows, dict.fromkeys(names, pl.String) | {"line": pl.Int64})


def write_answers(answers: pl.DataFrame, *, header: bool = True) -> None:
    """To standard output, as CSV that is safe to open in a spreadsheet."""
    write_csv(answers, sys.stdout, header=header)


def _table(path: Path, names: list[str]) -> pl.DataFrame:
    if not path.is_fifo():
        return read_table(path, names)
    with TemporaryDirectory() as folder:  # the reader opens a file twice, and a pipe gives its rows once
        copy = Path(folder, path.name)
        copy.write_bytes(path.read_bytes())
        return read_table(copy, names)
