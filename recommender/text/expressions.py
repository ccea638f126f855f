"""Finds listed words and phrases among a batch's tokens."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from recommender.text.arrays import ranges, rows_of
from recommender.text.spelling import END_OF_TEXT, forms_of
from recommender.text.tokens import Mask, Positions, Tokens
from recommender.text.words import read_word

MIXER = 0x9E3779B97F4A7C15  # odd, so multiplying by it modulo 2**64 loses nothing

Entries = Iterable[tuple[str, int]]


@dataclass(frozen=True)
class Found:
    """Matches in order of position. An expression with several labels has a row for each."""

    start: Positions
    end: Positions
    label: Positions

    def where(self, wanted: Mask) -> "Found":
        return Found(self.start[wanted], self.end[wanted], self.label[wanted])

    def covered(self, tokens: Tokens) -> Mask:
        inside = np.zeros(len(tokens), bool)
        inside[ranges(self.start, self.end)] = True
        return inside


@dataclass(frozen=True)
class _Table:
    keys: NDArray[np.uint64]  # sorted; of every expression and every beginning of one
    first_label: Positions  # each key's labels run from here to the next key's
    labels: Positions


class Expressions:
    """The leftmost and longest expression wins, so "hot dog" hides "dog"."""

    def __init__(self, entries: Callable[[str], Entries], *, one_label: bool = False) -> None:
        """`entries` lists a language's expressions and their labels, and is asked when a text needs them.

        With `one_label`, an expression that is listed twice keeps its first label.
        """
        self._entries = entries
        self._one_label = one_label
        self._keyed = cache(self._key_language)
        self._table = cache(self._build_table)

    def find(self, tokens: Tokens) -> Found:
        present = {word.language for word in tokens.words}
        table = self._table(frozenset(language for language in present if self._keyed(language)))
        complete = np.diff(table.first_label) > 0
        rows = rows_of(table.keys, tokens.keys)[tokens.word]
        start = np.flatnonzero(rows >= 0)
        rows = rows[start]
        longest, row = np.zeros(len(tokens), np.intp), np.zeros(len(tokens), np.intp)
        length = 1
        while len(start):
            done = complete[rows]
            longest[start[done]], row[start[done]] = length, rows[done]
            following = tokens.keys[tokens.word[start + length]]  # no expression holds a text's last token
            rows = rows_of(table.keys, table.keys[rows] * np.uint64(MIXER) + following)
            start, rows, length = start[rows >= 0], rows[rows >= 0], length + 1

        start = np.flatnonzero(longest)
        end = start + longest[start]
        free = start >= np.maximum.accumulate(np.append(0, end))[:-1]
        start, end = start[free], end[free]
        first, last = table.first_label[row[start]], table.first_label[row[start] + 1]
        return Found(start.repeat(last - first), end.repeat(last - first), table.labels[ranges(first, last)])

    def _key_language(self, language: str) -> dict[int, list[int]]:
        keyed: dict[int, list[int]] = {}
        for expression, label in self._entries(language):
            key, labels = 0, []
            for form in forms_of(expression.replace(END_OF_TEXT, " ")):
                key = (key * MIXER + read_word(form, language).key) % 2**64
                labels = keyed.setdefault(key, [])
            if label not in labels and not (labels and self._one_label):
                labels.append(label)
        return keyed

    def _build_table(self, languages: frozenset[str]) -> _Table:
        keyed: dict[int, list[int]] = {0: []}
        for language in sorted(languages):
            for key, labels in self._keyed(language).items():
                keyed[key] = keyed.get(key) or labels
        keys = sorted(keyed)
        return _Table(
            np.array(keys, np.uint64),
            np.cumsum([0, *(len(keyed[key]) for key in keys)]),
            np.array([label for key in keys for label in keyed[key]], np.intp),
        )
