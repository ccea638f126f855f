"""Chooses a reader for each file, and tells what each of its sheets holds."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import polars as pl

from crawler.files import json_files, typed_files
from crawler.files.columns import (
    FIELDS,
    Layout,
    NoFacts,
    NotUnderstood,
    folded,
    is_usual,
    lay_out,
    mapped_column,
)
from crawler.files.delimited import delimited_sheet, dialect_of
from crawler.files.finding import File
from crawler.files.foursquare import foursquare_sheet
from crawler.files.options import FileOptions
from crawler.files.sheets import FAULT, ROW, IsColumnName, Sheet, cell_columns
from venuedata.errors import UserError

_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".psv")
_PROSE = re.compile(r"(readme|licen[cs]e|notice)(\.txt|\.md)?$", re.IGNORECASE)


@dataclass
class Plan:
    sheets: list[tuple[Sheet, Layout]] = field(default_factory=list)  # those of venues first
    skipped: dict[str, str] = field(default_factory=dict)  # why, by name
    unmapped: set[str] = field(default_factory=set)  # columns that were mapped and that no sheet has


def plan_import(files: Iterable[File], options: FileOptions) -> Plan:
    """A file that the user named must be understood. One that lies in a folder may be passed over."""
    if unknown := sorted(options.map.keys() - set(FIELDS)):
        raise UserError(f'--map: "{unknown[0]}" is not a field. The fields are {", ".join(FIELDS)}.')
    plan = Plan(unmapped=set(options.map.values()) - {""})
    for file in files:
        _plan_file(plan, file, options)
    plan.sheets.sort(key=lambda planned: planned[1].kind != "venues")
    return plan


def _plan_file(plan: Plan, file: File, options: FileOptions) -> None:
    understood, skipped = [], {}
    for sheet in _sheets(file, options):
        sample = next(sheet.batches())
        plan.unmapped -= {name for name in plan.unmapped if mapped_column(name, sheet, cell_columns(sample))}
        try:
            understood.append((sheet, lay_out(sheet, sample, options)))
        except NotUnderstood as why:
            skipped[sheet.name] = why
    for name, reason in skipped.items():
        if file.named and not understood and not isinstance(reason, NoFacts):
            raise UserError(f"{name} cannot be imported: {reason}.")
        plan.skipped[name] = str(reason)
    if not understood and not skipped:
        plan.skipped[file.name] = "it is not a table"
    plan.sheets += _without_mere_holders(understood)


def _without_mere_holders(sheets: list[tuple[Sheet, Layout]]) -> list[tuple[Sheet, Layout]]:
    """What lists events that name their own venues is a user or an envelope, and no venue."""
    holders = {
        sheet.name.removesuffix(f" ({sheet.nest})")
        for sheet, layout in sheets
        if sheet.nest
        and (layout.columns.get("venue_id") or layout.columns["name"]).startswith(f"{sheet.nest}.")
    }
    return [(sheet, layout) for sheet, layout in sheets if sheet.name not in holders]


def read_table(path: Path, names: Collection[str]) -> pl.DataFrame:
    """A whole table of any format as text, with blanks as nulls and each row's `line`.

    Columns that differ from one of `names` only in case or punctuation take that name.
    """
    wanted = {folded(name): name for name in names}
    file = File(str(path), partial(path.open, "rb"), named=True)
    sheets = _reader(file)(file, "utf-8", lambda cell: folded(cell) in wanted)
    if not sheets:
        raise UserError(f"{path} holds no table.")
    rows = pl.concat(sheets[0].batches(), how="diagonal")
    for row, fault in rows.select(ROW, FAULT).drop_nulls().head(1).iter_rows():
        raise UserError(f"{path}, line {row}: {fault}.")
    columns = {wanted.get(folded(name), name): name for name in reversed(cell_columns(rows))}
    return rows.select(
        **{name: pl.col(column) for name, column in reversed(columns.items())} | {"line": pl.col(ROW)}
    )


def _sheets(file: File, options: FileOptions) -> list[Sheet]:
    read = _reader(file)
    if read is _delimited:
        if _PROSE.match(Path(file.name).name) or not (file.named or file.suffix in _TEXT_SUFFIXES):
            return []
        if sheet := foursquare_sheet(file):
            return [sheet]
        if options.map and all(column.isdecimal() for column in options.map.values()):
            return [delimited_sheet(file, dialect_of(file, options.encoding, is_usual, header=False))]
    mapped = set(map(folded, options.map.values()))
    return read(file, options.encoding, lambda cell: is_usual(cell) or folded(cell) in mapped)


def _reader(file: File) -> Callable[[File, str, IsColumnName], list[Sheet]]:
    if file.suffix in json_files.SUFFIXES:
        return json_files.json_sheets
    if file.suffix in typed_files.WORKBOOK_SUFFIXES:
        return typed_files.workbook_sheets
    return typed_files.parquet_sheets if file.suffix in typed_files.PARQUET_SUFFIXES else _delimited


def _delimited(file: File, encoding: str, is_column_name: IsColumnName) -> list[Sheet]:
    return [delimited_sheet(file, dialect_of(file, encoding, is_column_name))]
