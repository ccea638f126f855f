"""The data and the splits that the papers' tables share, and the tables' form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from benchmarks.harness import fresh_home
from recommender.evaluation.metrics import rmse
from recommender.evaluation.trial import Trial, analysed
from recommender.history import History
from recommender.models.scorer import Lesson
from recommender.options import TrainingOptions
from recommender.ratings.stars import Stars
from recommender.ratings.table import HIGHEST, LOWEST, Ratings
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.visits import Floats
from venuedata.snapshot import Snapshot
from venuerank.store.snapshots import read_snapshot
from venuerank.workspace import Workspace

HELD_SHARE = 0.2


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> str:
    def line(cells: Sequence[object]) -> str:
        spelled = (
            f"{cell:.{digits}f}" if isinstance(cell, float | np.floating) else str(cell) for cell in cells
        )
        return f"| {' | '.join(spelled)} |"

    return "\n".join([f"**{title}**", "", line(header), "|---" * len(header) + "|", *map(line, rows)])


def imported(*words: str | Path) -> Snapshot:
    """What `venuerank import` makes of some files."""
    with fresh_home() as home:
        home.run("import", *words)
        store = Workspace.open(home.path).store
        with store.reading() as connection:
            snapshot = read_snapshot(connection, None, "UTC")
        store.close()
    return snapshot


def error(predicted: Floats, actual: Floats) -> float:
    return rmse(predicted.clip(LOWEST, HIGHEST), actual)


def labelled_texts(task: Path) -> tuple[pl.Series, np.ndarray]:
    """A sentiment task's texts, and whether people judged each positive."""
    texts, answers = (pl.read_csv(task / name, infer_schema=False) for name in ("texts.csv", "answers.csv"))
    both = texts.join(answers, on="query_id", maintain_order="left")
    return both["text"], (both["sentiment"] == "positive").to_numpy()


@dataclass(frozen=True)
class Split:
    """One of five random folds. The ratings' `rows` are rows of the snapshot's analysed reviews."""

    snapshot: Snapshot
    text_model: TextModel
    history: History  # of everything, for its numbers
    known: Ratings
    held: Ratings

    @classmethod
    def folds(cls, snapshot: Snapshot, text_model: TextModel) -> list[Self]:
        snapshot = analysed(snapshot, text_model)
        history = History.of(snapshot)
        folds = Ratings.of_reviews(snapshot.reviews, history).folds()
        return [cls(snapshot, text_model, history, known, held) for known, held in folds]

    @classmethod
    def learnt(cls, snapshot: Snapshot) -> Self:
        """80:20, with a text model fitted on the 80 alone. Every review must have stars."""
        unread = snapshot.reviews.with_columns(score=None)
        known, _ = Ratings.of_reviews(unread, History.of(snapshot)).folds()[0]
        return cls.folds(snapshot, TextModel.fit(snapshot.reviews[known.rows], TextOptions()))[0]

    def default_error(self) -> float:
        """Of the model behind `venuerank predict`."""
        known = replace(self.snapshot, reviews=self.snapshot.reviews[self.known.rows])
        model = Stars.fit(History.of(known, self.history.user_ids), Lesson(snapshot=known))
        return error(model.predict(self.held.users, self.held.venues), self.held.stars)

    def mean_error(self) -> float:
        return error(np.full(len(self.held), self.known.mean), self.held.stars)


@cache
def amazon(shared: Path) -> Split:
    return Split.learnt(imported(shared / "bench/tasks/amazon-ratings/reviews.csv"))


@cache
def new_york(shared: Path) -> tuple[Trial, Snapshot]:
    """The trial that `venuerank evaluate` makes of the NYC restaurants, and all their facts, analysed."""
    snapshot = imported(shared / "data/foursquare-nyc-restaurants")
    trial = Trial.of(snapshot, HELD_SHARE, TextOptions(), TrainingOptions(), {})
    return trial, analysed(snapshot, trial.model.profiles.model)
