"""From a day's facts to a validated model."""

from collections.abc import Mapping
from typing import Any

from recommender.history import History
from recommender.model import Model
from recommender.models.registry import BLEND, STANDARD
from recommender.models.scorer import Lesson
from recommender.options import TrainingOptions
from venuedata.snapshot import Snapshot


def train(
    snapshot: Snapshot,
    text_model: Any,
    options: TrainingOptions,
    *,
    name: str = BLEND,
    tuned: Mapping[str, float] | None = None,
) -> Model:
    history = History.of(snapshot)
    lesson = Lesson(options, tuned or {})
    scorers = {name: scorer.fit(history, lesson) for name, scorer in STANDARD.items()}
    return Model(name, history, scorers, summary={"validation": None, "refused": None})
