"""What a text model read in each text. A row holds hashes and scores, and never the text or its author."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
import polars as pl
import sqlalchemy as sa
from sqlalchemy import BigInteger, Column, Double, LargeBinary, Table, Text

from recommender.text.analysis import ANALYSIS, ASPECT_COLUMNS
from recommender.text.arrays import listed
from venuedata.tables import conform
from venuerank.store import frames, schema

NAME_LISTS, NUMBER_LISTS = ("contexts", "contexts_against"), ("terms", "themes")
NUMBER = np.dtype("<u4")
KEYED = {"text_hash": pl.Int64, **ANALYSIS}

analyses = Table(
    "analyses",
    schema.metadata,
    Column("model", Text, primary_key=True),
    Column("text_hash", BigInteger, primary_key=True),
    Column("language", Text),
    *(Column(name, Double) for name in ("score", *ASPECT_COLUMNS)),
    *(Column(name, Text) for name in NAME_LISTS),
    *(Column(name, LargeBinary) for name in NUMBER_LISTS),
)


def analysed_hashes(connection: sa.Connection, model: str) -> pl.Series:
    return frames.read(
        connection, sa.select(analyses.c.text_hash).where(analyses.c.model == model)
    ).to_series()


def read_texts(connection: sa.Connection, review_ids: pl.Series) -> pl.DataFrame:
    """The reviews' present `text` and its `text_hash`, in order of `review_id`."""
    table = schema.reviews.c
    wanted = frames.among(connection, table.review_id, review_ids) & table.text_hash.is_not(None)
    query = sa.select(table.review_id, table.text_hash, table.text).where(wanted)
    return frames.read(connection, query).sort("review_id")


def write_analyses(connection: sa.Connection, model: str, rows: pl.DataFrame) -> None:
    """Takes `text_hash` and the columns of `ANALYSIS`, and replaces what the model said of those texts."""
    packed = rows.with_columns(
        pl.col(NAME_LISTS).list.join(";"),
        *(_packed(rows[name]) for name in NUMBER_LISTS),
        model=pl.lit(model),
    )
    again = frames.among(connection, analyses.c.text_hash, rows["text_hash"])
    connection.execute(analyses.delete().where(analyses.c.model == model, again))
    frames.insert(connection, analyses, packed)


def read_analyses(connection: sa.Connection, model: str) -> pl.DataFrame:
    query = sa.select(*(analyses.c[name] for name in KEYED)).where(analyses.c.model == model)
    names = pl.col(NAME_LISTS).str.extract_all("[^;]+")
    parts = (
        conform(part.with_columns(names, *(_unpacked(part[name]) for name in NUMBER_LISTS)), KEYED)
        for part in frames.batches(connection, query)
    )
    return pl.concat([pl.DataFrame(schema=KEYED), *parts])


def drop_orphaned_analyses(connection: sa.Connection) -> int:
    """Deletes the analyses of texts that no stored review has, and returns how many."""
    stored = frames.read(connection, sa.select(schema.reviews.c.text_hash)).to_series().drop_nulls()
    known = frames.read(connection, sa.select(analyses.c.text_hash)).to_series()
    orphans = known.filter(~known.is_in(stored.implode())).unique()
    if orphans.is_empty():
        return 0
    return connection.execute(
        analyses.delete().where(frames.among(connection, analyses.c.text_hash, orphans))
    ).rowcount


def drop_analyses_except(connection: sa.Connection, models: Collection[str]) -> None:
    connection.execute(analyses.delete().where(analyses.c.model.not_in(models)))


def _packed(lists: pl.Series) -> pl.Series:
    data = lists.explode().drop_nulls().to_numpy().astype(NUMBER).tobytes()
    ends = (lists.list.len().cum_sum() * NUMBER.itemsize).to_list()
    return pl.Series(lists.name, [data[start:end] for start, end in pairwise([0, *ends])], pl.Binary)


def _unpacked(packed: pl.Series) -> pl.Series:
    numbers = pl.Series(np.frombuffer(b"".join(packed.to_list()), NUMBER))
    return listed(numbers, packed.bin.size().to_numpy().astype(np.intp) // NUMBER.itemsize).alias(packed.name)
