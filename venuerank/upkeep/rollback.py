"""Moves the pointer to the current release back."""

from venuedata.errors import UserError
from venuerank import releases
from venuerank.serving.exports import write_current_lists
from venuerank.store.releases import Release, current_release, list_releases, make_current
from venuerank.workspace import Workspace


def roll_back(workspace: Workspace, number: int | None = None) -> Release:
    """Serves the numbered release, or else the one before the current, until the next good run."""
    with workspace.lock(releases.LOCK), workspace.store.writing() as connection:
        published, current = list_releases(connection), current_release(connection)
        if current is None:
            raise UserError("Nothing is published yet, so there is nothing to roll back.")
        if number is None:
            choices, missing = (
                published[published.index(current) + 1 :],
                f"No release is earlier than {current.number}.",
            )
        else:
            choices, missing = [r for r in published if r.number == number], f"There is no release {number}."
        if not choices:
            raise UserError(missing)
        release = choices[0]
        releases.read_table(workspace, release, releases.LISTS)  # refuses a missing folder or a newer format
        if not releases.model_folder(workspace, release).exists():
            raise UserError(
                f"Release {release.number} has kept only its lists (see keep_models); "
                f"`venuerank run --day {release.day}` makes a whole one for its day."
            )
        make_current(connection, release)
    write_current_lists(workspace)
    return release
