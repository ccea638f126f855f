"""Diffusion over a graph that links venues by their visitors, their tags and the words of their reviews."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from recommender.history import History
from recommender.models.content import label_matrix
from recommender.models.links import Links
from recommender.models.scorer import Lesson, Scorer, best, no_opinion
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers

WIDTH = 100  # links from each venue
FRONTIER = 150  # venues that the walk goes on from
STEPS = 3
TRAIT_WEIGHT = 0.15  # of tags, and of words, beside visitors
COMMON_TRAIT = 300  # a tag or word of more venues links none of them, which keeps the products sparse
ROWS_AT_ONCE = 1000


class Walk(Scorer):
    """Where a short random walk from the user's venues ends. It links venues that share no visitor."""

    name = "walk"

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.links = Links.read(arrays, "step")

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        likes = history.likes.sign()
        size = np.sqrt(likes.sum(axis=0) + 1).astype(np.float32)
        fans = _scaled(1 / size, likes.T, (likes.sum(axis=1) + 5) ** -0.5)
        fans_of = fans.T.tocsr()
        traits = [label_matrix(history.venues["tags"]), *([lesson.profiles.tfidf] if lesson.profiles else [])]
        likenesses = [_likeness(matrix) for matrix in traits]

        def steps(rows: slice) -> Floats:
            edges = sum((TRAIT_WEIGHT * likeness(rows) for likeness in likenesses), fans[rows] @ fans_of)
            return _scaled(1 / size[rows], edges, size).toarray()

        return Links.strongest(steps, history.venue_count, WIDTH, lesson.engine).named("step")

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        ends = self.links.spread(*situation.taste)
        for _ in range(STEPS - 1):
            reached = np.flatnonzero(ends)
            reached = reached[best(ends[reached], FRONTIER)]
            ends = self.links.spread(reached, ends[reached].astype(np.float32))
        total = ends.sum()
        if not total > 0:
            return no_opinion(candidates)
        return np.log(ends[candidates].astype(np.float32) * np.float32(len(ends) / total) + 0.5)


def _likeness(traits: sparse.csr_array) -> Callable[[slice], sparse.csr_array]:
    """Rows of the squared cosines between venues, damped for a venue that is like many."""
    rare = traits[:, np.flatnonzero(np.bincount(traits.indices, minlength=traits.shape[1]) <= COMMON_TRAIT)]
    holders, count = rare.T.tocsr(), rare.shape[0]

    def squares(rows: slice) -> sparse.csr_array:
        return (rare[rows] @ holders).power(2)

    totals = [squares(slice(row, row + ROWS_AT_ONCE)).sum(axis=1) for row in range(0, count, ROWS_AT_ONCE)]
    damping = (np.concatenate([np.zeros(0), *totals]) - rare.power(2).sum(axis=1) ** 2 + 0.3) ** -0.5
    return lambda rows: _scaled(damping[rows], squares(rows), damping)


def _scaled(rows: Floats, matrix: sparse.sparray, columns: Floats) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(rows) @ matrix @ sparse.diags_array(columns), dtype=np.float32)
