"""Sums over any stretch of any group's past, for a million events at once."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from venuedata.times import UNDATED

Integers = NDArray[np.int64]

_TIME_BITS = 38  # room for every second from before UNDATED until the year 6000


def groups_of(rows: pl.DataFrame, *keys: str) -> Integers:
    """A small number for each row, equal where the keys are. Nulls are equal to each other."""
    hashes = rows.select(keys).hash_rows()
    return hashes.rank("dense").to_numpy().astype(np.int64)


class Timeline:
    """Events, given in the order of time, arranged by group and then by time."""

    def __init__(self, groups: Integers, times: Integers) -> None:
        self.order = np.argsort(groups, kind="stable")
        self.groups, self.times = groups[self.order], times[self.order]
        self._keys = _key(self.groups, self.times)

    def position(self, groups: Integers, times: Integers) -> Integers:
        """Where each group's first event at or after each time is, or would be."""
        return np.searchsorted(self._keys, _key(groups, times))

    def totals(self, values: NDArray[np.generic], start: int, end: int) -> Integers:
        """For each event, the sum of its group's `values` from `start` until `end` seconds before it."""
        running = np.concatenate([[0], np.cumsum(values[self.order], dtype=np.int64)])
        first, last = (self.position(self.groups, self.times - back) for back in (start, end))
        totals = np.empty(len(self.order), np.int64)
        totals[self.order] = running[last] - running[first]
        return totals


def _key(groups: Integers, times: Integers) -> Integers:
    return (groups << _TIME_BITS) + np.maximum(times - UNDATED, 0)
