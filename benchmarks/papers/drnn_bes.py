"""The main paper's experiment on its own data. The label is a tip's sentiment by density clusters."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import f_oneway
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.papers import classifiers
from benchmarks.papers.classifiers import Tips
from benchmarks.papers.setting import labelled_texts, new_york, table
from recommender.evaluation.tables import tables_of
from recommender.papers.drnn_bes import cluster_sentiments
from recommender.ranking.options import PublishOptions
from recommender.text.analysis import side_of
from recommender.text.model import TextModel
from recommender.text.themes import Themes
from recommender.text.tokens import tokenise
from recommender.text.words import Role
from recommender.tuning.eagles import bald_eagle_search
from recommender.visits import Numbers

TUNED = "LSTM with BES"
MODELS = ("KNN", "ANN", "DNN", "DAE", "DAE-SR", "LSTM", TUNED, "majority")
RIVALS = ("DAE", "DAE-SR", TUNED)
# The paper's accuracy for each of `MODELS`. It has none for the untuned LSTM or the majority.
REPORTED = {
    "dice": (85.3, 90.0, 90.4, 92.0, 94.7, "", 97.3, ""),
    "damerau-levenshtein": (78.2, 82.4, 84.4, 86.4, 90.7, "", 94.0, ""),
    "tversky": (93.8, 95.9, 97.6, 98.1, 99.0, "", 99.4, ""),
    "cosine": (89.0, 93.0, 96.0, 95.0, 98.3, "", 98.7, ""),
    "jaro-winkler": (81.2, 85.5, 87.2, 90.3, 93.6, "", 95.8, ""),
}
TERMS, LONGEST, BUDGET, SEEDS, QUESTIONS = 1000, 24, 7, 5, 2000

Classifier = Callable[[Tips, Numbers], Numbers]


def tables(shared: Path) -> Iterator[str]:
    trial, everything = new_york(shared)
    reviews, text_model = everything.reviews.drop_nulls("text"), trial.model.profiles.model
    phrases = [text_model.phrases(batch.opinions) for batch in text_model.read(reviews["text"])]
    clustered = {name: replace(text_model, themes=Themes.fit(phrases, name)) for name in REPORTED}
    labels = {name: _labels(model, reviews["text"]) for name, model in clustered.items()}
    tips = _tips(reviews, text_model)
    models = _classifiers(tips, labels["cosine"])

    @cache
    def measure(name: str, tips: Tips, similarity: str = "cosine") -> tuple[float, float, float]:
        truth, guesses = labels[similarity][tips.test], models[name](tips, labels[similarity])
        precision, recall, *_ = precision_recall_fscore_support(
            truth, guesses, average="macro", zero_division=0
        )
        return 100 * np.mean(truth == guesses), 100 * precision, 100 * recall

    yield _by_similarity(lambda name, similarity: measure(name, tips, similarity))
    yield from _by_conditions(lambda name, tips: measure(name, tips, "cosine"), tips)
    yield _against_people(shared, text_model, clustered)
    ranking = tables_of(trial.measure(["drnn-bes", "lstm"], QUESTIONS, PublishOptions()))[0]
    yield table(
        f"Fair: {ranking.title} ({ranking.scope})", ranking.header[:5], (row[:5] for row in ranking.rows)
    )


def _by_similarity(measure: Callable[[str, str], tuple[float, float, float]]) -> str:
    rows = []
    for similarity, reported in REPORTED.items():
        ours = zip(*(measure(name, similarity) for name in MODELS), strict=True)
        rows.append([similarity, "paper's accuracy", *reported])
        rows += [
            ["", metric, *figures]
            for metric, figures in zip(("accuracy", "precision", "recall"), ours, strict=True)
        ]
    return table("Its protocol, in per cent", ["Similarity", "Figure", *MODELS], rows, 1)


def _by_conditions(measure: Callable[[str, Tips], tuple[float, float, float]], tips: Tips) -> Iterator[str]:
    conditions = {"all training tips": tips, "without contexts": tips.without_contexts()}
    for share in (80, 60, 40, 20):
        conditions[f"{share}% of them"] = replace(tips, train=tips.train[: len(tips.train) * share // 100])
    rows = (
        [condition, *(measure(name, each)[0] for name in RIVALS)] for condition, each in conditions.items()
    )
    yield table("Accuracy under cosine, by context and training size", ["", *RIVALS], rows, 1)

    seeded = [tips, *(replace(tips, seed=seed) for seed in range(1, SEEDS))]
    figures = np.array([[measure(name, each) for each in seeded] for name in RIVALS])
    rows = []
    for metric, runs in (("accuracy", figures[..., 0]), ("recall", figures[..., 2])):
        anova = f_oneway(*runs)
        rows.append(
            [
                metric,
                *(f"{run.mean():.1f} ± {run.std(ddof=1):.1f}" for run in runs),
                anova.statistic,
                f"{anova.pvalue:.1g}",
            ]
        )
    yield table("ANOVA over five seeds, under cosine", ["", *RIVALS, "F", "p"], rows, 1)


def _against_people(shared: Path, text_model: TextModel, clustered: dict[str, TextModel]) -> str:
    """A text that is judged neutral counts as negative."""
    texts, positive = labelled_texts(shared / "bench/tasks/sentiment-en-untrained")
    sides = {f"clusters, {name}": _labels(model, texts) for name, model in clustered.items()}
    sides["default sentiment"] = side_of(text_model.analyse(texts)["score"].to_numpy())
    rows = (
        [name, 100 * np.mean((side > 1) == positive), 100 * np.mean(side != 1)]
        for name, side in sides.items()
    )
    return table(
        "Fair: the labels against people's, in per cent", ["Labels", "Accuracy", "Not neutral"], rows, 1
    )


def _labels(model: TextModel, texts: pl.Series) -> Numbers:
    return side_of(cluster_sentiments(model.analyse(texts)["themes"], model.themes))


def _classifiers(tips: Tips, labels: Numbers) -> dict[str, Classifier]:
    search = bald_eagle_search(
        lambda values: classifiers.lstm(tips, labels, values)[1], classifiers.SPACE, BUDGET
    )
    found: tuple[Classifier, ...] = (
        *(classifiers.knn, classifiers.ann, classifiers.dnn, classifiers.dae, classifiers.dae_sr),
        lambda tips, labels: classifiers.lstm(tips, labels)[0],
        lambda tips, labels: classifiers.lstm(tips, labels, search.best.values)[0],
        lambda tips, labels: np.full(len(tips.test), np.bincount(labels[tips.train]).argmax()),
    )
    return dict(zip(MODELS, found, strict=True))


def _tips(reviews: pl.DataFrame, text_model: TextModel) -> Tips:
    tokens, vectors = tokenise(reviews["text"]), text_model.vectors
    rows = vectors.rows(tokens.term) + 1
    kept = (rows > 0) & (tokens.role != Role.STOP)
    texts = np.split(rows[kept], np.cumsum(np.bincount(tokens.text[kept], minlength=tokens.texts))[:-1])
    words = np.array([np.pad(text[:LONGEST], (0, max(LONGEST - len(text), 0))) for text in texts], np.int32)
    embedding = np.vstack([np.zeros_like(vectors.vectors[:1]), vectors.vectors])
    tfidf = (
        TfidfVectorizer(analyzer=list, max_features=TERMS, dtype=np.float32).fit_transform(texts).toarray()
    )
    means = embedding[words].sum(axis=1) / np.count_nonzero(words, axis=1, keepdims=True).clip(1)
    contexts = MultiLabelBinarizer().fit_transform(reviews["contexts"].to_list()).astype(np.float32)
    order = np.random.default_rng(0).permutation(len(reviews))
    split = np.split(order, [round(len(order) * 0.7), round(len(order) * 0.9)])
    return Tips(np.hstack([tfidf, means], dtype=np.float32), words, embedding, contexts, *split)
