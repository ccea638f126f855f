"""Training rehearsed on the earlier facts, so that the later ones can teach the blend and judge it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from recommender.blending.examples import Example, held_out_examples
from recommender.history import History, users_of
from recommender.holdout import LOTTERY_SIZE, cut, cut_time, lottery
from recommender.models.lstm.fitting import FEWEST_LESSONS, lesson_count
from recommender.models.lstm.scorer import Lstm
from recommender.models.scorer import Lesson
from recommender.options import TrainingOptions
from recommender.text.model import TextModel
from recommender.text.profiles import VenueProfiles
from recommender.tuning.space import Values
from recommender.visits import Floats, read_visits
from venuedata.snapshot import Snapshot

HELD_SHARE = 0.2
OBJECTIVE_EXAMPLES = 1500


def lesson_from(snapshot: Snapshot, text_model: TextModel, options: TrainingOptions) -> Lesson:
    profiles = VenueProfiles.build(text_model, snapshot.venues, snapshot.reviews)
    return Lesson(options, snapshot=snapshot, profiles=profiles)


@dataclass(frozen=True)
class Rehearsal:
    history: History
    lesson: Lesson
    examples: list[Example]
    lots: Floats  # each user's, from 0 to 1; it never changes, so neither does what their examples are for

    @classmethod
    def of(cls, snapshot: Snapshot, text_model: TextModel, options: TrainingOptions) -> Self:
        known = sum(events["user_id"].count() for events in (snapshot.reviews, snapshot.checkins))
        share = min(HELD_SHARE, 3 * options.examples / max(known, 1))
        earlier, later = cut(snapshot, share)
        user_ids = users_of(snapshot)
        history = History.of(earlier, user_ids)
        dated = cut_time(snapshot, share) is not None
        examples = held_out_examples(
            history, read_visits(later, user_ids), dated=dated, most=options.examples
        )
        lots = user_ids.to_frame().select(lottery("user_id") / LOTTERY_SIZE).to_series().to_numpy()
        return cls(history, lesson_from(earlier, text_model, options), examples, lots)

    def examples_of(self, low: float, high: float) -> list[Example]:
        """Those of the users whose lots are in this range."""
        return [example for example in self.examples if low <= self.lots[example.user] < high]


def lstm_objective(
    snapshot: Snapshot, text_model: TextModel, options: TrainingOptions, most_events: int | None = None
) -> Callable[[Values], float] | None:
    """Hyperparameters to the LSTM's cross-entropy on the held-out visits; None with too little to learn from.

    With `most_events`, it uses only as many users as have about that many.
    """
    if most_events is not None:
        share = most_events / max(len(snapshot.reviews) + len(snapshot.checkins), 1)
        drawn: pl.Expr = lottery("user_id") >= (1 - share) * LOTTERY_SIZE
        snapshot = replace(
            snapshot, reviews=snapshot.reviews.filter(drawn), checkins=snapshot.checkins.filter(drawn)
        )
    rehearsal = Rehearsal.of(snapshot, text_model, options)
    examples = [example for example in rehearsal.examples if len(example.asked.visits)][:OBJECTIVE_EXAMPLES]
    if not examples or not options.epochs or lesson_count(rehearsal.history) < FEWEST_LESSONS:
        return None

    def objective(values: Values) -> float:
        lstm = Lstm.fit(rehearsal.history, replace(rehearsal.lesson, tuned=values))
        return float(np.mean([_surprise(lstm, example) for example in examples]))

    return objective


def _surprise(lstm: Lstm, example: Example) -> float:
    situation = example.situation()
    rivals = lstm.score(situation, example.candidates(lstm.history.venue_count))
    return np.log(np.exp(rivals).sum()) - lstm.score(situation, example.wanted).mean()
