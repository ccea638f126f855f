"""`venuerank remove` and `venuerank merge`: the operator's corrections to the facts."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click

from venuedata.counting import tallied
from venuerank.cli.terminal import inert, print_table

if TYPE_CHECKING:
    from venuerank.steps.removing import Preview, What
    from venuerank.workspace import Workspace

LOADS_LISTED = 30


@click.command()
@click.argument("what", type=click.Choice(["review", "venue", "load", "source"]))
@click.argument("keys", nargs=-1, metavar="ID...")
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove(what: "What", keys: tuple[str, ...], yes: bool) -> None:
    """Take reviews, venues, loads or sources out of the store, after a preview.

    A removed review or venue stays out of every later import and crawl. A removed load or source may come
    in again. `remove load`, with no id, lists the latest loads.

    \b
    Examples:
      venuerank remove load 12
      venuerank remove venue --yes -- -4-MzST67P
    """
    from venuerank.steps import removing
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    if not keys and what == "load":
        _print_loads(workspace)
        return
    if not keys:
        raise click.UsageError(f"Name the {what} to remove.")
    _print_preview(removing.preview_removal(workspace, what, keys))
    if not yes and not _confirmed():
        raise click.ClickException("Nothing was removed. Answer y, or pass --yes.")
    removing.remove(workspace, what, keys)
    click.echo("Removed. Scores follow at the next run.")
    if what == "source" and any(source.name in keys for source in workspace.settings.sources):
        click.echo("Take the source out of venuerank.toml too, or the next run collects it again.", err=True)


def _confirmed() -> bool:
    try:
        return click.confirm("Remove?", err=True)
    except (click.Abort, OSError):  # nobody is there to ask
        click.echo(err=True, nl=not sys.stdin.isatty())
        return False


def _print_preview(preview: "Preview") -> None:
    counts = {table.replace("checkins", "check-ins"): count for table, count in preview.counts.items()}
    click.echo(f"This removes {tallied(counts)}.")
    for key, words in preview.examples:
        click.echo(inert(f"  {key}  {(words or '')[:80]}").rstrip())
    if preview.edited:
        click.echo(f"It does not undo the changes made to {preview.edited:,} older rows.")


def _print_loads(workspace: "Workspace") -> None:
    from venuerank.store.schema import loads

    with workspace.store.reading() as connection:
        latest = connection.execute(loads.select().order_by(loads.c.load_id.desc()).limit(LOADS_LISTED)).all()
    zone = ZoneInfo(workspace.settings.zone)
    rows = (
        (
            load.load_id,
            f"{datetime.fromtimestamp(load.started, zone):%Y-%m-%d %H:%M}",
            load.kind,
            load.source,
            "removed"
            if "removed" in load.counts
            else ", ".join(f"{n:,} {name}" for name, n in load.counts.items()),
            load.origin,
        )
        for load in latest
    )
    print_table(["load", "started", "kind", "source", "brought", "from"], rows)


@click.command()
@click.argument("venue_ids", nargs=-1, metavar="[ID]...")
@click.option("--undo", is_flag=True, help="Part these venues, and keep them apart.")
def merge(venue_ids: tuple[str, ...], undo: bool) -> None:
    """Make one venue of several, or part them again. With no ids, list the merged venues.

    The decision outlives every later run and import.

    \b
    Examples:
      venuerank merge app:12 guide:joes
      venuerank merge --undo guide:joes
    """
    from venuerank.serving.exports import write_current_lists
    from venuerank.steps.match import force_merge, undo_merge
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    venue_ids = tuple(dict.fromkeys(venue_ids))
    if not venue_ids and not undo:
        _print_merged(workspace)
        return
    if len(venue_ids) < (1 if undo else 2):
        raise click.UsageError("Name the venue to part." if undo else "Name two or more venues to merge.")
    if undo:
        parted = undo_merge(workspace, venue_ids) or venue_ids
        click.echo(inert(f"Kept apart from now on: {', '.join(parted)}. Scores follow at the next run."))
    else:
        survivor, *aliases = force_merge(workspace, venue_ids)
        click.echo(inert(f"Merged into {survivor}: {', '.join(aliases)}. Scores follow at the next run."))
    write_current_lists(workspace)


def _print_merged(workspace: "Workspace") -> None:
    from venuerank.store.merges import list_merged

    with workspace.store.reading() as connection:
        print_table(["venue", "name", "address", "alias", "name", "address"], list_merged(connection))


COMMANDS = [remove, merge]
