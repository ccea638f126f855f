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
NEAREST = 6
MAJORITY = 4  # of the nearest
LEAST_COSINE = 0.55
TWINS = 0.8  # the cosine at which two words, each the other's nearest, count as one


class Neighbourhood:
    """A language's common words, each with its nearest neighbours among them."""

    def __init__(self, language: str, batches: Sequence[Tokens], vectors: WordVectors) -> None:
        self._language = language
        words = _common_words(language, batches)
        rows = vectors.rows(np.array([word.term for word in words], np.uint32))
        self._words = [word for word, row in zip(words, rows, strict=True) if row >= 0]
        if len(self._words) <= 10 * NEAREST:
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
        """A word joins a list that holds most of its nearest neighbours, or its twin.

        Words that a list already holds, or that are `known` to be something else, join none.
        """
        if not self._words:
            return {}
        terms = np.array([word.term for word in self._words])
        taken = self._terms([*known, *(seed for listed in seeds.values() for seed in listed)])
        free = ~np.isin(terms, taken)
        nearest = self._nearest[:, 0]
        twinned = (nearest[nearest] == np.arange(len(terms))) & (self._cosines[:, 0] >= TWINS)
        widened = {}
        for name, listed in seeds.items():
            is_seed = np.isin(terms, self._terms(listed))
            among = (is_seed[self._nearest] & (self._cosines >= LEAST_COSINE)).sum(axis=1) >= MAJORITY
            joining = np.flatnonzero(free & (among | (twinned & is_seed[nearest])))
            widened[name] = [self._words[number].form for number in joining]
        return {name: forms for name, forms in widened.items() if forms}

    def _terms(self, expressions: Collection[str]) -> list[int]:
        """Of those that are a single word."""
        split = (forms_of(expression)[:-1] for expression in expressions)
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
        if count >= LEAST_COUNT:
            by_stem.setdefault(word.stem, word)
    return list(by_stem.values())
