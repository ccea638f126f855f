"""Work that can be done a part at a time, here or on a cluster."""

from collections.abc import Callable, Iterator
from typing import Protocol

import polars as pl

from venuedata.tables import Columns

Work = Callable[[pl.DataFrame], pl.DataFrame]


class Engine(Protocol):
    def __call__(self, work: Work, rows: pl.DataFrame, size: int, columns: Columns) -> Iterator[pl.DataFrame]:
        """Calls `work` on each `size` rows, and yields its results, which have `columns`, in order.

        `work` may be sent to another machine, and may be called twice for one part.
        """


def locally(work: Work, rows: pl.DataFrame, size: int, columns: Columns) -> Iterator[pl.DataFrame]:
    return map(work, rows.iter_slices(size))
