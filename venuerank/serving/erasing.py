"""Takes erased users out of the models that releases keep. Lists and venues name no user."""

from collections.abc import Collection
from pathlib import Path

import polars as pl
import sqlalchemy as sa

from recommender.model import Model, forget_user
from recommender.text.profiles import forget_reviews
from venuerank import releases
from venuerank.store import frames
from venuerank.store.removals import allowed
from venuerank.store.schema import reviews
from venuerank.workspace import Workspace

TEXT = "text"


def forget_in_releases(workspace: Workspace, user_id: str, review_ids: Collection[str] | pl.Series) -> int:
    """Returns how many releases named the user or their reviews. Stopped halfway, it can be run again."""
    with workspace.lock(releases.LOCK):
        releases.discard_unfinished(workspace)
        models = sorted(workspace.folder("releases").glob(f"*/{releases.MODEL}"))
        return sum(_erase(folder, [user_id], review_ids) for folder in models)


def forget_since_training(connection: sa.Connection, model: Model, folder: Path) -> None:
    """Erases from a saved copy of the model the users who were forgotten while it was being trained."""
    users = model.history.user_ids.drop_nulls().to_frame()
    erased = users.join(allowed(connection, users), on="user_id", how="anti")["user_id"]
    if len(erased):
        stored = frames.read(connection, sa.select(reviews.c.review_id))["review_id"]
        _erase(folder, erased.to_list(), set(model.profiles.review_ids.drop_nulls()) - set(stored))


def _erase(folder: Path, user_ids: list[str], review_ids: Collection[str] | pl.Series) -> bool:
    found = forget_reviews(folder / TEXT, list(review_ids)) + sum(
        forget_user(folder, user) for user in user_ids
    )
    if found:
        folder.touch()  # a running guide reads a model again when its folder changes
    return found > 0
