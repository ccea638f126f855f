"""Moves frames in and out of tables in bulk."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl
import sqlalchemy as sa

BATCH_ROWS = 50_000

_DTYPES: list[tuple[type, Any]] = [
    (sa.Boolean, pl.Boolean),
    (sa.Integer, pl.Int64),
    (sa.Float, pl.Float64),
    (sa.LargeBinary, pl.Binary),
    (sa.Date, pl.Date),
    (sa.String, pl.String),
]


def columns_of(query: sa.Select[Any] | sa.Table) -> dict[str, Any]:
    """The frame types of a query's or table's columns."""
    columns = query.c if isinstance(query, sa.Table) else query.selected_columns
    return {
        str(column.name): next(dtype for kind, dtype in _DTYPES if isinstance(column.type, kind))
        for column in columns
    }


def batches(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[pl.DataFrame]:
    """The query's rows in bounded memory."""
    columns = columns_of(query)
    with connection.execute(query, execution_options={"yield_per": BATCH_ROWS}) as result:
        # Rows are fetched a few at a time and die young, so the garbage collector never has to walk them.
        rows = chain.from_iterable(result.partitions(250))
        while cells := list(chain.from_iterable(islice(rows, BATCH_ROWS))):
            yield pl.DataFrame(
                {name: cells[at :: len(columns)] for at, name in enumerate(columns)}, schema=columns
            )


def read(connection: sa.Connection, query: sa.Select[Any]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=columns_of(query)), *batches(connection, query)])


def among(connection: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]) -> Any:
    """`column IN values` as one parameter, however many values there are."""
    listed = values.to_list() if isinstance(values, pl.Series) else list(values)
    if connection.dialect.name == "sqlite":
        return column.in_(sa.select(sa.func.json_each(json.dumps(listed)).table_valued("value").c.value))
    return column.in_(
        sa.select(sa.func.unnest(sa.cast(sa.literal(listed, sa.ARRAY(column.type)), sa.ARRAY(column.type))))
    )


def insert(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> None:
    """Appends the frame's columns that the table has."""
    if rows.is_empty():
        return
    filled = {column.name for column in rows if column.null_count() < rows.height}  # binding a null costs too
    rows = rows.select(column.name for column in table.c if column.name in filled)
    target = f'"{table.name}" ({", ".join(map(json.dumps, rows.columns))})'
    cursor: Any = connection.connection.cursor()
    for part in rows.iter_slices(BATCH_ROWS):
        if connection.dialect.name == "sqlite":
            values = part.with_columns(pl.col(pl.Date).cast(pl.String)).iter_rows()
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * rows.width)})", values)
        else:
            part = part.with_columns(pl.col(pl.Binary).bin.encode("hex").str.replace("^", "\\x"))
            part = part.cast({pl.Float32: pl.Float64})  # its shortest spelling is another double
            text = io.BytesIO()
            part.write_csv(text, include_header=False, quote_style="non_numeric")
            text.seek(0)
            cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", text, size=1 << 20)
    cursor.close()


def replace(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> None:
    """Writes rows into a table with a one-column key, over those that have the same key."""
    if rows.is_empty():
        return
    (key,) = table.primary_key
    connection.execute(table.delete().where(among(connection, key, rows[key.name])))
    insert(connection, table, rows)
