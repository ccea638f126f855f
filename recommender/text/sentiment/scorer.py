"""What every scorer of sentiment takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from recommender.text.opinions import Opinions, read_opinions
from recommender.text.tokens import Floats, in_batches, tokenise


@dataclass(frozen=True)
class Batch:
    texts: list[str]
    opinions: Opinions


def read_batches(texts: Iterable[str | None], usual: str = "en") -> Iterable[Batch]:
    return (Batch(batch, read_opinions(tokenise(batch, usual))) for batch in in_batches(texts))


class SentimentScorer(ABC):
    @abstractmethod
    def logits(self, batch: Batch) -> Floats:
        """The log-odds that each text is positive; 0 where the scorer cannot read it."""

    def all_logits(self, batches: Iterable[Batch]) -> Floats:
        return np.concatenate([self.logits(batch) for batch in batches])

    def score(self, texts: Sequence[str | None]) -> Floats:
        """From -1 to 1: twice the chance that the text is positive, less 1."""
        return np.tanh(self.all_logits(read_batches(texts)) / 2)


class Lexicon(SentimentScorer):
    def logits(self, batch: Batch) -> Floats:
        return batch.opinions.logits()


def polar(rating: pl.Expr) -> pl.Expr:
    """Whether stars are positive; null for the middle of the scale, which teaches neither side."""
    return pl.when((rating - 3).abs() > 0.5).then(rating > 3)
