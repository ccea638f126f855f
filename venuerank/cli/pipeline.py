"""Commands that set a home up and run the pipeline without Airflow."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

import click

from venuerank.cli.parameters import DAY

if TYPE_CHECKING:
    from venuerank.store.releases import Release


@click.command()
def init() -> None:
    """Write a commented venuerank.toml into the home."""
    from venuerank.settings_file import commented_settings, write_settings
    from venuerank.workspace import SETTINGS_FILE, home_folder

    path = home_folder() / SETTINGS_FILE
    write_settings(path, commented_settings())
    click.echo(f"Wrote {path}")


@click.command()
@click.option("--day", type=DAY, help="Backfill this day: collect nothing, and see nothing later.")
@click.option("--model", help="Publish this model instead of the configured one.")
def run(day: date | None, model: str | None) -> None:
    """Collect from the sources, then rank everything stored.

    \b
    Examples:
      venuerank run
      venuerank run --day 2026-03-31
    """
    from venuerank import pipeline
    from venuerank.workspace import Workspace

    if release := pipeline.run(Workspace.open().publishing(model), day):
        _announce(release)


@click.command()
@click.argument("first", type=DAY)
@click.argument("last", type=DAY)
def backfill(first: date, last: date) -> None:
    """Rank each day from FIRST to LAST, both included, leaving the current release in place.

    \b
    Example:
      venuerank backfill 2026-03-01 2026-03-31
    """
    from venuerank import pipeline
    from venuerank.workspace import Workspace

    for release in pipeline.backfill(Workspace.open(), first, last):
        _announce(release)


def _announce(release: Release) -> None:
    click.echo(f"Published release {release.number} for {release.day} (model: {release.model}).")


COMMANDS = [init, run, backfill]
