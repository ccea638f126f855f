"""Counts, for each venue, the reviews that speak of each term, context or theme."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recommender.text.arrays import Positions, rows_of
from recommender.text.tokens import Floats

NO_REVIEW = -1


@dataclass(frozen=True)
class Tally:
    """A sparse table of subjects by venues, ordered by subject and then by venue."""

    subjects: NDArray[np.uint32]  # sorted
    starts: Positions  # of each subject's cells, and the end of the last
    venue: NDArray[np.int32]
    count: NDArray[np.int32]  # of reviews
    strength: Floats  # how far the venue is known for the subject, up to 1
    quoted: NDArray[np.int32]  # the review to quote, or `NO_REVIEW`

    @classmethod
    def of(cls, cells: pl.DataFrame) -> Self:
        cells = cells.sort("subject", "venue")
        runs = cells["subject"].rle().struct.unnest()
        return cls(
            runs["value"].cast(pl.UInt32).to_numpy(),
            np.append(0, np.cumsum(runs["len"].to_numpy(), dtype=np.intp)),
            cells["venue"].cast(pl.Int32).to_numpy(),
            cells["count"].cast(pl.Int32).to_numpy(),
            cells["strength"].cast(pl.Float32).to_numpy(),
            cells["quoted"].cast(pl.Int32).fill_null(NO_REVIEW).to_numpy(),
        )

    @cached_property
    def cell_subjects(self) -> NDArray[np.uint32]:
        return np.repeat(self.subjects, np.diff(self.starts))

    def rarities(self, venues: int) -> NDArray[np.float64]:
        """The inverse document frequency of each cell's subject."""
        spread = np.diff(self.starts)
        return np.repeat(np.log((1 + venues) / spread), spread)

    def cells(self, subject: int) -> slice:
        (row,) = rows_of(self.subjects, np.array([subject], np.uint32))
        return slice(0, 0) if row < 0 else slice(self.starts[row], self.starts[row + 1])

    def spread(self, subject: int) -> int:
        """How many venues have the subject."""
        return len(self.venue[self.cells(subject)])
