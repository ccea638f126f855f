"""Minimises a costly function: the budget, the record of trials, and random search."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.tuning.space import Space, Values, values_at
from venuedata.progress import Progress

Objective = Callable[[Values], float]
Proposals = Generator[np.ndarray, float, None]
"""Yields points of [-1, 1]ⁿ without end, and is sent the loss at each."""
Strategy = Callable[[int, int, np.random.Generator], Proposals]
"""Makes the proposals from the number of dimensions, the budget and a source of randomness."""

MOST_REPEATS = 200  # in a row; by then the search has converged, or tried all of a space of integers


@dataclass(frozen=True)
class Trial:
    values: Values
    loss: float

    @classmethod
    def of(cls, values: Values, objective: Objective) -> Self:
        loss = float(objective(values))
        return cls(values, math.inf if math.isnan(loss) else loss)


@dataclass(frozen=True)
class Search:
    trials: tuple[Trial, ...]  # in order; the first is the defaults

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.loss)


def minimise(objective: Objective, space: Space, budget: int, strategy: Strategy, seed: int = 0) -> Search:
    """Calls the objective at most `budget` times, never twice with the same values. NaN is the worst loss."""
    if budget < 1:
        raise ValueError("a search needs a budget of at least one evaluation")
    proposals = strategy(len(space), budget, np.random.default_rng(seed))
    progress = Progress("Settings tried", budget)
    trials: dict[tuple[float, ...], Trial] = {}
    point, repeats = next(proposals), 0
    while len(trials) < budget and repeats < MOST_REPEATS:
        values = values_at(space, point)
        key = tuple(values.values())
        repeats = repeats + 1 if key in trials else 0
        if not repeats:
            trials[key] = Trial.of(values, objective)
            progress.advance()
        point = proposals.send(trials[key].loss)
    return Search(tuple(trials.values()))


def random_search(objective: Objective, space: Space, budget: int, seed: int = 0) -> Search:
    return minimise(objective, space, budget, _at_random, seed)


def _at_random(dimensions: int, _budget: int, random: np.random.Generator) -> Proposals:
    yield np.zeros(dimensions)
    while True:
        yield random.uniform(-1, 1, dimensions)
