"""The LSTM that Bald Eagle Search tuned, with sentiment taken from density clusters, and no blend."""

import numpy as np
import polars as pl

from recommender.history import History
from recommender.models.lstm.scorer import Lstm
from recommender.models.scorer import Lesson, Scorer
from recommender.papers.rereading import analysed, rescored
from recommender.ratings.table import shrunk_means
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.text.themes import NEUTRAL, Themes
from recommender.visits import Floats, Numbers

PRIOR_REVIEWS = 3
SENTIMENT = "cluster_sentiment"


class DrnnBes(Scorer):
    """The log probability of the next venue, plus the venue's mean sentiment by clusters, from -1 to 1.

    The LSTM is the product's own: its venues are described by TF-IDF, word2vec, contexts and clusters.
    """

    name = "drnn-bes"

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.lstm = Lstm(history, {name: array for name, array in arrays.items() if name != SENTIMENT})

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        snapshot, text_model = analysed(lesson)
        read = rescored(history, snapshot, cluster_sentiments(snapshot.reviews["themes"], text_model.themes))
        sentiment = shrunk_means(read.venues, read.sentiments, read.shape[1], PRIOR_REVIEWS)
        return {**Lstm.learn(history, lesson), SENTIMENT: sentiment}

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        return self.lstm.score(situation, candidates) + self.arrays[SENTIMENT][candidates]


def cluster_sentiments(of_reviews: pl.Series, themes: Themes) -> Floats:
    """The mean side, from -1 to 1, of the clusters that each review's phrases fall in; NaN if in none."""
    sides = dict(enumerate((themes.sides - NEUTRAL).tolist()))
    side = pl.element().replace_strict(sides, default=None, return_dtype=pl.Float64)
    return of_reviews.list.eval(side).list.mean().to_numpy().astype(np.float32)
