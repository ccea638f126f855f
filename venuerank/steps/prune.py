"""Frees the disk of old models. Facts, published lists and the current release always stay."""

from datetime import date
from typing import Any

from venuerank import releases
from venuerank.atomic import discard
from venuerank.steps.recording import recorded
from venuerank.store.releases import current_release, list_releases
from venuerank.text_models import prune_text_models
from venuerank.workspace import Workspace

KEPT_FOR_BACKFILLS = 4  # the last ones made, whatever their day: a backfill's next day starts from them


def prune(workspace: Workspace, day: date) -> dict[str, Any]:
    with recorded(workspace, "prune", day) as counts:
        with workspace.lock(releases.LOCK):
            with workspace.store.reading() as connection:
                by_day, current = list_releases(connection), current_release(connection)
            keep = workspace.settings.keep_models
            made_last = sorted(by_day, key=lambda release: -release.number)[: min(keep, KEPT_FOR_BACKFILLS)]
            old = (release for release in by_day[keep:] if release != current and release not in made_last)
            models = [
                folder for release in old if (folder := releases.model_folder(workspace, release)).exists()
            ]
            for folder in models:
                discard(folder)
        prune_text_models(workspace)
        counts["models_deleted"] = len(models)
    return counts
