"""The LSTM's forward pass, in NumPy."""

import numpy as np

from recommender.history import History, km_between
from recommender.models.lstm import encoding
from recommender.models.lstm.encoding import MEMORY, RELATIONS, WINDOW
from recommender.models.lstm.fitting import fit_lstm
from recommender.models.scorer import Lesson, Scorer, no_opinion
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers, Visits

NEVER = -1e4


class Lstm(Scorer):
    """The log probability that the venue is the user's next, given their visits, the time and the place."""

    name = "lstm"
    detail_names = ("afresh", "exploring")

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        if arrays:
            # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one tanh serves all four gates.
            self.halved = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), arrays["venues"].shape[1])
            self.recurrent = arrays["recurrent"] * self.halved

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        return fit_lstm(history, lesson, lesson.earlier.get(cls.name))

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        if not self.arrays or not len(situation.visits):
            return no_opinion(candidates)
        afresh, returning = self._chances(situation)
        return np.log((afresh + returning)[candidates] + 1e-20)

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        if not self.arrays:
            return [0.0, 0.0]
        afresh, _ = self._chances(situation)
        exploring = afresh.sum()
        return [afresh[venues] / (exploring + 1e-20), exploring]

    def logits(self, visits: Visits, hour: float | None, point: Floats | None) -> tuple[Floats, Floats]:
        """Of choosing each venue afresh, and of returning to each of the visits."""
        weights, points = self.arrays, self.history.points
        read = visits[None, :]
        vectors = weights["venues"][visits.venue]
        contexts = weights["contexts"][encoding.visit_contexts(read[:, -WINDOW:], points)[0]].sum(axis=1)
        taste = visits.liked.astype(np.float32) @ vectors / max(int(visits.liked.sum()), 1)
        hours = np.array([[np.nan if hour is None else hour]], np.float32)
        asked = encoding.query_contexts(hours, np.array([[point is not None]]))[0, 0]
        wish = self._state(vectors[-WINDOW:] + contexts) + taste @ weights["taste"]
        wish += weights["contexts"][asked].sum(axis=0)
        wish += np.maximum(wish @ weights["hidden"], 0) @ weights["output"]
        heads = wish @ weights["heads"] + weights["head_bias"]
        pointer, bearing, (loyalty, reluctance) = heads[: len(wish)], heads[-RELATIONS - 2 : -2], heads[-2:]
        remote = (
            np.zeros(len(points), np.float32)
            if point is None
            else encoding.remoteness(km_between(points, point))
        )
        related = encoding.relations(read, np.array([len(visits) - 1]), hours, remote[read.venue][:, None])
        returns = vectors @ pointer + loyalty + bearing @ related[0, 0]
        afresh = weights["venues"] @ wish + weights["bias"] - reluctance * remote
        return afresh, np.where(visits.liked, returns, returns + NEVER)

    def _chances(self, situation: Situation) -> tuple[Floats, Floats]:
        """For every venue, of being chosen afresh and of being returned to."""
        if self not in situation.memo:
            visits = situation.visits[-WINDOW - MEMORY :]
            afresh, returns = self.logits(visits, situation.hour, situation.point)
            highest = max(afresh.max(), returns.max())
            afresh, returns = np.exp(afresh - highest), np.exp(returns - highest)
            total = afresh.sum() + returns.sum()
            situation.memo[self] = afresh / total, np.bincount(visits.venue, returns / total, len(afresh))
        return situation.memo[self]

    def _state(self, inputs: Floats) -> Floats:
        """Keras's LSTM, whose gates lie in the order input, forget, cell, output."""
        units = inputs.shape[1]
        state, cell = np.zeros((2, units), np.float32)
        lift = 1 - self.halved
        for drive in (inputs @ self.arrays["kernel"] + self.arrays["gate_bias"]) * self.halved:
            gates = np.tanh(drive + state @ self.recurrent) * self.halved + lift
            admit, keep, proposal, emit = gates.reshape(4, units)
            cell = keep * cell + admit * proposal
            state = emit * np.tanh(cell)
        return state
