"""Each venue's strongest links to other venues, in a table of fixed width."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.saving import Arrays
from recommender.visits import Floats, Numbers

CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Links:
    targets: Numbers  # venues by width
    weights: Floats

    @classmethod
    def strongest(cls, rows: Callable[[slice], Floats], venue_count: int, width: int) -> Self:
        """`rows` gives a block of the venues-by-venues matrix, which is never held whole."""
        width = min(width, venue_count)
        links = cls(np.zeros((venue_count, width), np.int32), np.zeros((venue_count, width), np.float32))
        height = max(CELLS_AT_ONCE // max(venue_count, 1), 1)
        for start in range(0, venue_count, height):
            part = slice(start, min(start + height, venue_count))
            block = rows(part)
            np.fill_diagonal(block[:, start:], 0)
            links.targets[part] = np.argpartition(-block, width - 1, axis=1)[:, :width]
            links.weights[part] = np.take_along_axis(block, links.targets[part], axis=1)
        return links

    def named(self, name: str) -> Arrays:
        return {f"{name}_targets": self.targets, f"{name}_weights": self.weights}

    @classmethod
    def read(cls, arrays: Arrays, name: str) -> Self:
        return cls(arrays[f"{name}_targets"], arrays[f"{name}_weights"])

    def spread(self, sources: Numbers, weights: Floats) -> Floats:
        """For every venue, the weighted sum of the links that reach it from the sources."""
        flow = self.weights[sources] * weights[:, None]
        return np.bincount(self.targets[sources].ravel(), flow.ravel(), len(self.targets))

    def between(self, sources: Numbers, venues: Numbers) -> Floats:
        """The links' weights, as sources by venues."""
        columns = np.full(len(self.targets), len(venues))
        columns[venues] = np.arange(len(venues))
        table = np.zeros((len(sources), len(venues) + 1), np.float32)
        table[np.arange(len(sources))[:, None], columns[self.targets[sources]]] = self.weights[sources]
        return table[:, columns[venues]]
