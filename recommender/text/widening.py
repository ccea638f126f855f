"""Adds to seed lists the words that word2vec places among their seeds."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from recommender.text.spelling import forms_of
from recommender.text.tokens import Tokens
from recommender.text.vectors import WordVectors
from recommender.text.wordlists import Listed
from recommender.text.words import Role, Word, read_word

LEAST_COUNT = 15  # a rarer word's vector is mostly noise
MOST_WORDS = 8_000
NEAREST = 8
LEAST_COSINE = 0.5
LEAST_VOTES = 2
LEAST_RECOVERED = 3  # seeds
LEAST_PRECISION = 0.95


class Neighbourhood:
    """A language's common words, each with its nearest neighbours among them."""

    def __init__(self, language: str, batches: Sequence[Tokens], vectors: WordVectors) -> None:
        self._language = language
        words = _common_words(language, batches)
        rows = vectors.rows(np.array([word.term for word in words], np.uint32))
        self._words = [word for word, row in zip(words, rows, strict=True) if row >= 0]
        if len(self._words) <= 4 * NEAREST:
            self._words = []
        points = vectors.vectors[rows[rows >= 0]][: len(self._words)]
        self._nearest = np.zeros((len(points), NEAREST), np.intp)
        self._cosines = np.zeros((len(points), NEAREST), np.float32)
        for start in range(0, len(points), 500):
            cosines = points[start : start + 500] @ points.T
            nearest = np.argpartition(-cosines, np.arange(NEAREST + 1), axis=1)[:, 1 : NEAREST + 1]
            self._nearest[start : start + 500] = nearest
            self._cosines[start : start + 500] = np.take_along_axis(cosines, nearest, axis=1)

    def widen(self, seeds: Mapping[str, Collection[str]], known: Collection[str] = ()) -> Listed:
        """A word joins a list when enough of its nearest neighbours are on that list.

        How many is enough is tested on the words whose place is `known`: the rule must pick out the list's
        own seeds and hardly any others. So vectors from a corpus that is too small add nothing.
        """
        if not self._words:
            return {}
        terms = np.array([word.term for word in self._words])
        placed = np.isin(
            terms, self._terms([*known, *(seed for listed in seeds.values() for seed in listed)])
        )
        widened = {}
        for name, listed in seeds.items():
            is_seed = np.isin(terms, self._terms(listed))
            votes = (is_seed[self._nearest] & (self._cosines >= LEAST_COSINE)).sum(axis=1)
            for needed in range(LEAST_VOTES, NEAREST + 1):
                picked = is_seed[placed & (votes >= needed)]
                if picked.sum() >= LEAST_RECOVERED and picked.mean() >= LEAST_PRECISION:
                    widened[name] = [self._words[n].form for n in np.flatnonzero(~placed & (votes >= needed))]
                    break
        return {name: forms for name, forms in widened.items() if forms}

    def _terms(self, expressions: Collection[str]) -> list[int]:
        """Of those that are a single word."""
        split = (forms_of(expression) for expression in expressions)
        return [read_word(forms[0], self._language).term for forms in split if len(forms) == 1]


def _common_words(language: str, batches: Sequence[Tokens]) -> list[Word]:
    """The commonest form of each common stem."""
    counts: Counter[Word] = Counter()
    for tokens in batches:
        for word, count in zip(tokens.words, np.bincount(tokens.word).tolist(), strict=True):
            if word.language == language and word.role == Role.CONTENT:
                counts[word] += count
    by_stem: dict[str, Word] = {}
    for word, count in counts.most_common(MOST_WORDS):
        if count >= LEAST_COUNT and (len(word.form) > 2 or language == "zh"):
            by_stem.setdefault(word.stem, word)
    return list(by_stem.values())
