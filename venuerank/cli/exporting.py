"""`venuerank export`."""

import io
import sys
from datetime import date

import click

from venuerank.cli.parameters import DAY


@click.command()
@click.argument("what", type=click.Choice(["venues", "reviews", "checkins", "signals", "rankings"]))
@click.option("--day", type=DAY, help="As of this day. Default: everything stored, or the current rankings.")
@click.option("--personal", is_flag=True, help="With rankings: add every user's own list.")
def export(what: str, day: date | None, personal: bool) -> None:
    """Write a table as CSV in UTF-8, safe to open in a spreadsheet.

    Venues, reviews and check-ins import again unchanged.

    \b
    Example:
      venuerank export rankings --day 2026-03-31 > rankings.csv
    """
    from venuerank import exports
    from venuerank.workspace import Workspace

    if personal and what != "rankings":
        raise click.UsageError("--personal goes with `export rankings` only.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    exports.export(Workspace.open(), what, sys.stdout, day, personal=personal)


COMMANDS = [export]
