"""What a venue is: its categories, tags and the words of its reviews."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from recommender.history import NO_KIND, History
from recommender.models.factors import row_factors, unit_rows
from recommender.models.scorer import Lesson, Scorer, no_opinion, strongest_source
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers

WIDTH = 32
VIEWS = ("categories", "tags", "terms", "meaning")
ASPECTS = ("food", "service", "staff", "ambience", "location", "price")


def describe(history: History, lesson: Lesson) -> Arrays:
    """The views that the data supports, each as unit vectors; a venue that a view cannot see has zeros."""
    if history not in lesson.memo:
        matrices = {name: label_matrix(history.venues[name]) for name in ("categories", "tags")}
        if lesson.profiles is not None:
            matrices["terms"] = sparse.csr_array(lesson.profiles.tfidf)
            matrices["meaning"] = sparse.csr_array(_centred(lesson.profiles.vectors))
        views = {name: row_factors(matrix, WIDTH) for name, matrix in matrices.items() if matrix.nnz}
        lesson.memo[history] = {name: unit_rows(vectors) for name, vectors in views.items()}
    return lesson.memo[history]


def opinions(history: History, lesson: Lesson) -> Floats:
    """What reviewers say of each venue, as columns: sentiment, aspects, contexts and themes."""
    if (profiles := lesson.profiles) is None:
        return np.zeros((history.venue_count, 0), np.float32)
    columns = [profiles.sentiment, profiles.aspects, profiles.contexts, profiles.theme_features]
    return np.column_stack(columns).astype(np.float32)


class Content(Scorer):
    """Venues like the user's own: the mean cosine over categories, tags, TF-IDF terms and word2vec."""

    name = "content"
    detail_names = (*VIEWS, "closest", "kind", "kind_now", "kind_tried", "kind_size", "occasions", *ASPECTS)

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.views = [name for name in VIEWS if name in arrays]
        empty = np.zeros((history.venue_count, 0), np.float32)
        self.vectors = np.hstack([empty, *(arrays[name] for name in self.views)])
        self.vectors /= max(len(self.views), 1) ** 0.5
        self.kinds = history.kinds
        self.kind_sizes = np.bincount(self.kinds)[self.kinds]

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        arrays = dict(describe(history, lesson))
        if lesson.profiles is not None:
            arrays["aspects"] = lesson.profiles.aspects
            arrays["contexts"] = unit_rows(lesson.profiles.contexts)
        return arrays

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        sources, weights = situation.taste
        user = weights @ self.vectors[sources]
        return (self.vectors @ (3 * user))[candidates] if user.any() else no_opinion(candidates)

    def leanings(self) -> list[Floats]:
        tags = self.history.venues["tags"].list.len().fill_null(0).to_numpy()
        return [np.log1p(tags), (tags == 0).astype(np.float32), np.log(self.kind_sizes)]

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        sources, weights = situation.taste

        def fit(view: str) -> Floats | float:
            vectors = self.arrays.get(view)
            return 0.0 if vectors is None else vectors[venues] @ (weights @ vectors[sources])

        aspects = self.arrays["aspects"][venues].T if "aspects" in self.arrays else [0.0] * len(ASPECTS)
        closest = self._cosines(sources, venues).max(axis=0, initial=0)
        return [*map(fit, VIEWS), closest, *self._kind_habits(situation, venues), fit("contexts"), *aspects]

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers:
        return strongest_source(situation.taste[0], self._cosines(situation.taste[0], venues) - 0.5)

    def similarity(self, venue: int) -> Floats:
        return np.maximum(self.vectors @ self.vectors[venue], 0) ** 2

    def _cosines(self, sources: Numbers, venues: Numbers) -> Floats:
        return (self.vectors[sources] @ self.vectors[venues].T) * (sources[:, None] != venues)

    def _kind_habits(self, situation: Situation, venues: Numbers) -> list[Any]:
        """Each venue's kind, as a share of the user's taste, visits at this hour and venues; and its size."""
        (sources, weights), kinds = situation.taste, self.kinds[venues]
        count = kinds.max(initial=NO_KIND) + 1
        now = np.bincount(self.kinds[situation.liked.venue], situation.same_hour, count)
        return [
            np.bincount(self.kinds[sources], weights, count)[kinds],
            now[kinds] / (now.sum() + 1),
            np.bincount(self.kinds[sources], minlength=count)[kinds] / (len(sources) + 1),
            self.kind_sizes[venues],
        ]


def label_matrix(labels: pl.Series) -> sparse.csr_array:
    """Venues by labels, weighted by rarity, in rows of unit length. A label of one venue links nothing."""
    pairs = (
        labels.to_frame("label")
        .with_row_index("venue")
        .explode("label")
        .drop_nulls()
        .with_columns(pl.col("label").str.to_lowercase())
        .unique(maintain_order=True)
        .filter(pl.len().over("label") > 1)
        .with_columns(column=pl.col("label").rank("dense") - 1)
        .with_columns(weight=(1 + len(labels) / pl.len().over("label")).log())
        .with_columns(pl.col("weight") / (pl.col("weight") ** 2).sum().over("venue").sqrt())
    )
    cells = pairs["weight"].to_numpy(), (pairs["venue"].to_numpy(), pairs["column"].to_numpy())
    return sparse.csr_array(cells, shape=(len(labels), pairs["label"].n_unique()), dtype=np.float32)


def _centred(vectors: Floats) -> Floats:
    """Averages of word vectors all point much the same way; what differs is what describes a venue."""
    known = vectors.any(axis=1, keepdims=True)
    return (vectors - vectors.sum(axis=0) / max(known.sum(), 1)) * known
