"""Imports files: all of them in one transaction, or nothing."""

import json
import logging
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import polars as pl
import sqlalchemy as sa

from crawler.files.cleaning import FAULTS, Cleaner
from crawler.files.explaining import Explanation, explain
from crawler.files.finding import files_in, find_files
from crawler.files.options import FileOptions, Folder
from crawler.files.reading import Plan, plan_import
from crawler.files.sheets import FAULT
from venuedata.errors import UserError
from venuedata.progress import Progress
from venuedata.tables import Records, conform
from venuerank.imports.reconciling import Reconciler
from venuerank.rejects import Rejects
from venuerank.steps.match import rematch
from venuerank.store import schema
from venuerank.store.loading import Load
from venuerank.store.state import read_state, write_state
from venuerank.workspace import Workspace

MISREAD_ROWS = 10  # so many bad rows, and no good one, mean that the file is misread

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Origin:
    """Where imported rows are said to come from."""

    paths: str
    source: str | None
    prefix: str  # of every id


@dataclass
class Imported:
    load_id: int = 0
    counts: Counter[str] = field(default_factory=Counter)  # the load's, and `rows`, `rejected` and `blanked`
    sheets: list[Cleaner] = field(default_factory=list)
    explanations: list[Explanation] = field(default_factory=list)  # of each sheet, in a dry run
    warnings: list[str] = field(default_factory=list)
    rejects_file: Path | None = None


def import_files(
    workspace: Workspace,
    paths: Sequence[Path],
    options: FileOptions,
    *,
    source: str | None = None,
    dry_run: bool = False,
) -> Imported:
    """A dry run does all the work and rolls it back, so that its counts and refusals are the real ones."""
    origin = Origin(", ".join(str(path.resolve()) for path in paths), source, f"{source}:" if source else "")
    with ExitStack() as archives:
        plan = plan_import((file for path in paths for file in find_files(path, archives)), options)
        if plan.unmapped:
            raise UserError(f'--map: no file has a column named "{min(plan.unmapped)}".')
        if not plan.sheets:
            first = next((f" {name}: {why}." for name, why in plan.skipped.items()), "")
            raise UserError(f"{', '.join(map(str, paths))} holds nothing to import.{first}")
        with workspace.store.writing(bulk=True) as connection:
            imported = _load(workspace, connection, plan, options, origin, keep_rejects=not dry_run)
            imported.counts += Counter(merged=rematch(connection)["merged"])
            if dry_run:
                connection.rollback()
        if dry_run:
            imported.explanations = [explain(Cleaner(*planned, options)) for planned in plan.sheets]
    return imported


def import_folder(workspace: Workspace, source: Folder) -> dict[str, Any]:
    """Imports the folder's new and changed files, and returns the counts."""
    folder = workspace.home / Path(source.folder).expanduser()
    if not folder.is_dir():
        raise UserError(f'The folder of source "{source.name}", {folder}, does not exist.')
    origin = Origin(str(folder), source.name, f"{source.name}:" if source.prefix else "")
    stamps = {str(path.relative_to(folder)): _stamp(path, source) for path in files_in(folder)}
    with ExitStack() as archives, workspace.store.writing(bulk=True) as connection:
        before = json.loads(read_state(connection, folder_key(source.name)) or "{}")
        changed = [folder / name for name, stamp in stamps.items() if before.get(name) != stamp]
        plan = plan_import(
            (file for path in changed for file in find_files(path, archives, named=False)), source
        )
        imported = _load(workspace, connection, plan, source, origin) if plan.sheets else _passed_over(plan)
        write_state(connection, folder_key(source.name), json.dumps(stamps))
    for warning in imported.warnings:
        log.warning("%s", warning)
    counts = {
        "files": len(changed),
        "unchanged_files": len(stamps) - len(changed),
        "skipped": len(plan.skipped),
    }
    return counts | dict(imported.counts)


def folder_key(source: str) -> str:
    return f"folder:{source}"


def _stamp(path: Path, source: Folder) -> list[int]:
    """Changes when the file does, or the way it is read."""
    status = path.stat()
    return [
        status.st_size,
        status.st_mtime_ns,
        zlib.crc32(source.model_dump_json(exclude_defaults=True).encode()),
    ]


def _passed_over(plan: Plan) -> Imported:
    return Imported(warnings=[f"Skipped {name}: {why}." for name, why in plan.skipped.items()])


def _load(
    workspace: Workspace,
    connection: sa.Connection,
    plan: Plan,
    options: FileOptions,
    origin: Origin,
    *,
    keep_rejects: bool = True,
) -> Imported:
    load = Load(connection, "import", zone=workspace.settings.zone, source=origin.source, origin=origin.paths)
    imported = _passed_over(plan)
    imported.load_id = load.load_id
    with TemporaryFile("w+", encoding="utf-8", newline="", dir=workspace.folder("rejects")) as spool:
        rejects = Rejects(connection, spool, origin.prefix)
        for sheet, layout in plan.sheets:
            cleaner = Cleaner(sheet, layout, options)
            _load_sheet(connection, load, cleaner, origin, rejects)
            imported.sheets.append(cleaner)
            imported.warnings.extend(_warnings(cleaner, rejects))
        if rejects.reasons and keep_rejects:
            imported.rejects_file = rejects.save(workspace, load.load_id)
    imported.warnings.extend(_unknown_venues(connection, load))
    imported.counts = +load.counts + Counter(
        rows=sum(cleaner.tally.rows for cleaner in imported.sheets),
        blanked=sum(cleaner.tally.blanked.total() for cleaner in imported.sheets),
        rejected=sum(reasons.total() for reasons in rejects.reasons.values()),
    )
    return imported


def _load_sheet(
    connection: sa.Connection, load: Load, cleaner: Cleaner, origin: Origin, rejects: Rejects
) -> None:
    load.next_file()
    name = cleaner.sheet.name
    reconciler = Reconciler(connection, name, origin.prefix, overwrite=cleaner.options.overwrite)
    progress = Progress(f"Rows read from {name}")
    for batch in cleaner.batches():
        labelled = Records(**{table: _labelled(rows, origin) for table, rows in vars(batch.records).items()})
        records, misfits = reconciler.reconciled(labelled)
        future = load.add(connection, records)
        too_late = pl.lit("dated in the future").alias(FAULT)
        faults = [_labelled(batch.faults, origin), misfits]
        faults += [
            conform(events.with_columns(too_late), FAULTS) for events in (future.reviews, future.checkins)
        ]
        rejects.add(name, pl.concat(faults), batch.cells)
        progress.advance(batch.cells.height)
    reconciler.finish()
    reasons = rejects.reasons.get(name, Counter())
    if reasons.total() >= max(cleaner.tally.rows, MISREAD_ROWS):
        raise UserError(
            f"None of the {cleaner.tally.rows:,} rows of {name} can be used: {reasons.most_common(1)[0][0]}."
        )


def _labelled(rows: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    """Gives rows their source, and ids their prefix unless an earlier export already did."""

    def prefixed(ids: pl.Expr) -> pl.Expr:
        return origin.prefix + ids.str.strip_prefix(origin.prefix)

    if origin.prefix:
        ids = [name for name in ("venue_id", "user_id", "review_id") if name in rows]
        rows = rows.with_columns(prefixed(pl.col(name)).alias(name) for name in ids)
        if "aliases" in rows:
            rows = rows.with_columns(pl.col("aliases").list.eval(prefixed(pl.element())))
    return rows.drop("source", strict=False) if origin.source else rows


def _unknown_venues(connection: sa.Connection, load: Load) -> Iterator[str]:
    """Beside a list of venues, events that name others often have their ids in another spelling."""
    venues = schema.venues.c
    same_source = sa.select(venues.venue_id).where(venues.source.is_not_distinct_from(load.source))
    unknown = connection.scalars(same_source.where(venues.load_id == load.load_id, ~venues.listed)).all()
    if unknown and connection.scalar(same_source.where(venues.listed).limit(1)):
        yield f'{len(unknown):,} venues, such as "{min(unknown)}", are named by events and listed nowhere.'


def _warnings(cleaner: Cleaner, rejects: Rejects) -> Iterator[str]:
    name, tally = cleaner.sheet.name, cleaner.tally
    for column, count in tally.blanked.items():
        yield f"{name}: {count:,} unreadable in {column} left blank, such as {tally.examples[column]}."
    for reason, count in rejects.reasons.get(name, {}).items():
        yield f"{name}: {count:,} rejected, first row {rejects.first_rows[name, reason]}: {reason}."
