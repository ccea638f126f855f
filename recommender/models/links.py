"""Each venue's strongest links to other venues, in a table of fixed width."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from recommender.saving import Arrays
from recommender.visits import Floats, Numbers
from venuedata.parts import Engine, locally
from venuedata.tables import Columns

CELLS_AT_ONCE = 4_000_000
COLUMNS: Columns = {"target": pl.Int32, "weight": pl.Float32}


@dataclass(frozen=True)
class Links:
    targets: Numbers  # venues by width
    weights: Floats

    @classmethod
    def strongest(
        cls, rows: Callable[[slice], Floats], venue_count: int, width: int, engine: Engine = locally
    ) -> Self:
        """`rows` gives a block of the venues-by-venues matrix, which is never held whole."""
        width = min(width, venue_count)

        def work(part: pl.DataFrame) -> pl.DataFrame:
            start = part["venue"][0]
            block = rows(slice(start, start + len(part)))
            np.fill_diagonal(block[:, start:], 0)
            targets = np.argpartition(-block, width - 1, axis=1)[:, :width]
            weights = np.take_along_axis(block, targets, axis=1)
            return pl.DataFrame({"target": targets.ravel(), "weight": weights.ravel()}, COLUMNS)

        venues, height = (
            pl.DataFrame({"venue": np.arange(venue_count)}),
            CELLS_AT_ONCE // (venue_count + 1) + 1,
        )
        links = pl.concat([pl.DataFrame(schema=COLUMNS), *engine(work, venues, height, COLUMNS)])
        return cls(*(links[name].to_numpy().reshape(venue_count, width) for name in COLUMNS))

    def named(self, name: str) -> Arrays:
        return {f"{name}_targets": self.targets, f"{name}_weights": self.weights}

    @classmethod
    def read(cls, arrays: Arrays, name: str) -> Self:
        return cls(arrays[f"{name}_targets"], arrays[f"{name}_weights"])

    def spread(self, sources: Numbers, weights: Floats) -> Floats:
        """For every venue, the weighted sum of the links that reach it from the sources."""
        flow = self.weights[sources] * weights[:, None]
        return np.bincount(self.targets[sources].ravel(), flow.ravel(), len(self.targets)).astype(
            float, copy=False
        )

    def between(self, sources: Numbers, venues: Numbers) -> Floats:
        """The links' weights, as sources by venues."""
        columns = np.full(len(self.targets), len(venues))
        columns[venues] = np.arange(len(venues))
        table = np.zeros((len(sources), len(venues) + 1), np.float32)
        table[np.arange(len(sources))[:, None], columns[self.targets[sources]]] = self.weights[sources]
        return table[:, columns[venues]]
