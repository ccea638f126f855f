"""Logistic regression over hashed words, pairs of words and runs of letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Self

import numpy as np
from scipy import sparse

from recommender.text.arrays import distinct
from recommender.text.expressions import MIXER
from recommender.text.opinions import Opinions
from recommender.text.sentiment.scorer import Batch, SentimentScorer
from recommender.text.tokens import Floats, Mask
from recommender.text.words import Role, term_of

BITS = 20
LETTER_RUNS = {"zh": (1, 2), "ja": (1, 2), "ar": (2, 3, 4, 5), "": ()}
USUAL_RUNS = (4,)
SHORTEST = 8.0  # a text is scaled as if it had this many more features, so one word is never a sure sign
STRENGTH = 10.0  # scikit-learn's C
LEAST_TEXTS = 2  # that hold a feature
FOLDS = 4
NEGATED = 0x5BD1E995  # turns a term into its negated twin


@dataclass(frozen=True)
class Linear(SentimentScorer):
    """It has no intercept, so a text of unknown words is neutral."""

    weights: Floats

    @classmethod
    def fit(cls, batches: Sequence[Batch], positive: Mask) -> tuple[Self, Floats]:
        """The model, and each text's logit from a fit that did not see it."""
        features = sparse.vstack([_features(batch.opinions) for batch in batches], format="csr")
        used = np.flatnonzero(np.bincount(features.indices, minlength=1 << BITS) >= LEAST_TEXTS)
        features = features[:, used]
        fold = np.arange(len(positive)) % FOLDS
        unseen = np.zeros(len(positive), np.float32)
        weights = np.zeros(1 << BITS, np.float32)
        for held in range(FOLDS):
            learnt = _learn(features[fold != held], positive[fold != held])
            unseen[fold == held] = features[fold == held] @ learnt
        weights[used] = _learn(features, positive)
        return cls(weights), unseen

    def logits(self, batch: Batch) -> Floats:
        return _features(batch.opinions) @ self.weights


def _learn(features: sparse.csr_array, positive: Mask) -> Floats:
    """Features are scaled by their naive Bayes log-count ratios (Wang and Manning, 2012)."""
    from sklearn.linear_model import LogisticRegression

    if positive.all() or not positive.any() or not features.shape[1]:
        return np.zeros(features.shape[1], np.float32)
    praise, blame = (
        1 + np.bincount(features[side].indices, minlength=features.shape[1]) for side in (positive, ~positive)
    )
    ratio = np.abs(np.log(praise / praise.sum() * blame.sum() / blame))
    scaled = sparse.csr_matrix(
        (
            features.data * ratio[features.indices],
            features.indices.astype(np.int32),
            features.indptr.astype(np.int32),
        ),
        features.shape,
    )
    model = LogisticRegression(
        C=STRENGTH, fit_intercept=False, solver="liblinear", dual=True, tol=0.01, random_state=0
    )
    return (model.fit(scaled, positive).coef_[0] * ratio).astype(np.float32)


def _features(opinions: Opinions) -> sparse.csr_array:
    tokens = opinions.tokens
    text = tokens.text.astype(np.uint64) << np.uint64(BITS)
    term = tokens.term.astype(np.uint64)
    spoken = tokens.each(lambda word: word.form != "\n", bool)
    pairs = spoken[:-1] & spoken[1:]
    singles = term ^ (opinions.negated * np.uint64(NEGATED))
    run_text, runs = _letter_runs(opinions)
    cells = distinct(
        np.concatenate(
            [
                (text | _hashed(singles))[spoken],
                (text[1:] | _hashed(term[:-1] << np.uint64(32) | term[1:]))[pairs],
                run_text.astype(np.uint64) << np.uint64(BITS) | _hashed(runs),
            ]
        )
    ).astype(np.int64)
    counts = np.bincount(cells >> BITS, minlength=tokens.texts)
    values = np.repeat((1 / np.sqrt(counts + SHORTEST)).astype(np.float32), counts)
    columns, starts = (
        (cells & ((1 << BITS) - 1)).astype(np.int32),
        np.append(0, np.cumsum(counts)).astype(np.int32),
    )
    return sparse.csr_array((values, columns, starts), shape=(tokens.texts, 1 << BITS))


def _hashed(keys):
    return keys * np.uint64(MIXER) >> np.uint64(64 - BITS)


def _letter_runs(opinions: Opinions):
    from recommender.text.arrays import ranges

    tokens = opinions.tokens
    by_word = [
        _runs_of(word.form, word.language) if word.role == Role.CONTENT else () for word in tokens.words
    ]
    lengths = np.fromiter(map(len, by_word), np.intp, len(by_word))
    runs = np.fromiter(chain.from_iterable(by_word), np.uint64)
    ends, counts = np.cumsum(lengths)[tokens.word], lengths[tokens.word]
    return np.repeat(tokens.text, counts), runs[ranges(ends - counts, ends)]


@lru_cache(1 << 17)
def _runs_of(form: str, language: str) -> tuple[int, ...]:
    padded = f"<{form}>"
    sizes = LETTER_RUNS.get(language, USUAL_RUNS)
    return tuple(
        term_of(" " + padded[at : at + size]) for size in sizes for at in range(len(padded) - size + 1)
    )
