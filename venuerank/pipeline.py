"""The whole pipeline in one process. Airflow runs the same stages as tasks."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from recommender.models.registry import check_name
from venuedata.errors import UserError
from venuerank.steps.collect import collect_sources, raise_failures
from venuerank.steps.days import resolve_day
from venuerank.steps.detect import detect
from venuerank.steps.match import match
from venuerank.steps.prune import prune
from venuerank.steps.publish import publish
from venuerank.steps.train import train
from venuerank.steps.trouble import report_failure
from venuerank.steps.understand import understand
from venuerank.store.releases import Release, release_of
from venuerank.store.snapshots import read_venues, until_end_of
from venuerank.workspace import Workspace

Stage = Callable[[Workspace, date], dict[str, Any]]

STAGES: dict[str, Stage] = {
    stage.__name__: stage for stage in (match, detect, understand, train, publish, prune)
}

log = logging.getLogger(__name__)


def run(workspace: Workspace, day: date | None = None) -> Release | None:
    """Collects and ranks today, or backfills the day named. Returns None if there is nothing to rank.

    A failed source is raised at the end, after the ranking has gone on without it.
    """
    check_name(workspace.settings.model)
    workspace, day = resolve_day(workspace, day, time.time())
    with _heard_of(workspace, "collect", day):
        failures = collect_sources(workspace, day, sources_to_collect(workspace))
        worth_ranking = has_venues(workspace, day)
    release = _rank(workspace, day) if worth_ranking else None
    raise_failures(failures)
    return release


def backfill(workspace: Workspace, first: date, last: date) -> Iterator[Release]:
    """Both ends are included. Days run forwards, each from the release before it, as the result is read."""
    if first > last:
        raise UserError(f"The first day, {first}, is after the last, {last}.")
    resolve_day(workspace, last, time.time())  # a future end is refused before any work
    releases = (run(workspace, first + timedelta(days)) for days in range((last - first).days + 1))
    return filter(None, releases)


def sources_to_collect(workspace: Workspace) -> list[str]:
    return [] if workspace.backfill else [source.name for source in workspace.settings.sources]


def has_venues(workspace: Workspace, day: date) -> bool:
    zone = workspace.settings.zone
    with workspace.store.reading() as connection:
        if not read_venues(connection, until_end_of(day, zone), zone).is_empty():
            return True
    log.warning(
        "Nothing to rank on %s: import files with `venuerank import`, or add a source to venuerank.toml.", day
    )
    return False


def _rank(workspace: Workspace, day: date) -> Release | None:
    with workspace.lock(f"run-{day}"):
        for name, stage in STAGES.items():
            with _heard_of(workspace, name, day):
                stage(workspace, day)
        with workspace.store.reading() as connection:
            return release_of(connection, day)


@contextmanager
def _heard_of(workspace: Workspace, step: str, day: date) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        report_failure(workspace, step, day, error)
        raise
