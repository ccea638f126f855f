"""Lets a paper judge the reviews by its own kind of sentiment."""

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.ratings.table import Ratings, stars_of
from recommender.visits import Floats
from venuedata.snapshot import Snapshot

if TYPE_CHECKING:
    from recommender.text.model import TextModel


def analysed(lesson: Lesson) -> tuple[Snapshot, "TextModel"]:
    if lesson.snapshot is None or lesson.profiles is None:
        raise ValueError("a paper's model learns from the analysed reviews, which this lesson lacks")
    return lesson.snapshot, lesson.profiles.model


def rescored(history: History, snapshot: Snapshot, scores: pl.Series | Floats) -> Ratings:
    """The snapshot's ratings under the history's venue numbers, with one score a review as their sentiment.

    Where nobody gives stars, the product's own sentiment still stands for them.
    """
    reviews = snapshot.reviews.with_columns(score=pl.Series(scores, dtype=pl.Float32))
    if snapshot.reviews["rating"].is_null().all():
        reviews = reviews.with_columns(rating=stars_of(snapshot.reviews["score"].to_numpy()))
    return Ratings.of(History.of(replace(snapshot, venues=history.venues, reviews=reviews)))
