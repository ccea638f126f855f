"""Lets a paper judge the reviews by its own kind of sentiment."""

from typing import TYPE_CHECKING

from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.ratings.table import Ratings
from recommender.visits import Floats
from venuedata.snapshot import Snapshot

if TYPE_CHECKING:
    from recommender.text.model import TextModel


def analysed(lesson: Lesson) -> tuple[Snapshot, "TextModel"]:
    if lesson.snapshot is None or lesson.profiles is None:
        raise ValueError("a paper's model learns from the analysed reviews, which this lesson lacks")
    return lesson.snapshot, lesson.profiles.model


def rescored(history: History, snapshot: Snapshot, scores: Floats) -> Ratings:
    """The snapshot's ratings, with one of the scores as each review's sentiment."""
    return Ratings.of_reviews(snapshot.reviews, history).judged(scores)
