"""Word vectors, learnt by word2vec or read from a GloVe file, and the seed lists that they widen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.text.arrays import Positions, rows_of
from recommender.text.tokens import Floats, Tokens
from recommender.text.words import Role, term_of
from venuedata.errors import UserError

SIZE = 64
MOST_TERMS = 40_000
LEAST_COUNT = 3
LEAST_TOKENS = 2_000  # below this, word2vec learns only noise
TOKENS_SEEN = 12_000_000  # over all epochs; a small corpus is read more often
MOST_EPOCHS = 20


@dataclass(frozen=True)
class WordVectors:
    terms: NDArray[np.uint32]  # sorted
    vectors: Floats  # of unit length

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.uint32), np.zeros((0, SIZE), np.float32))

    @classmethod
    def of(cls, terms: NDArray[np.uint32], vectors: Floats) -> Self:
        order = np.argsort(terms)
        return cls(terms[order], unit_rows(vectors - vectors.mean(axis=0))[order])

    @classmethod
    def fit(cls, batches: Sequence[Tokens]) -> Self:
        """word2vec over the stems, on one thread so that the result is repeatable."""
        texts = [text for tokens in batches for text in _stems(tokens)]
        total = sum(map(len, texts))
        if total < LEAST_TOKENS:
            return cls.none()
        from gensim.models import Word2Vec

        model = Word2Vec(vector_size=SIZE, min_count=LEAST_COUNT, max_final_vocab=MOST_TERMS, workers=1)
        model.build_vocab(texts)
        if not len(model.wv):
            return cls.none()
        model.train(texts, total_examples=len(texts), epochs=min(max(TOKENS_SEEN // total, 2), MOST_EPOCHS))
        terms = [term_of(stem) for stem in model.wv.index_to_key]
        return cls.of(np.array(terms, np.uint32), model.wv.vectors)

    @classmethod
    def from_glove(cls, path: Path, batches: Sequence[Tokens]) -> Self:
        """The vectors of the batches' stems. A stem takes that of its first word, which is its commonest."""
        wanted = {word.form: word.term for tokens in batches for word in tokens.words}
        found: dict[int, list[str]] = {}
        with path.expanduser().open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                form, _, numbers = line.partition(" ")
                if form in wanted and wanted[form] not in found and " " in numbers.strip():
                    found[wanted[form]] = numbers.split()
        try:
            vectors = np.array(list(found.values()), np.float32)
        except ValueError:
            raise UserError(
                f"{path} is not a GloVe file: each line must be a word and its numbers."
            ) from None
        if not found:
            raise UserError(f"{path} has no vector for any word of the reviews.")
        return cls.of(np.array(list(found), np.uint32), vectors)

    def rows(self, terms: NDArray[np.uint32]) -> Positions:
        """Each term's row, or -1."""
        return rows_of(self.terms, terms)


def unit_rows(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def _stems(tokens: Tokens) -> list[list[str]]:
    kept = tokens.role < Role.JOINER
    stems = tokens.each(lambda word: word.stem, object)[kept]
    ends = np.cumsum(np.bincount(tokens.text[kept], minlength=tokens.texts))
    return [part.tolist() for part in np.split(stems, ends[:-1])]
