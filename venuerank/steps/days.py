"""Which day a run is for, however it was started."""

from dataclasses import replace
from datetime import date

from venuedata.errors import UserError
from venuedata.times import day_of
from venuerank.workspace import Workspace


def resolve_day(workspace: Workspace, named: date | None, started: float) -> tuple[Workspace, date]:
    """A run with a named day is a backfill of it. Any other collects, and is for the day it started on."""
    if named is None:
        return replace(workspace, backfill=False), day_of(started, workspace.settings.zone)
    if named > workspace.today():
        raise UserError(f"{named} is in the future: it is {workspace.today()} in {workspace.settings.zone}.")
    return replace(workspace, backfill=True), named
