"""`venuerank import`."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from venuedata.counting import counted, tallied
from venuerank.cli.terminal import inert, print_table

if TYPE_CHECKING:
    from crawler.files.options import FileOptions
    from venuerank.steps.importing import Imported

_TABLES = {"venues": "venues", "reviews": "reviews", "checkins": "check-ins"}


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path))
@click.option(
    "--source", metavar="NAME", help="Start every id with NAME: and match venues with other sources'."
)
@click.option(
    "--map", metavar="FIELD=COLUMN", multiple=True, help="The column that holds a field. Repeatable."
)
@click.option("--scale", metavar="LOW,HIGH", help="The worst and the best rating, if not 1,5.")
@click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2024.")
@click.option("--encoding", metavar="NAME", default="utf-8", show_default=True, help="That of text files.")
@click.option(
    "--kind", type=click.Choice(list(_TABLES)), help="What the files hold, if their columns mislead."
)
@click.option(
    "--overwrite", is_flag=True, help="Replace venues and reviews with the same ids, however unlike."
)
@click.option("--dry-run", is_flag=True, help="Show how the files would be read, and store nothing.")
def import_(paths: tuple[Path, ...], source: str | None, dry_run: bool, **given: Any) -> None:
    """Load venues, reviews and check-ins from files, folders or archives.

    Reads CSV, TSV, JSON, JSON Lines, GeoJSON, Parquet and Excel, plain or compressed, and tells what each
    file holds from its columns. An import is all or nothing, and importing a file again adds nothing.

    \b
    Examples:
      venuerank import venues.csv reviews.csv
      venuerank import export.json --source app --map user_id=author.id --scale 0,10 --dry-run
    """
    from crawler.files.options import SOURCE_NAME
    from venuerank.steps.importing import import_files
    from venuerank.workspace import Workspace

    if source is not None and not re.fullmatch(SOURCE_NAME, source):
        raise click.BadParameter("use letters, digits, dots, hyphens and underscores.", param_hint="--source")
    workspace = Workspace.open()
    imported = import_files(workspace, paths, _options(given), source=source, dry_run=dry_run)
    _print_sheets(imported)
    for warning in imported.warnings:
        click.echo(inert(warning), err=True)
    _print_counts(imported, dry_run=dry_run)


def _options(given: dict[str, Any]) -> "FileOptions":
    from pydantic import ValidationError

    from crawler.files.options import FileOptions

    if bad := next((pair for pair in given["map"] if "=" not in pair), None):
        raise click.BadParameter(f'"{bad}" must look like rating=score.', param_hint="--map")
    pairs = (pair.split("=", 1) for pair in given["map"])
    given["map"] = {field.strip().lower(): column.strip() for field, column in pairs}
    given["scale"] = given["scale"] and given["scale"].split(",")
    try:
        return FileOptions(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = (
            fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "value_error"
            else "give two numbers, such as 0,10"
        )
        raise click.BadParameter(f"{cause}.", param_hint=f"--{fault['loc'][0]}") from None


def _print_sheets(imported: "Imported") -> None:
    for cleaner, explanation in zip_longest(imported.sheets, imported.explanations):
        click.echo(
            inert(f"{cleaner.sheet.name}: {counted(cleaner.tally.rows, 'row')} of {_TABLES[cleaner.kind]}")
        )
        if explanation:
            readings = ([cell[:40] for cell in reading] for reading in explanation.readings)
            print_table(["field", "column", "first cell", "read as"], readings)
            unread = ", ".join(explanation.unread)[:400]
            click.echo(inert(f"Not read: {unread}") + "\n" if unread else "")


def _print_counts(imported: "Imported", *, dry_run: bool) -> None:
    counts = imported.counts
    added = tallied({name: counts[table] for table, name in _TABLES.items()})
    others = {
        **{f"{name} updated": counts[f"{table}_updated"] for table, name in _TABLES.items()},
        "venues merged": counts["merged"],
        "kept out as removed before": counts["kept_out"],
        "cells left blank": counts["blanked"],
        "rows rejected": counts["rejected"],
    }
    rest = "".join(f"; {tallied({what: count})}" for what, count in others.items() if count)
    if dry_run:
        click.echo(f"Would add {added}{rest}. Nothing was stored.")
    else:
        click.echo(f"Load {imported.load_id} added {added}{rest}.")
    if imported.rejects_file:
        click.echo(f"The rejected rows are in {imported.rejects_file}")


COMMANDS = [import_]
