"""The NYC restaurants stand in for Douban's films, and held-out visits for its lists of wanted ones."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.papers.setting import labelled_texts, new_york, table
from recommender.evaluation.metrics import K, ranking_metrics
from recommender.evaluation.questions import NEW_VENUES, WARM, ask
from recommender.papers.spark_hybrid import SparkHybrid, reranked, weighted_sentiments
from recommender.situation import Situation
from recommender.visits import Floats

QUESTIONS = 1000
WHOLE, LEAKED = "whole, fair", "whole, its protocol"


def tables(shared: Path) -> Iterator[str]:
    trial, everything = new_york(shared)
    model = trial.model
    fair = SparkHybrid.fit(model.history, trial.lesson)
    all_sentiment = SparkHybrid.learn(model.history, replace(trial.lesson, snapshot=everything))["sentiment"]
    venues = np.arange(model.history.venue_count)

    def scores(situation: Situation) -> dict[str, Floats]:
        parts = fair.parts(situation)
        hybrid = parts["collaborative"] + parts["content"]
        return {
            **parts,
            "collaborative and content": hybrid,
            LEAKED: reranked(hybrid, all_sentiment),
            WHOLE: reranked(hybrid, parts["sentiment"]),
            "popularity": model.score(situation, venues, "popularity"),
            "default (`blend`)": model.score(situation, venues, "blend"),
        }

    questions, lists = ask(model.history, trial.later, QUESTIONS)[NEW_VENUES, WARM], defaultdict(list)
    for question in questions:
        situation = model.situation(question.query)
        unvisited = np.setdiff1d(venues, situation.visited)
        for name, found in scores(situation).items():
            lists[name].append(unvisited[np.argsort(-found[unvisited], kind="stable")[:K]].tolist())
    rows = []
    for name, listed in lists.items():
        metrics = ranking_metrics(listed, [question.wanted for question in questions])
        precision, recall = metrics["precision"].mean(), metrics["recall"].mean()
        reported = "above each part" if name == LEAKED else ""
        rows.append([name, reported, precision, recall, 2 * precision * recall / (precision + recall)])
    yield table(
        f"Top ten for {len(questions):,} users", ["Model", "Paper's F1", "Precision", "Recall", "F1"], rows, 4
    )

    texts, positive = labelled_texts(shared / "bench/tasks/sentiment-zh")
    accuracy = np.mean((weighted_sentiments(texts) > 0) == positive)
    rows = [["TF-IDF-weighted lexicon", accuracy], ["always negative", 1 - positive.mean()]]
    yield table("Sentiment of Chinese takeaway reviews", ["Model", "Accuracy"], rows)
