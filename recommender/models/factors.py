"""Matrix factorisation of who likes what."""

import numpy as np
from scipy import sparse

from recommender.history import History
from recommender.models.scorer import Lesson, Scorer, no_opinion, strongest_source
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers

FACTORS = 48


def row_factors(matrix: sparse.sparray, size: int) -> Floats:
    """Each row in the matrix's leading singular directions, scaled by their values. Always `size` wide."""
    from sklearn.utils.extmath import randomized_svd

    factors = np.zeros((matrix.shape[0], size), np.float32)
    if matrix.nnz:
        rank = min(size, *matrix.shape)
        _, _, directions = randomized_svd(matrix, rank, n_iter=4, random_state=0)
        factors[:, :rank] = matrix @ directions.T
    return factors


def unit_rows(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


class Factors(Scorer):
    """A truncated SVD of the likes, damped for busy users and venues. A user is the sum of their venues."""

    name = "factors"
    detail_names = ("cosine",)

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        likes = history.likes.sign()
        users, venues = likes.sum(axis=1) + 1, likes.sum(axis=0) + 1
        scaled = sparse.diags_array(venues**-0.3) @ likes.T @ sparse.diags_array(users**-0.5)
        vectors = row_factors(sparse.csr_array(scaled, dtype=np.float32), FACTORS)
        return {"vectors": vectors, "directions": unit_rows(vectors)}

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        if not len(situation.liked):
            return no_opinion(candidates)
        return np.arcsinh(self.arrays["vectors"] @ (20 * self._user(situation)))[candidates]

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        return [self.arrays["directions"][venues] @ self._user(situation)]

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers:
        (sources, weights), directions = situation.taste, self.arrays["directions"]
        return strongest_source(sources, weights[:, None] * (directions[sources] @ directions[venues].T))

    def _user(self, situation: Situation) -> Floats:
        venues, weights = situation.taste
        user = weights @ self.arrays["directions"][venues]
        return user / max(float(user @ user) ** 0.5, 1e-6)
