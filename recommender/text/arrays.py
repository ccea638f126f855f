"""Operations on flat arrays that stand for many lists."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Positions = NDArray[np.intp]


def ranges(starts: Positions, ends: Positions) -> Positions:
    """The numbers of all the ranges, one range after another."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)


def rows_of(table: NDArray[Any], keys: NDArray[Any]) -> Positions:
    """Each key's place in a sorted table, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    rows = np.minimum(np.searchsorted(table, keys), len(table) - 1)
    return np.where(table[rows] == keys, rows, -1)


def listed(values: pl.Series, lengths: NDArray[Any]) -> pl.Series:
    """Cuts a series into consecutive lists of these lengths."""
    cuts = pl.DataFrame({"start": np.cumsum(lengths) - lengths, "length": lengths})
    if cuts.is_empty():
        return pl.Series(dtype=pl.List(values.dtype))
    return cuts.select(pl.lit(values).implode().list.slice("start", "length")).to_series()


def distinct_by_text(text: NDArray[np.intp], values: NDArray[Any], texts: int) -> pl.Series:
    """Each text's distinct 32-bit values, in ascending order."""
    pairs = distinct(text.astype(np.uint64) << np.uint64(32) | values.astype(np.uint64))
    lengths = np.bincount((pairs >> np.uint64(32)).astype(np.intp), minlength=texts)
    return listed(pl.Series(pairs.astype(np.uint32)), lengths)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """`np.unique` by sorting, which on millions of integers is many times faster than its hash table."""
    values = np.sort(values)
    return values[np.append(True, values[1:] != values[:-1])[: len(values)]]
