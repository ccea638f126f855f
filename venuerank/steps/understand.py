"""The understand step: fits or reuses the text model, and analyses the texts that it has not yet read."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from recommender.text.fitting import SAMPLE_TEXTS
from recommender.text.model import TextModel
from recommender.text.sentiment.scorer import polar
from venuedata.progress import Progress
from venuedata.snapshot import Snapshot
from venuerank import text_models
from venuerank.engines import engine_of
from venuerank.engines.luggage import Luggage
from venuerank.steps.recording import recorded
from venuerank.store.analyses import analysed_hashes, read_analyses, read_texts, write_analyses
from venuerank.store.snapshots import read_reviews, read_snapshot, until_end_of
from venuerank.workspace import Workspace

BATCH_REVIEWS = 5_000  # analysed and committed together, so that a killed run loses no more


@dataclass(frozen=True)
class Understood:
    model: TextModel
    folder: Path  # where the model is saved
    snapshot: Snapshot  # its reviews have the columns of `ANALYSIS`, and no `text`


def understand(workspace: Workspace, day: date) -> dict[str, Any]:
    with recorded(workspace, "understand", day) as counts, workspace.lock(text_models.LOCK):
        with workspace.store.reading() as connection:
            reviews = read_reviews(connection, until_end_of(day, workspace.settings.zone), text=False)
        folder, fitted = _choose_model(workspace, day, reviews)
        counts["texts"] = reviews["text_hash"].count()
        counts["analysed"] = _analyse_new(workspace, folder, reviews)
        counts["model"] = "fitted" if fitted else "reused"
        counts["themes"] = len(TextModel.load(folder).themes.labels)
    return counts


def understood(workspace: Workspace, day: date) -> Understood:
    """The day's text model and its snapshot. What the step has not analysed is analysed now."""
    with workspace.lock(text_models.LOCK):
        with workspace.store.reading() as connection:
            snapshot = read_snapshot(connection, day, workspace.settings.zone, text=False)
        folder = text_models.assigned_text_model(workspace, day)
        folder = folder or _choose_model(workspace, day, snapshot.reviews)[0]
        model = TextModel.load(folder)
        _analyse_new(workspace, folder, snapshot.reviews)
        with workspace.store.reading() as connection:
            analyses = read_analyses(connection, folder.name)
    reviews = snapshot.reviews.join(analyses, on="text_hash", how="left", maintain_order="left")
    return Understood(model, folder, replace(snapshot, reviews=reviews))


def _choose_model(workspace: Workspace, day: date, reviews: pl.DataFrame) -> tuple[Path, bool]:
    """The model's folder, and whether it had to be fitted."""
    corpus = reviews.filter(pl.col("text_hash").is_not_null(), ~pl.col("flagged"))
    origin = text_models.origin_of(day, workspace.settings.text, corpus)
    found = text_models.find_text_model(workspace, origin)
    folder = found or text_models.keep_text_model(workspace, _fit(workspace, corpus), origin)
    text_models.assign_text_model(workspace, day, folder)
    return folder, found is None


def _fit(workspace: Workspace, corpus: pl.DataFrame) -> TextModel:
    """Reads a sample of all texts and one of those with telling stars. The lowest hashes are a fair one."""
    corpus = corpus.sort("text_hash", "review_id").unique("text_hash", keep="first", maintain_order=True)
    rated = corpus.filter(polar(pl.col("rating")).is_not_null())
    sample = pl.concat([corpus.head(SAMPLE_TEXTS), rated.head(SAMPLE_TEXTS)]).unique("review_id")
    with workspace.store.reading() as connection:
        texts = read_texts(connection, sample["review_id"])
    lessons = texts.join(sample.select("review_id", "rating"), on="review_id").sort("text_hash", "review_id")
    return TextModel.fit(lessons, workspace.settings.text)


def _analyse_new(workspace: Workspace, folder: Path, reviews: pl.DataFrame) -> int:
    with workspace.store.reading() as connection:
        done = analysed_hashes(connection, folder.name)
    new = reviews.select("review_id", "text_hash").filter(~pl.col("text_hash").is_in(done.implode()))
    new = new.drop_nulls().unique("text_hash").sort("text_hash")
    if new.is_empty():
        return 0
    work = partial(_analyse_part, Luggage(workspace, (folder,)))
    progress = Progress("reviews analysed", len(new))
    for counted in engine_of(workspace)(work, new, BATCH_REVIEWS, {"analysed": pl.Int64}):
        progress.advance(int(counted["analysed"].sum()))
    return progress.done


def _analyse_part(luggage: Luggage, part: pl.DataFrame) -> pl.DataFrame:
    """May run on another machine, and twice."""
    store, (folder,) = luggage.workspace.store, luggage.folders
    model = luggage.keep(lambda _: TextModel.load(folder))
    with store.reading() as connection:
        texts = read_texts(connection, part["review_id"])
    unedited = texts.join(part, on=["review_id", "text_hash"]).sort("text_hash")
    rows = model.analyse(unedited["text"]).with_columns(unedited["text_hash"])
    with store.writing() as connection:
        write_analyses(connection, folder.name, rows)
    return pl.DataFrame({"analysed": [len(rows)]})
