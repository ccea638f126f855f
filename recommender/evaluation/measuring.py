"""Each model's figures on the held-out questions and ratings, beside a baseline on the same ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recommender.evaluation.intervals import Interval, mean_interval, paired_interval
from recommender.evaluation.metrics import coverage, mae, ranking_metrics
from recommender.evaluation.questions import COLD, WARM, Question
from recommender.history import History
from recommender.ranking.ranker import POPULARITY, Ranker
from recommender.ratings.predictor import Predictor
from recommender.ratings.table import HIGHEST, LOWEST, known_mean
from recommender.visits import NOBODY, Floats, Visits
from venuedata.progress import tracked

MEAN = "mean rating"
WORST_ERROR = (HIGHEST - LOWEST) ** 2


@dataclass(frozen=True)
class RankingFigures:
    model: str
    ndcg: Interval
    gain: Interval  # in NDCG over popularity, question by question
    recall: float
    hit_at_1: float
    mrr: float
    coverage: float


@dataclass(frozen=True)
class RatingFigures:
    model: str
    rmse: Interval
    gain: Interval  # in squared error, over always guessing the mean
    mae: float


def measure_rankings(
    ranker: Ranker, questions: Sequence[Question], names: Sequence[str]
) -> list[RankingFigures]:
    """Best first. Every venue is a candidate, and lists are made just as `recommend` makes them."""
    lists: dict[str, list[list[int]]] = {name: [] for name in (*names, POPULARITY)}
    for question in tracked(questions, "Questions answered", len(questions)):
        for name, listed in lists.items():
            listed.append(ranker.rank(question.query, name).venues)
    wanted = [question.wanted for question in questions]
    users = np.array([question.query.user_id for question in questions])
    metrics = {name: ranking_metrics(listed, wanted) for name, listed in lists.items()}
    figures = (
        RankingFigures(
            name,
            _within(mean_interval(found["ndcg"], users), 0, 1),
            _within(paired_interval(found["ndcg"], metrics[POPULARITY]["ndcg"], users), -1, 1),
            found["recall"].mean(),
            found["hit@1"].mean(),
            found["mrr"].mean(),
            coverage(lists[name], len(ranker.catalog)),
        )
        for name, found in metrics.items()
    )
    return sorted(figures, key=lambda each: -each.ndcg.mean)


def measure_ratings(
    predictors: Mapping[str, Predictor], earlier: History, later: History
) -> dict[str, list[RatingFigures]]:
    """For each group of users, best first. `later` numbers new users after the earlier ones."""
    usual = known_mean(earlier.visits.rating)
    held = later.visits[~np.isnan(later.visits.rating) & (later.visits.user != NOBODY)]
    if math.isnan(usual) or not len(held):
        return {}
    cold = held.user >= len(earlier.user_ids)
    users = np.where(cold, NOBODY, held.user)
    guesses = {name: predictor.predict(users, held.venue) for name, predictor in predictors.items()}
    guesses[MEAN] = np.full(len(held), usual)
    return {
        group: _rating_figures({name: guess[rows] for name, guess in guesses.items()}, held[rows])
        for group, rows in ((WARM, ~cold), (COLD, cold))
        if rows.any()
    }


def _rating_figures(guesses: Mapping[str, Floats], held: Visits) -> list[RatingFigures]:
    errors = {name: (guess - held.rating) ** 2 for name, guess in guesses.items()}
    figures = []
    for name, error in errors.items():
        squared = _within(mean_interval(error, held.user), 0, WORST_ERROR)
        root = Interval(squared.mean**0.5, squared.low**0.5, squared.high**0.5, squared.count)
        gain = _within(paired_interval(errors[MEAN], error, held.user), -WORST_ERROR, WORST_ERROR)
        figures.append(RatingFigures(name, root, gain, mae(guesses[name], held.rating)))
    return sorted(figures, key=lambda each: each.rmse.mean)


def _within(interval: Interval, low: float, high: float) -> Interval:
    return replace(interval, low=max(interval.low, low), high=min(interval.high, high))
