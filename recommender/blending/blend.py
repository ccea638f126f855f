"""A weighted sum of the scorers' opinions, which boosted trees correct at the top of the list."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from recommender.blending.forest import Forest
from recommender.models.scorer import Scorer, best
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers


class Errand(StrEnum):
    """Each kind of query has a blend of its own."""

    DISCOVER = "discover"  # somewhere new
    NEXT = "next"  # anywhere, old haunts included
    STRANGER = "stranger"  # no liked visit is known

    @classmethod
    def of(cls, situation: Situation) -> "Errand":
        if not len(situation.liked):
            return cls.STRANGER
        return cls.NEXT if situation.revisits else cls.DISCOVER


SHORTLIST = {Errand.DISCOVER: 100, Errand.NEXT: 50, Errand.STRANGER: 50}


class Blend:
    """`arrays` holds a weight for each scorer and then each leaning and, given enough examples, a forest."""

    def __init__(self, errand: Errand, scorers: Sequence[Scorer], arrays: Arrays) -> None:
        self.errand, self.scorers, self.arrays = errand, scorers, arrays
        self.weights, leaning_weights = np.split(arrays["weights"], [len(scorers)])
        owners, traits = leanings(scorers)
        self.leaning = ((np.arange(len(scorers))[:, None] == owners) * leaning_weights) @ traits  # by scorer
        self.total_leaning = self.leaning.sum(axis=0)
        self.forest = Forest(arrays) if "masks" in arrays else None

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        scores = self.simple(situation)[candidates]
        if self.forest is None or not len(candidates):
            return scores
        top = best(scores, SHORTLIST[self.errand])
        leaves = self.forest.leaves(self.features(situation, candidates[top]))
        situation.memo["leaves"] = dict(zip(candidates[top].tolist(), leaves, strict=True))
        boosted = scores[top] + self.forest.predict(leaves)
        # The rest keep their order, below the shortlist.
        scores += min(boosted.min() - scores[top].min(), 0) - 1e-3
        scores[top] = boosted
        return scores

    def parts(self, situation: Situation, venues: Numbers) -> Floats:
        """Scorers by venues. A column sums to the score that the venue has when it is shortlisted."""
        parts = self.weights[:, None] * opinions(self.scorers, situation)[:, venues] + self.leaning[:, venues]
        if self.forest is None or not len(venues):
            return parts
        known = situation.memo.get("leaves", {})
        if all(venue in known for venue in venues.tolist()):
            leaves = np.array([known[venue] for venue in venues.tolist()])
        else:
            leaves = self.forest.leaves(self.features(situation, venues))
        return parts + self.forest.credit(leaves).T

    def simple(self, situation: Situation) -> Floats:
        return self.weights @ opinions(self.scorers, situation) + self.total_leaning

    def features(self, situation: Situation, venues: Numbers) -> Floats:
        """Features by venues: each scorer's opinion, how far that is behind its best, and its details."""
        table = opinions(self.scorers, situation)
        open_to = table
        if not situation.revisits:
            open_to = table.copy()
            open_to[:, situation.visited] = 0
        rows: list[Floats | float] = []
        for scorer, opinion, highest in zip(self.scorers, table[:, venues], open_to.max(axis=1), strict=True):
            rows += [opinion, opinion - highest, *scorer.details(situation, venues)]
        features = np.empty((len(rows), len(venues)), np.float32)
        for row, values in enumerate(rows):
            features[row] = values
        return features


def feature_names(scorers: Sequence[Scorer]) -> list[tuple[str, str]]:
    return [(scorer.name, name) for scorer in scorers for name in ("opinion", "behind", *scorer.detail_names)]


def opinions(scorers: Sequence[Scorer], situation: Situation) -> Floats:
    """Scorers by all venues, each centred on its mean. No opinion counts as that mean."""
    key = tuple(scorers)
    if key not in situation.memo:
        venues = np.arange(scorers[0].history.venue_count)
        table = np.zeros((len(scorers), len(venues)), np.float32)
        for row, scorer in zip(table, scorers, strict=True):
            scores = scorer.score(situation, venues)
            total = scores.sum()
            if not np.isnan(total):
                np.subtract(scores, total / max(len(venues), 1), out=row, casting="same_kind")
            elif (known := ~np.isnan(scores)).any():
                row[known] = scores[known] - scores[known].mean()
        situation.memo[key] = table
    return situation.memo[key]


def leanings(scorers: Sequence[Scorer]) -> tuple[Numbers, Floats]:
    """Which scorer each leaning is of, and the leanings by all venues, each centred on its mean."""
    found = [(owner, trait) for owner, scorer in enumerate(scorers) for trait in scorer.leanings()]
    traits = np.array([trait - trait.sum() / max(len(trait), 1) for _, trait in found], np.float32)
    return np.array([owner for owner, _ in found]), traits
