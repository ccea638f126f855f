"""Whether the home is being kept fresh: what `status` and the health route report."""

import time
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from crawler.files.options import Folder
from crawler.options import Site
from venuedata.times import HOUR, day_end
from venuerank.store.crawls import source_health
from venuerank.store.releases import Release, current_release
from venuerank.store.runs import latest_steps, step_runs
from venuerank.workspace import SETTINGS_FILE, Workspace


@dataclass(frozen=True)
class SourceState:
    name: str
    kind: str  # site or folder
    last_run: float | None
    last_success: float | None
    counts: dict[str, Any]  # of the last run
    error: str | None  # why the last run failed
    stale: bool


@dataclass(frozen=True)
class Health:
    release: Release | None
    sources: tuple[SourceState, ...]
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


def check_health(workspace: Workspace) -> Health:
    settings = workspace.settings
    fresh_since = time.time() - settings.stale_hours * HOUR
    with workspace.store.reading() as connection:
        release = current_release(connection)
        sources = tuple(_state(workspace, connection, source, fresh_since) for source in settings.sources)
    problems = []
    if release is None:
        problems.append("Nothing is published yet: import files or add a source, then `venuerank run`.")
    elif min(release.created, day_end(release.day, settings.zone)) < fresh_since:
        problems.append(
            f"The release is stale: it is for {release.day}, over {settings.stale_hours:g} hours ago."
        )
    for source in sources:
        if source.error:
            problems.append(f"The source {source.name} is broken: {source.error}")
        elif source.stale:
            problems.append(
                f"The source {source.name} is stale: not collected for {settings.stale_hours:g} hours."
            )
    return Health(release, sources, tuple(problems))


def _state(
    workspace: Workspace, connection: sa.Connection, source: Site | Folder, fresh_since: float
) -> SourceState:
    its_runs = step_runs.c.step == f"collect {source.name}"
    last = next(iter(latest_steps(connection, 1, its_runs)), None)
    good = next(iter(latest_steps(connection, 1, its_runs, step_runs.c.error.is_(None))), None)
    crawl = source_health(connection).get(source.name)  # a failed crawl has counts too
    # A source that was only just added has had no run to miss.
    file = workspace.home / SETTINGS_FILE
    known_good = good.started if good else file.stat().st_mtime if file.exists() else time.time()
    return SourceState(
        name=source.name,
        kind="site" if isinstance(source, Site) else "folder",
        last_run=last.started if last else None,
        last_success=good.started if good else None,
        counts=crawl.counts | {"skipped": crawl.skipped} if crawl else last.counts if last else {},
        error=last.error if last else None,
        stale=known_good < fresh_since,
    )
