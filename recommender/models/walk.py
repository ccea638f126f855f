"""Diffusion over the graph of venues, their visitors and their tags."""

import numpy as np
from scipy import sparse

from recommender.history import History
from recommender.models.content import label_matrix
from recommender.models.factors import row_factors
from recommender.models.scorer import Lesson, Scorer, no_opinion
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers

DIRECTIONS = 64
STEPS = 3  # from a venue to a visitor or a tag, and on to a venue
TAG_WEIGHT = 0.7


class Walk(Scorer):
    """Where a short random walk from the user's venues ends. It links venues that share no visitor.

    The walk is kept in the graph's leading singular directions, where each step is a multiplication.
    """

    name = "walk"

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        likes, tags = history.likes.sign(), label_matrix(history.venues["tags"])
        size = np.sqrt(likes.sum(axis=0) + 1).astype(np.float32)
        by_visitor = _scaled(1 / size, likes.T, (likes.sum(axis=1) + 5) ** -0.5)
        by_tag = _scaled(TAG_WEIGHT / np.sqrt(size), tags, (tags.sum(axis=0) + 1) ** -0.5)
        vectors = row_factors(sparse.hstack([by_visitor, by_tag], "csr", np.float32), DIRECTIONS)
        strengths = np.linalg.norm(vectors, axis=0)
        return {"vectors": vectors * (strengths / strengths.max(initial=1e-6)) ** (STEPS - 1), "size": size}

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        (venues, weights), vectors, size = situation.taste, self.arrays["vectors"], self.arrays["size"]
        ends = np.maximum(vectors @ ((weights / size[venues]) @ vectors[venues]), 0) * size
        total = ends.sum()
        return (
            np.log(ends[candidates] * (len(ends) / total) + 0.5) if total > 1e-20 else no_opinion(candidates)
        )


def _scaled(rows: Floats, matrix: sparse.sparray, columns: Floats) -> sparse.sparray:
    return sparse.diags_array(rows) @ matrix @ sparse.diags_array(columns)
