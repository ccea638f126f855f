"""Logistic regression on features scaled by their naive Bayes log-count ratios (Wang and Manning, 2012)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from recommender.text.sentiment.features import FEATURES, features_of
from recommender.text.sentiment.scorer import Batch, SentimentScorer
from recommender.text.tokens import Floats, Mask

SHORTEST = 8.0  # added to a text's squared length, so that one word is never a sure sign
STRENGTH = 10.0  # scikit-learn's C
LEAST_TEXTS = 2  # that hold a feature
FOLDS = 5


@dataclass(frozen=True)
class Linear(SentimentScorer):
    """It has no intercept, so a text of unknown words is neutral."""

    weights: Floats  # for each feature, its weight and the square of its ratio

    @classmethod
    def fit(cls, batches: Sequence[Batch], positive: Mask) -> tuple[Self, Floats]:
        """The model, and each text's logit from a fit that did not see it."""
        features = sparse.vstack([features_of(batch.opinions) for batch in batches], format="csr")
        used = np.flatnonzero(np.bincount(features.indices, minlength=FEATURES) >= LEAST_TEXTS)
        features = features[:, used]
        fold = np.arange(len(positive)) % FOLDS
        unseen = np.zeros(len(positive), np.float32)
        for held in range(FOLDS):
            learnt = _learn(features[fold != held], positive[fold != held])
            unseen[fold == held] = _logits(features[fold == held], learnt)
        weights = np.zeros((FEATURES, 2), np.float32)
        weights[used] = _learn(features, positive)
        return cls(weights), unseen

    def logits(self, batch: Batch) -> Floats:
        return _logits(features_of(batch.opinions), self.weights)


def _logits(features: sparse.csr_array, weights: Floats) -> Floats:
    total, squared_length = (features @ weights).T
    return total / np.sqrt(squared_length + SHORTEST)


def _learn(features: sparse.csr_array, positive: Mask) -> Floats:
    from sklearn.linear_model import LogisticRegression

    if positive.all() or not positive.any() or not features.shape[1]:
        return np.zeros((features.shape[1], 2), np.float32)
    praise, blame = 1 + positive @ features, 1 + ~positive @ features
    ratio = np.log(praise / praise.sum() * blame.sum() / blame)
    length = np.sqrt(features @ ratio**2 + SHORTEST)
    values = ratio[features.indices] / np.repeat(length, np.diff(features.indptr))
    places = features.indices.astype(np.int32), features.indptr.astype(np.int32)
    model = LogisticRegression(
        C=STRENGTH, fit_intercept=False, solver="liblinear", dual=True, tol=0.05, random_state=0
    )
    model.fit(sparse.csr_matrix((values, *places), features.shape), positive)
    return np.column_stack([model.coef_[0] * ratio, ratio**2]).astype(np.float32)
