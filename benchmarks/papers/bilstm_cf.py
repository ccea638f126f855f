"""Amazon's reviews of musical instruments stand in for the paper's Kindle books."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.papers.setting import Split, amazon, error, table
from recommender.papers.bilstm_cf import FILTERS, blended, fit_reader
from recommender.papers.collaborative import venue_means
from recommender.ratings.table import stars_of
from recommender.text.sentiment.scorer import polar
from recommender.visits import Floats

REPORTED = {
    "user-based": {1: "2.63", 0.3: "1.34", 0.5: "1.31", 0.7: "1.30"},
    "item-based": {1: "2.73", 0.3: "1.35", 0.5: "1.45", 0.7: "1.80"},
}


def tables(shared: Path) -> Iterator[str]:
    split = amazon(shared)
    reviews = split.snapshot.reviews.with_columns(
        pl.col("text").fill_null(""), positive=polar(pl.col("rating"))
    )
    known, texts = reviews[split.known.rows], reviews["text"].to_list()
    lessons = known.drop_nulls("positive")
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(random_state=0))
    svm.fit(lessons["text"], lessons["positive"])
    scores = {
        "Bi-LSTM": fit_reader(known, split.text_model).score(texts),
        "TF-IDF and SVM": svm.decision_function(texts).clip(-1, 1),
    }
    yield _sentiment(split, reviews, scores)
    yield table(
        "RMSE in stars", ["Model", "Paper", "Ours, its protocol", "Ours, fair"], _errors(split, scores)
    )


def _sentiment(split: Split, reviews: pl.DataFrame, scores: dict[str, Floats]) -> str:
    rows = split.held.rows[reviews["positive"][split.held.rows].is_not_null().to_numpy()]
    positive = reviews["positive"][rows].to_numpy()
    judges = {
        **scores,
        "default sentiment": reviews["score"].to_numpy(),
        "always positive": np.ones(len(reviews)),
    }
    figures = []
    for name, score in judges.items():
        right = (score[rows] > 0) == positive
        balanced = (right[positive].mean() + right[~positive].mean()) / 2
        figures.append([name, "0.93" if name == "Bi-LSTM" else "", right.mean(), balanced])
    return table(
        "Sentiment of held-out reviews", ["Model", "Paper", "Accuracy", "Balanced accuracy"], figures
    )


def _errors(split: Split, scores: dict[str, Floats]) -> Iterator[list[object]]:
    known, held = split.known, split.held

    def row(name: str, reported: str, ratings: Floats, score: Floats, alpha: float) -> list[object]:
        own, earlier = (
            stars_of(score[held.rows]),
            venue_means(known, stars_of(score[known.rows]))[held.venues],
        )
        return [
            name,
            reported,
            *(error(blended(ratings, each, alpha), held.stars) for each in (own, earlier)),
        ]

    for kind, reported in REPORTED.items():
        ratings = FILTERS[kind].fit_predict(known, held)
        for alpha, figure in reported.items():
            name = f"{kind} alone" if alpha == 1 else f"{kind}, α = {alpha}"
            yield row(name, figure, ratings, scores["Bi-LSTM"], alpha)
        yield row(f"{kind}, α = 0.5, SVM", "", ratings, scores["TF-IDF and SVM"], 0.5)
    yield ["mean rating", "", "", split.mean_error()]
    yield ["default (`stars`)", "", "", split.default_error()]
