"""A scorer whose score is the rating that the user would give."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from recommender.models.scorer import Scorer
from recommender.ratings.table import HIGHEST, LOWEST, Ratings
from recommender.situation import Situation
from recommender.visits import NOBODY, Floats, Numbers


class Predictor(Scorer):
    """Users are folded in from their own reviews when asked for, so the arrays hold nothing about them."""

    @abstractmethod
    def estimate(self, known: Ratings, users: Numbers, venues: Numbers) -> Floats:
        """The stars for each pair, unclipped. `known` holds these users' reviews; -1 is a stranger."""

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings.of(self.history)

    def predict(self, users: Numbers, venues: Numbers) -> Floats:
        """From 1 to 5, by the history's numbers. An unknown user or venue is -1."""
        asked = self.ratings[np.isin(self.ratings.users, users)]
        return self.estimate(asked, users, venues).clip(LOWEST, HIGHEST)

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        own = self.ratings.of_visitor(situation.visits)
        return self.estimate(own, np.full(len(candidates), 0 if len(own) else NOBODY), candidates)
