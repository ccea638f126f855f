"""Cosine collaborative filtering, blended with a Bi-LSTM's sentiment: H = αR + (1 - α)S."""

import numpy as np
import polars as pl

from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.papers.collaborative import ItemBased, Pairs, UserBased, venue_means
from recommender.papers.rereading import analysed, rescored
from recommender.ratings.predictor import Predictor
from recommender.ratings.similar import cosine
from recommender.ratings.table import Ratings, stars_of
from recommender.saving import Arrays
from recommender.text.model import TextModel
from recommender.text.sentiment.bilstm import BiLstm
from recommender.text.sentiment.blend import LEAST_OF_EACH
from recommender.text.sentiment.scorer import Lexicon, SentimentScorer, polar, read_batches
from recommender.text.vectors import WordVectors
from recommender.visits import Floats, Numbers

ALPHA = 0.7  # the paper's best for user-based filtering
FILTERS = {"user-based": UserBased(cosine, 50), "item-based": ItemBased(cosine, 50)}
MOST_LESSONS = 10_000  # reviews
NEWEST_READ = 50  # of each venue's reviews


class BilstmCf(Predictor):
    """R is the mean of the two filters. S is the venue's mean: the user's review is not written yet."""

    name = "bilstm-cf"

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        snapshot, text_model = analysed(lesson)
        counted = pl.col("text").is_not_null() & ~pl.col("flagged")
        reader = fit_reader(snapshot.reviews.filter(counted), text_model)
        newest = counted & (counted.cum_sum(reverse=True).over("venue_id") <= NEWEST_READ)
        chosen = snapshot.reviews.select(newest).to_series()
        scores = np.full(len(chosen), np.nan)
        scores[chosen.to_numpy()] = reader.score(snapshot.reviews["text"].filter(chosen).to_list())
        read = rescored(history, snapshot, scores)
        sentiments = venue_means(read, stars_of(read.sentiments))
        return {"sentiments": sentiments, **FILTERS["item-based"].learn(Ratings.of(history))}

    def estimate(self, known: Ratings, users: Numbers, venues: Numbers) -> Floats:
        pairs = Pairs(known, users, venues)
        filtered = [each.estimate(self.arrays, self.ratings, pairs) for each in FILTERS.values()]
        return blended(np.mean(filtered, axis=0), self.arrays["sentiments"][venues], ALPHA)


def blended(ratings: Floats, sentiments: Floats, alpha: float) -> Floats:
    """Both are in stars. Without a sentiment the rating stands."""
    return np.where(np.isnan(sentiments), ratings, alpha * ratings + (1 - alpha) * sentiments)


def fit_reader(reviews: pl.DataFrame, text_model: TextModel) -> SentimentScorer:
    """The Bi-LSTM, from GloVe where the settings name a file; the lexicon where stars are too few."""
    lessons = reviews.select("text", positive=polar(pl.col("rating"))).drop_nulls()
    lessons = lessons.sample(min(len(lessons), MOST_LESSONS), shuffle=True, seed=0)
    positive = lessons["positive"].to_numpy()
    if np.bincount(positive, minlength=2).min() < LEAST_OF_EACH:
        return Lexicon()
    batches, vectors = list(read_batches(lessons["text"])), text_model.vectors
    if glove := text_model.options.glove:
        vectors = WordVectors.from_glove(glove, [batch.opinions.tokens for batch in batches])
    return BiLstm.fit(batches, positive, vectors)[0]
