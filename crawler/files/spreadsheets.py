"""Writes CSV that a spreadsheet opens without running any of it, and takes that guard off again."""

from typing import TextIO

import polars as pl

ROWS_AT_ONCE = 20_000

# Text that already starts with apostrophes gets one more, so that taking one off is always right.
_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
# An id such as -4-MzST67P can call nothing, and the programs that join on it need it as it is.
_PLAIN_ID = r"^-[\w-]*$"


def write_csv(rows: pl.DataFrame, file: TextIO, *, header: bool = True) -> None:
    """Lists are joined by `;`. Numbers and booleans are written as they are."""
    rows = rows.with_columns(pl.col(pl.List(pl.String)).list.join(";"))
    rows = rows.with_columns(_guarded(name) for name, dtype in rows.schema.items() if dtype == pl.String)
    if header:
        file.write(rows.clear().write_csv())
    for part in rows.iter_slices(ROWS_AT_ONCE):
        file.write(part.write_csv(include_header=False))


def unguarded(cells: pl.Expr) -> pl.Expr:
    return pl.when(cells.str.contains(f"^'{_FORMULA}")).then(cells.str.slice(1)).otherwise(cells)


def _guarded(name: str) -> pl.Expr:
    cells = pl.col(name)
    risky = cells.str.contains(f"^{_FORMULA}")
    if name.endswith("_id"):
        risky &= ~cells.str.contains(_PLAIN_ID)
    return pl.when(risky).then("'" + cells).when(cells != "").then(cells).alias(name)
