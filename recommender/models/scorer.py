"""What every scorer is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from recommender.history import History
from recommender.options import TrainingOptions
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers
from venuedata.parts import Engine, locally
from venuedata.snapshot import Snapshot

if TYPE_CHECKING:
    from recommender.text.profiles import VenueProfiles


@dataclass(frozen=True)
class Lesson:
    """What a scorer may learn from besides the history."""

    options: TrainingOptions = field(default_factory=TrainingOptions)
    tuned: Mapping[str, float] = field(default_factory=dict)  # the LSTM's hyperparameters
    earlier: Mapping[str, "Scorer"] = field(default_factory=dict)  # by name, fitted on an earlier history
    snapshot: Snapshot | None = None  # what the history was made from, with its reviews' analyses
    profiles: "VenueProfiles | None" = None
    engine: Engine = locally  # runs the search for neighbours
    memo: dict[object, Any] = field(default_factory=dict, repr=False)  # work that scorers share


class Scorer(ABC):
    """All that a scorer has learnt is in its arrays, so saving and loading are the same for every one.

    The arrays hold nothing about single users. A scorer reads those from the situation or the history,
    which lets it serve a visitor with no account, and lets a user be erased from the history alone.
    """

    name: ClassVar[str]
    detail_names: ClassVar[tuple[str, ...]] = ()

    def __init__(self, history: History, arrays: Arrays) -> None:
        self.history = history
        self.arrays = arrays

    @classmethod
    def fit(cls, history: History, lesson: Lesson | None = None) -> Self:
        return cls(history, cls.learn(history, lesson or Lesson()))

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        return {}

    @abstractmethod
    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        """Higher is better, and NaN is no opinion. A score does not depend on the other candidates."""

    def leanings(self) -> list[Floats]:
        """Traits of every venue, on a log scale, that the simple blend may learn to favour or to avoid."""
        return []

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        """Further features of a few venues for the boosted blend, in the order of `detail_names`."""
        return []

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers | None:
        """For each venue, the one in the user's history that did most for its score, or -1."""
        return None

    def similarity(self, venue: int) -> Floats | None:
        """How like this one each venue is in the scorer's eyes, from 0 to about 1."""
        return None


def no_opinion(candidates: Numbers) -> Floats:
    return np.full(len(candidates), np.nan, np.float32)


def strongest_source(sources: Numbers, shares: Floats) -> Numbers:
    """`shares` is sources by venues. For each venue, the source with the largest positive share, or -1."""
    if not len(sources):
        return np.full(shares.shape[1], -1)
    return np.where(shares.max(axis=0) > 0, sources[shares.argmax(axis=0)], -1)


def best(scores: Floats, count: int) -> Numbers:
    """The places of the highest scores, in no order."""
    return np.arange(len(scores)) if len(scores) <= count else np.argpartition(-scores, count)[:count]
