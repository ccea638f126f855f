"""Bald Eagle Search, with the moves and constants of Alsattar, Zaidan and Zaidan (2020)."""

import math
from collections.abc import Iterator

import numpy as np

from recommender.tuning.search import Objective, Proposals, Search, minimise
from recommender.tuning.space import Space

REACH = 2.0  # α
TURNS = 10.0  # a
SPIRAL_WIDTH = 1.5  # R
PULL = 2.0  # c₁ and c₂


def bald_eagle_search(objective: Objective, space: Space, budget: int, seed: int = 0) -> Search:
    """Minimises the objective. The defaults are tried first, so the result is never worse than they are."""
    return minimise(objective, space, budget, _hunt, seed)


class _Flock:
    """Each stage yields one move an eagle, worked out after the moves before it were kept or dropped."""

    def __init__(self, size: int, dimensions: int, random: np.random.Generator) -> None:
        self.random = random
        self.places = np.vstack([np.zeros(dimensions), random.uniform(-1, 1, (size - 1, dimensions))])
        self.losses = np.full(size, np.inf)

    @property
    def best(self) -> np.ndarray:
        return self.places[self.losses.argmin()]

    def select(self) -> Iterator[np.ndarray]:
        mean = self.places.mean(axis=0)
        for place in self.places:
            yield self.best + REACH * self.random.random(len(place)) * (mean - place)

    def search(self) -> Iterator[np.ndarray]:
        mean, angles = self.places.mean(axis=0), self._angles()
        radii = angles + SPIRAL_WIDTH * self.random.random(len(angles))
        x, y = _scaled(radii * np.sin(angles)), _scaled(radii * np.cos(angles))
        for eagle, place in enumerate(self.places):
            following = self.places[(eagle + 1) % len(self.places)]
            yield place + y[eagle] * (place - following) + x[eagle] * (place - mean)

    def swoop(self) -> Iterator[np.ndarray]:
        mean, angles = self.places.mean(axis=0), self._angles()
        x, y = _scaled(angles * np.sinh(angles)), _scaled(angles * np.cosh(angles))
        for eagle, place in enumerate(self.places):
            dive = x[eagle] * (place - PULL * mean) + y[eagle] * (place - PULL * self.best)
            yield self.random.random(len(place)) * self.best + dive

    def _angles(self) -> np.ndarray:
        return TURNS * np.pi * self.random.random(len(self.places))


def _scaled(values: np.ndarray) -> np.ndarray:
    return values / np.abs(values).max()


def _hunt(dimensions: int, budget: int, random: np.random.Generator) -> Proposals:
    # An iteration costs three evaluations an eagle, so this size leaves about a third as many iterations.
    flock = _Flock(max(3, math.isqrt(budget)), dimensions, random)
    for eagle, place in enumerate(flock.places):
        flock.losses[eagle] = yield place
    while True:
        for stage in (flock.select, flock.search, flock.swoop):
            for eagle, move in enumerate(stage()):
                place = move.clip(-1, 1)
                loss = yield place
                if loss < flock.losses[eagle]:
                    flock.places[eagle], flock.losses[eagle] = place, loss
