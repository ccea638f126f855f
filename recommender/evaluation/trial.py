"""Trains on the earlier part of the facts, as a daily run would have, and measures on the later part."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from recommender.evaluation.measuring import RankingFigures, RatingFigures, measure_rankings, measure_ratings
from recommender.evaluation.questions import ask
from recommender.history import History, users_of
from recommender.holdout import cut, cut_time
from recommender.model import Model
from recommender.models.registry import BLEND, scorer_class
from recommender.models.scorer import Lesson
from recommender.options import TrainingOptions
from recommender.ranking.catalog import Catalog
from recommender.ranking.filters import unpublished
from recommender.ranking.options import PublishOptions
from recommender.ranking.ranker import Ranker
from recommender.ratings.predictor import Predictor
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.training import train
from venuedata.snapshot import Snapshot

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RankingTable:
    task: str
    users: str
    questions: int
    models: list[RankingFigures]


@dataclass(frozen=True)
class RatingTable:
    users: str
    ratings: int
    models: list[RatingFigures]


@dataclass(frozen=True)
class Evaluation:
    cut_time: int | None  # None where the cut is by pairs of user and venue
    learnt: int  # events
    held_out: int
    venues: int
    rankings: list[RankingTable]
    ratings: list[RatingTable]


@dataclass(frozen=True)
class Trial:
    """A model that has seen nothing of the later events, not even through its text model."""

    model: Model
    lesson: Lesson
    later: History
    cut_time: int | None

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        share: float,
        text: TextOptions,
        training: TrainingOptions,
        tuned: Mapping[str, float],
    ) -> Self:
        """`snapshot` has its reviews' texts and no analyses."""
        earlier, later = cut(snapshot, share)
        text_model = TextModel.fit(earlier.reviews.filter(~pl.col("flagged")), text)
        earlier, later = analysed(earlier, text_model), analysed(later, text_model)
        model = train(earlier, text_model, training, tuned=tuned)
        known = model.history.user_ids
        everyone = pl.concat([known, users_of(later)]).unique(maintain_order=True)
        lesson = Lesson(training, tuned, dict(model.scorers), earlier, model.profiles)
        return cls(model, lesson, History.of(later, everyone), cut_time(snapshot, share))

    def measure(self, names: Sequence[str], most: int, publish: PublishOptions) -> Evaluation:
        """The named models beside the blend and popularity, on at most `most` questions a table."""
        model = self.model
        for name in names:
            if name != BLEND and name not in model.scorers:
                log.info("Fitting %s", name)
                model.scorers[name] = scorer_class(name).fit(model.history, self.lesson)
        earlier = model.history
        catalog = Catalog(earlier.venues)
        ranker = Ranker(model, catalog, unpublished(catalog, publish), publish.town_km)
        rankings = [
            RankingTable(task, users, len(asked), measure_rankings(ranker, asked, [BLEND, *names]))
            for (task, users), asked in ask(earlier, self.later, most).items()
        ]
        predictors = {name: each for name, each in model.scorers.items() if isinstance(each, Predictor)}
        ratings = [
            RatingTable(users, figures[0].rmse.count, figures)
            for users, figures in measure_ratings(predictors, model.history, self.later).items()
        ]
        sizes = len(earlier.visits), len(self.later.visits), earlier.venue_count
        return Evaluation(self.cut_time, *sizes, rankings, ratings)


def analysed(snapshot: Snapshot, text_model: TextModel) -> Snapshot:
    """A review without a text gets nulls."""
    written = snapshot.reviews.drop_nulls("text")
    analyses = text_model.analyse(written["text"]).with_columns(written["review_id"])
    reviews = snapshot.reviews.join(analyses, on="review_id", how="left", maintain_order="left")
    return replace(snapshot, reviews=reviews)
