"""The box that a search explores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Values = dict[str, float]


@dataclass(frozen=True)
class Dimension:
    """One hyperparameter. Positions -1, 0 and 1 stand for `low`, `default` and `high`.

    The default lies at the origin because the eagles' swoop pulls towards it.
    """

    name: str
    low: float
    high: float
    default: float
    log: bool = False
    integer: bool = False

    def __post_init__(self) -> None:
        if not self.low <= self.default <= self.high or (self.log and self.low <= 0):
            raise ValueError(f"{self.name} needs low <= default <= high, and a positive low on a log scale")

    def value_at(self, position: float) -> float:
        end, share = self.high if position > 0 else self.low, abs(float(position))
        if self.log:
            value = self.default * math.pow(end / self.default, share)
        else:
            value = self.default + (end - self.default) * share
        value = min(max(value, self.low), self.high)
        return round(value) if self.integer else value


Space = Sequence[Dimension]


def values_at(space: Space, point: np.ndarray) -> Values:
    return {axis.name: axis.value_at(position) for axis, position in zip(space, point, strict=True)}
