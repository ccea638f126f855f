"""Trains the day's model and stages it for publishing."""

from datetime import date
from typing import Any

from recommender import training
from recommender.models.registry import check_name
from venuerank.staging import staging
from venuerank.steps.recording import recorded
from venuerank.store.loading import newest_load
from venuerank.store.snapshots import read_snapshot
from venuerank.workspace import Workspace


def train(workspace: Workspace, day: date) -> dict[str, Any]:
    settings = workspace.settings
    with recorded(workspace, "train", day) as counts:
        check_name(settings.model)
        with workspace.store.reading() as connection:
            load_id = newest_load(connection)
            snapshot = read_snapshot(connection, day, settings.zone, text=False)
        model = training.train(snapshot, None, settings.training, name=settings.model)
        facts = {"model": model.name, "started_from": None, "load_id": load_id, "summary": model.summary}
        with staging(workspace, day, **facts) as folder:
            model.save(folder)
        counts.update(model=model.name, visits=len(model.history.visits))
    return counts
