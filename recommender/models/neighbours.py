"""Collaborative filtering by neighbours: of the user's venues, and of the user."""

import numpy as np
from scipy import sparse

from recommender.history import History
from recommender.models.links import Links
from recommender.models.scorer import Lesson, Scorer, best, no_opinion, strongest_source
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers

SIMILAR_VENUES = 200
SIMILAR_USERS = 100
SHRINKAGE = 5  # visitors added to a cosine's denominator, so that one shared visitor proves little


class ItemNeighbours(Scorer):
    """Venues liked by the people who like the user's venues."""

    name = "item-neighbours"
    detail_names = ("closest", "linked")

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.links = Links.read(arrays, "similar")

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        likes = history.likes.sign()
        # Someone who goes everywhere says little about any two venues.
        voice = (1 / np.log2(2 + likes.sum(axis=1) / 4)).astype(np.float32)
        fans = sparse.csr_array(likes.T @ sparse.diags_array(voice))
        size = np.sqrt(fans.sum(axis=1))

        def cosines(rows: slice) -> Floats:
            return (fans[rows] @ likes).toarray() / (size[rows, None] * size + SHRINKAGE)

        return Links.strongest(cosines, history.venue_count, SIMILAR_VENUES, lesson.engine).named("similar")

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        if not len(situation.liked):
            return no_opinion(candidates)
        return np.log1p(200 * self.links.spread(*situation.taste)[candidates])

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        links = self.links.between(situation.taste[0], venues)
        return [links.max(axis=0, initial=0), situation.taste[1] @ (links > 0)]

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers:
        sources, weights = situation.taste
        return strongest_source(sources, weights[:, None] * self.links.between(sources, venues))

    def similarity(self, venue: int) -> Floats:
        return self.links.spread(np.array([venue]), np.ones(1))


class UserNeighbours(Scorer):
    """Venues liked by the people whose venues overlap most with the user's, rare venues counting most."""

    name = "user-neighbours"

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.likes = history.likes
        self.fans = self.likes.T.tocsr()
        self.rarity = 1 / np.sqrt(np.diff(self.fans.indptr) + 1)
        self.modesty = 1 / np.sqrt(np.diff(self.likes.indptr) + SHRINKAGE)

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        venues, weights = situation.taste
        overlap = _sum_of_rows(self.fans, venues, weights * self.rarity[venues]) * self.modesty
        if situation.user is not None:
            overlap[situation.user] = 0
        users = np.flatnonzero(overlap > 0)
        if not len(users):
            return no_opinion(candidates)
        users = users[best(overlap[users], SIMILAR_USERS)]
        votes = _sum_of_rows(self.likes, users, overlap[users] / overlap[users].sum())
        return np.log1p(50 * votes[candidates])


def _sum_of_rows(matrix: sparse.csr_array, rows: Numbers, weights: Floats) -> Floats:
    """Each stored cell counts as 1. Several times quicker than SciPy's indexing for a few short rows."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    cells = np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
    sums = np.bincount(matrix.indices[cells], np.repeat(weights, lengths), matrix.shape[1])
    return sums.astype(float, copy=False)  # an empty count is of integers
