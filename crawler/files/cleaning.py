"""Turns a sheet's rows into records, and accounts for every row and cell that it cannot use."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from crawler.files import cells
from crawler.files.columns import Layout, columns_for
from crawler.files.dates import DateColumn
from crawler.files.naming import ids_from_names
from crawler.files.options import FileOptions
from crawler.files.sheets import FAULT, INDEX, ROW, Sheet, cell_columns
from crawler.files.stars import StarColumn
from venuedata.tables import VENUES, Records, conform

MAX_ID_CHARACTERS = 500  # PostgreSQL indexes 2,700 bytes at most
BY_NAME = "#by_name"  # the row gave no venue id, so one was made from the name
FAULTS = {INDEX: pl.Int64, FAULT: pl.String, "user_id": pl.String}

_IDS = ("venue_id", "user_id", "review_id")
_VERBATIM = (*_IDS, "aliases", "name", "text", "source")
_WORDS = ("name", "address", "city", "categories", "tags", "phone", "hours")
_TOTALS = r"(?i)^(grand |sub-?)?(totals?|sum|summe|gesamt|average|合计|总计):?$"
_PLACE = {name: VENUES[name] for name in ("venue_id", "name", "lat", "lon", "address", "city")}


@dataclass(frozen=True)
class Batch:
    """Every frame has an `INDEX` column, which ties a record or a fault to the cells it came from."""

    records: Records
    faults: pl.DataFrame  # the rows that gave no record
    cells: pl.DataFrame


@dataclass
class Tally:
    rows: int = 0
    blanked: Counter[str] = field(default_factory=Counter)  # unreadable cells, by field
    examples: dict[str, str] = field(default_factory=dict)  # the first of them, by field


class Cleaner:
    """Reads one sheet, once. It holds what is decided for a whole column."""

    def __init__(self, sheet: Sheet, layout: Layout, options: FileOptions) -> None:
        self.sheet = sheet
        self.kind = layout.kind
        self.columns = dict(layout.columns)
        self.tally = Tally()
        self.options = options
        self._dates = DateColumn(sheet.name, options.dates, self._time_cells)
        self._stars = StarColumn(sheet.name, options.scale)
        self._seen_columns: set[str] = set()
        self._separators: dict[str, str] = {}
        self._float_ids: dict[str, bool] = {}

    def batches(self) -> Iterator[Batch]:
        for rows in self.sheet.batches():
            self.tally.rows += rows.height
            if not rows.is_empty():
                yield self._cleaned(rows)

    def _cleaned(self, rows: pl.DataFrame) -> Batch:
        rows = _with_totals_refused(rows)
        index = pl.int_range(rows.height, eager=True).alias(INDEX)
        given = self._fields(rows).with_columns(index)
        values = self._identified(given.with_columns(self._values(given)))
        values = values.with_columns(pl.coalesce(FAULT, *self._faults(values)).alias(FAULT))
        faults = conform(values.drop_nulls(FAULT), FAULTS)
        good = values.filter(pl.col(FAULT).is_null())
        if self.kind == "venues":
            return Batch(Records(venues=good), faults, rows.with_columns(index))
        return Batch(Records(venues=_venues_of(good), **{self.kind: good}), faults, rows.with_columns(index))

    def _fields(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The cells under their fields' names."""
        self._note_new_columns(rows)
        named = {
            name: column if column in rows else pl.lit(None, pl.String)
            for name, column in self.columns.items()
        }
        given = rows.select(ROW, FAULT, **named)
        if not self._is_export:
            given = self._without_float_ids(_respelled(given))
        if "time_of_day" in given:
            given = given.with_columns(time=pl.col("time") + (" " + pl.col("time_of_day")).fill_null(""))
        if "position" in given and "lat" not in given:
            halves = {half: cells.half_of_position(pl.col("position"), half) for half in ("lat", "lon")}
            given = given.with_columns(**halves)
        return given

    def _note_new_columns(self, rows: pl.DataFrame) -> None:
        """In JSON, a key may first appear far into the file."""
        if new := set(rows.columns) - self._seen_columns:
            found = columns_for(self.kind, self.sheet, rows, self.options.map)
            self.columns = {name: column for name, column in found.items() if column in new} | self.columns
            self._seen_columns |= new

    @property
    def _is_export(self) -> bool:
        """This program's own exports are taken letter for letter."""
        return bool(self._seen_columns & {"aliases", "flagged"}) and "source" in self._seen_columns

    def _without_float_ids(self, given: pl.DataFrame) -> pl.DataFrame:
        for name in _IDS:
            if name in given and name not in self._float_ids and given[name].count():
                self._float_ids[name] = cells.are_float_ids(given[name])
        floats = [name for name, is_float in self._float_ids.items() if is_float]
        return given.with_columns(pl.col(floats).str.strip_suffix(".0"))

    def _time_cells(self) -> Iterator[pl.DataFrame]:
        return (self._fields(rows).select(ROW, "time") for rows in self.sheet.batches())

    def _values(self, given: pl.DataFrame) -> list[pl.Series]:
        """The columns that are not text, in their own types."""
        values = [
            self._counted(given, name, value) for name in given.columns for value in self._typed(given, name)
        ]
        if "time" in given:
            times = _on_local_clock(self._dates.read(given.select(ROW, "time")), given)
            self._counted(given, "time", times["clock"])
            values.extend(times)
        return values

    def _typed(self, given: pl.DataFrame, name: str) -> Iterator[pl.Series]:
        column = pl.col(name)
        match name:
            case "rating" | "site_rating":
                yield self._stars.read(given[name])
            case "site_rating_count":
                yield cells.counts(given[name])
            case "hours":
                yield cells.opening_hours(given[name])
            case "lat" | "lon":
                yield given.select(
                    cells.degrees(column, 90 if name == "lat" else 180).alias(name)
                ).to_series()
            case "closed":
                yield given.select(cells.booleans(column).alias(name)).to_series()
            case "open" if "closed" not in given:
                yield given.select(closed=~cells.booleans(column)).to_series()
            case "categories" | "tags" | "aliases":
                yield given.select(cells.lists(column, self._separator(given, name)).alias(name)).to_series()

    def _separator(self, given: pl.DataFrame, name: str) -> str:
        if self._is_export or name == "aliases":
            return ";"
        if name not in self._separators and given[name].str.contains("[;|,]").any():
            self._separators[name] = cells.list_separator(given[name])
        return self._separators.get(name, ";")

    def _counted(self, given: pl.DataFrame, name: str, values: pl.Series) -> pl.Series:
        lost = given.select(ROW, name).filter(
            given[name].is_not_null() & values.is_null() & given[FAULT].is_null()
        )
        if not lost.is_empty():
            self.tally.blanked[name] += lost.height
            row, text = lost.row(0)
            self.tally.examples.setdefault(name, f'"{text[:40]}" in row {row}')
        return values

    def _identified(self, values: pl.DataFrame) -> pl.DataFrame:
        values = values.with_columns(conform(values, _PLACE))
        # Half a position is none, and 0,0 is how geocoders write that they found none.
        placed = (pl.col("lat") * pl.col("lon")).is_not_null() & ((pl.col("lat") != 0) | (pl.col("lon") != 0))
        values = values.with_columns(pl.when(placed).then(pl.col("lat", "lon")))
        nameless = values["venue_id"].is_null()
        ids = values["venue_id"].clone().scatter(nameless.arg_true(), ids_from_names(values.filter(nameless)))
        return values.with_columns(ids, nameless.alias(BY_NAME))

    def _faults(self, values: pl.DataFrame) -> Iterator[pl.Expr]:
        yield pl.when(pl.col("venue_id").is_null()).then(pl.lit("no venue"))
        for name in [name for name in _IDS if name in values]:
            rounded = pl.col(name).str.contains(r"^\d[.,]\d+E\+\d\d$")
            yield pl.when(rounded).then(pl.lit("an id that a spreadsheet rounded, as in 1.23E+15"))
            too_long = pl.col(name).str.len_chars() > MAX_ID_CHARACTERS
            yield pl.when(too_long).then(pl.lit(f"an id of over {MAX_ID_CHARACTERS} characters"))


def _respelled(given: pl.DataFrame) -> pl.DataFrame:
    """One spelling for "not known", for spaces and for accents."""
    optional = pl.exclude(ROW, FAULT, *_VERBATIM)
    given = given.with_columns(pl.when(~optional.str.contains(cells.NO_VALUE)).then(optional))
    given = given.with_columns(pl.col(name).str.replace_all("\xa0", " ") for name in _WORDS if name in given)
    return given.with_columns(
        cells.normalised(given[name], "NFC") for name in (*_WORDS, "text") if name in given
    )


def _with_totals_refused(rows: pl.DataFrame) -> pl.DataFrame:
    """A last row that says "Total" and holds only numbers. A venue of that name has more to show."""
    label, *others = [cell for name in cell_columns(rows) if (cell := rows[name][-1])] or [""]
    if not re.match(_TOTALS, label) or not others or any(re.search(r"[^\W\d]", cell) for cell in others):
        return rows
    return rows.with_columns(rows[FAULT].clone().scatter(rows.height - 1, "a row of totals"))


def _on_local_clock(times: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """Applies a column of offsets in minutes, as Foursquare gives beside its UTC times."""
    if "utc_offset" not in given:
        return times
    minutes = given["utc_offset"].cast(pl.Int32, strict=False)
    offset = pl.when((minutes % 15 == 0) & (minutes.abs() <= 14 * 60)).then(minutes * 60)
    return times.with_columns(
        clock=pl.col("clock") + (offset - pl.col("utc_offset")).fill_null(0),
        utc_offset=pl.coalesce(offset, "utc_offset"),
    )


def _venues_of(events: pl.DataFrame) -> pl.DataFrame:
    """The venues that events describe beside naming them, as each one's first row does."""
    details = [name for name in (*_PLACE, "categories") if name in events and name != "venue_id"]
    described = events.filter(pl.any_horizontal(pl.col(details).is_not_null()))
    return described.select(INDEX, BY_NAME, "venue_id", *details).unique(
        "venue_id", keep="first", maintain_order=True
    )
