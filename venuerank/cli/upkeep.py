"""Commands that look after a home."""

from pathlib import Path

import click

from venuedata.counting import tallied
from venuerank.cli.terminal import inert


@click.command()
@click.argument("release", type=int, required=False)
def rollback(release: int | None) -> None:
    """Serve an earlier release until the next good run.

    Without RELEASE, the one before the current. `venuerank status` lists their numbers.
    """
    from venuerank.upkeep.rollback import roll_back
    from venuerank.workspace import Workspace

    served = roll_back(Workspace.open(), release)
    click.echo(f"Serving release {served.number} for {served.day} until the next good run.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the store, releases and settings to one ZIP file. Runs may go on meanwhile.

    \b
    Example:
      venuerank backup venuerank-2026-03-31.zip
    """
    from venuerank.upkeep.backup import back_up
    from venuerank.workspace import Workspace

    click.echo(f"Backed up {tallied(back_up(Workspace.open(), file))} to {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard the facts and releases that the home holds now.")
def restore(file: Path, replace: bool) -> None:
    """Fill the home from a backup, on SQLite or on PostgreSQL.

    \b
    Example, which moves a home to PostgreSQL:
      VENUERANK_DATABASE_URL=postgresql://HOST/DATABASE venuerank restore venuerank-2026-03-31.zip
    """
    from venuerank.upkeep import backup
    from venuerank.workspace import Workspace

    click.echo(f"Restored {tallied(backup.restore(Workspace.open(), file, replace=replace))} from {file}.")


@click.command()
@click.argument("user_id", required=False)
@click.option("--source", help="The source that the person's reviews came from.")
@click.option("--name", help="Their display name there. Everyone stored under it is erased.")
@click.option("--profile", help="The address of their profile there.")
def forget(user_id: str | None, source: str | None, name: str | None, profile: str | None) -> None:
    """Erase a user's events for good, from the store and from every kept release.

    \b
    Examples:
      venuerank forget 24436
      venuerank forget --source eats --profile https://eats.example.com/people/81
    """
    from venuerank.upkeep.forgetting import forget_users, users_meant
    from venuerank.workspace import Workspace

    given = [who for who in (user_id, name, profile) if who]
    if not given or (not source and (name or profile)):
        raise click.UsageError("Give a USER_ID, or --source with --name or --profile.")
    workspace = Workspace.open()
    erased = forget_users(workspace, users_meant(workspace, source, given))
    click.echo(inert(f"Erased {' and '.join(given)}: {tallied(erased)}."))
    click.echo("No crawl, import or API call brings them back. Earlier backups are untouched.")


COMMANDS = [rollback, backup, restore, forget]
