"""Combines the scorers, in each language by what validates best there."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.text.opinions import HINT, LEXICON_LANGUAGES
from recommender.text.options import TextOptions
from recommender.text.sentiment.bilstm import BiLstm
from recommender.text.sentiment.linear import Linear
from recommender.text.sentiment.scorer import Batch, Lexicon, SentimentScorer, read_batches
from recommender.text.sentiment.transformer import Transformer
from recommender.text.tokens import Floats, Mask
from recommender.text.vectors import WordVectors

LEAST_OF_EACH = 10  # positive and negative texts, to learn anything in a language
# The weights where there are no stars to set them. A transformer's logits run twice as wide as the lexicon's.
UNTRAINED = {"lexicon": 1.0, "transformer": 0.5}
PULL = 2.0  # how hard the weights are held to those, as the precision of a normal prior
NO_OPINION = 0.3  # scales the log-odds of a text in which its language's lexicon finds no opinion
TRANSFORMER_TRIALS = 600  # texts on which the slow transformer is validated

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Blend(SentimentScorer):
    scorers: dict[str, SentimentScorer]
    weights: dict[str, dict[str, float]]  # by language and scorer

    @classmethod
    def untrained(cls, options: TextOptions) -> Self:
        scorers: dict[str, SentimentScorer] = {"lexicon": Lexicon()}
        if options.transformer:
            scorers["transformer"] = Transformer(options.transformer, options.transformer_languages)
        return cls(scorers, {})

    @classmethod
    def fit(
        cls, batches: Sequence[Batch], positive: Mask, options: TextOptions, vectors: WordVectors
    ) -> Self:
        blend = cls.untrained(options)
        if not _enough(positive) or not options.learners:
            return blend
        scorers = dict(blend.scorers)
        unseen = {"lexicon": Lexicon().all_logits(batches)}  # NaN where a scorer was not tried on a text
        if "linear" in options.learners:
            scorers["linear"], unseen["linear"] = Linear.fit(batches, positive)
        if "bilstm" in options.learners:
            if options.glove:
                vectors = WordVectors.from_glove(options.glove, [batch.opinions.tokens for batch in batches])
            scorers["bilstm"], unseen["bilstm"] = BiLstm.fit(batches, positive, vectors)
        if "transformer" in scorers:
            tried = np.flatnonzero(np.isfinite(sum(unseen.values())))[:TRANSFORMER_TRIALS]
            texts = [text for batch in batches for text in batch.texts]
            unseen["transformer"] = np.full(len(texts), np.nan, np.float32)
            unseen["transformer"][tried] = scorers["transformer"].all_logits(
                read_batches(texts[n] for n in tried)
            )

        logits = np.column_stack(list(unseen.values()))
        languages = np.array([language for batch in batches for language in batch.opinions.tokens.languages])
        prior = np.array([UNTRAINED.get(name, 0.0) for name in unseen])
        weights = {}
        for language in np.unique(languages).tolist():
            rows = (languages == language) & np.isfinite(logits).all(axis=1)
            if _enough(positive[rows]):
                fitted = _weigh(logits[rows], positive[rows], prior)
                weights[language] = dict(zip(unseen, fitted.round(4).tolist(), strict=True))
                right = np.mean((logits[rows] @ fitted > 0) == positive[rows])
                log.info(
                    "sentiment in %s: %.1f%% right on %d held-out reviews", language, 100 * right, rows.sum()
                )
        return cls(scorers, weights)

    def logits(self, batch: Batch) -> Floats:
        chosen = [self.weights.get(language, UNTRAINED) for language in batch.opinions.tokens.languages]
        total = np.zeros(len(chosen), np.float32)
        for name, scorer in self.scorers.items():
            weights = np.array([own.get(name, 0) for own in chosen], np.float32)
            if weights.any():
                total += weights * scorer.logits(batch)
        # The learners saw only praise and complaints, so they would read a verdict into "they open at nine".
        has_lexicon = np.array([code in LEXICON_LANGUAGES for code in batch.opinions.tokens.languages], bool)
        total[has_lexicon & (np.abs(batch.opinions.logits()) < HINT)] *= NO_OPINION
        return total


def _enough(positive: Mask) -> bool:
    return min(positive.sum(), (~positive).sum()) >= LEAST_OF_EACH


def _weigh(logits: Floats, positive: Mask, prior: Floats) -> Floats:
    """Logistic regression whose weights cannot be negative: a scorer that does not help gets none."""
    from scipy.optimize import minimize
    from scipy.special import expit

    margins = logits * np.where(positive, 1.0, -1.0)[:, None]

    def loss(weights: Floats) -> tuple[float, Floats]:
        margin, away = margins @ weights, weights - prior
        return np.logaddexp(0, -margin).sum() + PULL / 2 * away @ away, PULL * away - expit(-margin) @ margins

    return minimize(loss, prior, jac=True, bounds=[(0, None)] * len(prior)).x
