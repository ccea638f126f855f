"""Where a trained model waits to be published."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from venuedata.errors import UserError
from venuerank.atomic import atomically, discard
from venuerank.store.releases import release_of
from venuerank.workspace import Workspace

FACTS = "staged.json"
# Another run of the same day may be about to publish the same folder.
KEPT_SECONDS = 900


@dataclass(frozen=True)
class Staged:
    folder: Path  # as `Model.save` wrote it
    model: str  # "popularity" where the gate refused a home's first model
    started_from: int | None
    load_id: int
    summary: dict[str, Any]


@contextmanager
def staging(workspace: Workspace, day: date, **facts: Any) -> Iterator[Path]:
    """Yields the folder to save a model in. `facts` are the fields of `Staged`."""
    with workspace.lock("staging"):
        _discard_leftovers(workspace)
        with atomically(_place(workspace, day)) as draft:
            draft.mkdir()
            yield draft / "model"
            (draft / FACTS).write_text(json.dumps(facts), "utf-8")


@contextmanager
def staged(workspace: Workspace, day: date) -> Iterator[Staged]:
    """The day's trained model, which no other run replaces until the block ends. Copy it; do not move it."""
    with workspace.lock("staging"):
        place = _place(workspace, day)
        if not place.exists():
            raise UserError(
                f"No {workspace.settings.model} model awaits publishing for {day}; train it first."
            )
        yield Staged(place / "model", **json.loads((place / FACTS).read_text("utf-8")))


def clear_staging(workspace: Workspace) -> None:
    with workspace.lock("staging"):
        for place in list(workspace.folder("staging").iterdir()):
            discard(place)


def _place(workspace: Workspace, day: date) -> Path:
    return workspace.folder("staging") / f"{day}_{workspace.settings.model}"


def _discard_leftovers(workspace: Workspace) -> None:
    """Models that have been published, and the drafts of killed runs."""
    for place in list(workspace.folder("staging").iterdir()):
        if place.name.startswith(".") or _published_long_ago(workspace, place):
            discard(place)


def _published_long_ago(workspace: Workspace, place: Path) -> bool:
    with workspace.store.reading() as connection:
        release = release_of(connection, date.fromisoformat(place.name.partition("_")[0]))
    return release is not None and int(place.stat().st_mtime) <= release.created < time.time() - KEPT_SECONDS
