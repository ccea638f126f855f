"""Fits a paper's model when it is first asked for, and keeps it with the release's own."""

import logging
from dataclasses import replace

from recommender.model import Model
from recommender.models.scorer import Lesson
from recommender.papers.names import PAPERS, READING_PAPERS, paper_class
from recommender.saving import Arrays, read_arrays, write_arrays
from venuedata.snapshot import Snapshot
from venuerank import releases
from venuerank.atomic import atomically
from venuerank.store.analyses import read_texts
from venuerank.store.releases import Release
from venuerank.store.tuned import read_tuned
from venuerank.workspace import Workspace

log = logging.getLogger(__name__)


def attach_paper(workspace: Workspace, release: Release, model: Model, name: str | None) -> None:
    """Afterwards the release's model holds the named one. Any name but a paper's is left to the model."""
    if name not in PAPERS or name in model.scorers:
        return
    folder = releases.model_folder(workspace, release)
    path = folder / "scorers" / f"{name}.safetensors"
    with workspace.lock(f"paper-{name}"):
        with workspace.lock(releases.LOCK):
            arrays = read_arrays(path) if path.exists() else None
        if arrays is None:
            arrays = _learn(workspace, release, model, name)
            with workspace.lock(releases.LOCK):
                if folder.exists():  # retention may have deleted it meanwhile
                    with atomically(path) as draft:
                        write_arrays(draft, arrays)
    with workspace.lock(releases.LOCK):  # a new dict, since other threads may be walking the old one
        model.scorers = {**model.scorers, name: paper_class(name)(model.history, arrays)}


def with_texts(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    with workspace.store.reading() as connection:
        texts = read_texts(connection, snapshot.reviews["review_id"]).select("review_id", "text")
    reviews = snapshot.reviews.drop("text").join(texts, on="review_id", how="left", maintain_order="left")
    return replace(snapshot, reviews=reviews)


def _learn(workspace: Workspace, release: Release, model: Model, name: str) -> Arrays:
    from venuerank.steps.understand import understood  # only the first use pays for the import

    log.info("Fitting %s for the release of %s; later uses will not wait.", name, release.day)
    snapshot = understood(workspace, release.day).snapshot
    if name in READING_PAPERS:
        snapshot = with_texts(workspace, snapshot)
    with workspace.store.reading() as connection:
        tuned = read_tuned(connection) or {}
    lesson = Lesson(workspace.settings.training, tuned, model.scorers, snapshot, model.profiles)
    return paper_class(name).learn(model.history, lesson)
