"""Tells what a sheet holds, and which column holds each field, from the columns' names."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from crawler.files.options import FileOptions, Kind
from crawler.files.sheets import Sheet, cell_columns
from venuedata.errors import UserError

USUAL = tomllib.loads(Path(__file__).with_name("columns.toml").read_text("utf-8"))

_GROUPS: dict[Kind, tuple[str, ...]] = {
    "venues": ("venue", "venues"),
    "reviews": ("venue", "event", "reviews"),
    "checkins": ("venue", "event"),
}
FIELDS = sorted({field for groups in _GROUPS.values() for group in groups for field in USUAL[group]})

# In `location.lat` the last key says all; in `user.city` and `photos.url` it misleads.
_WRAPPERS = re.compile(
    r"^((location|address|coordinates|geo|geometry|geocodes|main|position|contact|properties|attributes|data|fields"
    r"|venue|business|restaurant|place|review|reviewRating|aggregateRating)\.)+",
    re.IGNORECASE,
)
_TIME_OF_DAY = r"(?i)^\d{1,2}:\d\d(:\d\d)?\s*([ap]\.?m\.?)?$"


class NotUnderstood(Exception):
    """Why a sheet is not taken for venues, reviews or check-ins."""


class NoFacts(NotUnderstood):
    """The sheet is known to hold something else, so nothing is lost by passing it over."""


@dataclass(frozen=True)
class Layout:
    kind: Kind
    columns: dict[str, str]  # by field


def folded(name: str) -> str:
    """A column's name without letter case, punctuation or a unit in brackets."""
    return re.sub(r"[(\[][^(\[]*[)\]]|[\W_]", "", name.casefold())


def is_usual(name: str) -> bool:
    return folded(name) in _all_usual()


def lay_out(sheet: Sheet, sample: pl.DataFrame, options: FileOptions) -> Layout:
    names = {folded(name) for name in cell_columns(sample)}
    if not names:
        raise NotUnderstood("its first rows cannot be read" if sample.height else "it is empty")
    if not options.kind and any(names >= set(map(folded, telltale)) for telltale in USUAL["not_facts"]):
        raise NoFacts("it holds no venues, reviews or check-ins")
    kind = options.kind or _kind(sheet, sample, options)
    columns = columns_for(kind, sheet, sample, options.map)
    if not columns.keys() & {"venue_id", "name"}:
        why = (
            f"none of its columns ({_listed(sample)}) names the venue; say which does with "
            "--map venue_id=COLUMN or --map name=COLUMN, by its number if there is no header"
        )
        if len(columns.keys() & {"user_id", "rating", "text"}) > 1:  # reviews, which must not be passed over
            raise UserError(f"{sheet.name} cannot be imported: {why}.")
        raise NotUnderstood(why)
    if kind == "venues" and not options.kind and list(columns) == ["venue_id"] and len(names) > 1:
        raise NotUnderstood(
            f"of its columns ({_listed(sample)}) only the id is understood; use --map FIELD=COLUMN"
        )
    return Layout(kind, columns)


def columns_for(kind: Kind, sheet: Sheet, sample: pl.DataFrame, mapped: Mapping[str, str]) -> dict[str, str]:
    """What the user mapped, then the usual names among the columns that are left."""
    names, usual = cell_columns(sample), _usual(kind)
    columns = {
        field: column
        for field, wanted in mapped.items()
        if field in usual and (column := mapped_column(wanted, sheet, names))
    }
    own, parents = _own_and_parents(sheet, names)
    for field, spellings in usual.items():
        if field not in columns and mapped.get(field) != "":
            free = {key: name for key, name in own.items() if name not in columns.values()}
            if column := _first(spellings, free, sample if field == "time" else None):
                columns[field] = column
    if parents:
        inherited = _from_parent(sheet, sample, parents, mapped, columns)
        columns = columns | inherited if "user_id" not in inherited else inherited | columns
    if kind != "venues":
        columns = _implied(sample, own, columns, mapped) | columns
    return columns


def mapped_column(wanted: str, sheet: Sheet, names: list[str]) -> str | None:
    """The column that --map names: exactly, in other letter case, or by its path within a nested list."""
    if wanted in names:
        return wanted
    own, parents = _own_and_parents(sheet, names)
    return ({folded(name): name for name in names} | parents | own).get(folded(wanted)) if wanted else None


def _kind(sheet: Sheet, sample: pl.DataFrame, options: FileOptions) -> Kind:
    found = columns_for("reviews", sheet, sample, options.map)
    if folded(Path(sheet.name).name.partition(".")[0]) in USUAL["people"] and "venue_id" not in found:
        raise NoFacts("its name says that it lists people; if it does not, pass --kind")
    if "text" in found or folded(found.get("review_id", "id")) != "id":
        return "reviews"
    as_venues = columns_for("venues", sheet, sample, options.map)
    keys = [as_venues[field] for field in ("venue_id", "name", "address", "lat") if field in as_venues]
    describes = as_venues.keys() - {"venue_id", "site_rating", "source", "url"}
    if "time" in found:
        describes -= {"name"}
    if "user_id" not in found and not sheet.nest:
        # A venue's own stars and dates come once for each venue, and beside other details of it.
        each_once = not keys or not sample.select(keys).is_duplicated().any() or len(describes) > 2
        if (describes and each_once) or not found.keys() & {"rating", "time"}:
            return "venues"
    return "reviews" if "rating" in found else "checkins"


def _own_and_parents(sheet: Sheet, names: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Columns by their folded names: those of the sheet's own rows, and those that repeat their parent."""
    start = f"{sheet.nest}." if sheet.nest else ""
    own = {name.removeprefix(start): name for name in names if name.startswith(start)}
    return _by_folded(own), _by_folded({name: name for name in names if not name.startswith(start)})


def _by_folded(columns: dict[str, str]) -> dict[str, str]:
    """The first of equal names wins, and a whole name wins over the end of a path."""
    last_first = list(columns.items())[::-1]
    inner = {folded(_WRAPPERS.sub("", path)): name for path, name in last_first}
    return inner | {folded(path): name for path, name in last_first}


def _first(
    spellings: Iterable[str], columns: dict[str, str], dated: pl.DataFrame | None = None
) -> str | None:
    found = [columns[key] for key in spellings if key in columns]
    return next((name for name in found if dated is None or not _holds_times_of_day(dated[name])), None)


def _from_parent(
    sheet: Sheet,
    sample: pl.DataFrame,
    parents: dict[str, str],
    mapped: Mapping[str, str],
    own: dict[str, str],
) -> dict[str, str]:
    """Events listed under a venue are that venue's. Those that name another venue are listed under a user."""
    about_parent = sample.select(list(dict.fromkeys(parents.values())))
    venue = columns_for("venues", Sheet(sheet.name, sheet.batches), about_parent, mapped)
    named = [own[field] for field in ("venue_id", "name") if field in own]
    parents_names = [venue[field] for field in ("venue_id", "name") if field in venue]
    if named and not any((sample[one] == sample[other]).any() for one in named for other in parents_names):
        user = _first([*_usual("checkins")["user_id"], "id"], parents)
        return {"user_id": user} if user else {}
    return {field: column for field, column in venue.items() if field in USUAL["venue"]}


def _implied(
    sample: pl.DataFrame, own: dict[str, str], columns: dict[str, str], mapped: Mapping[str, str]
) -> dict[str, str]:
    """The columns of events that only their values explain: a time of day, and a bare `name`."""
    free = {key: name for key, name in own.items() if name not in columns.values()}
    implied = {}
    if "time" in columns and "time" in free and _holds_times_of_day(sample[free["time"]]):
        implied["time_of_day"] = free["time"]
    unnamed = "name" in free and "name" not in columns and mapped.get("name") != ""
    if unnamed and ("venue_id" not in columns or _one_for_each(sample, free["name"], columns["venue_id"])):
        implied["name"] = free["name"]
    return implied


def _one_for_each(sample: pl.DataFrame, column: str, key: str) -> bool:
    """A venue keeps its name from row to row, and reviewers' names do not."""
    pairs = sample.select(key, column).drop_nulls()
    return pairs.n_unique() <= 1.05 * pairs[key].n_unique()


def _holds_times_of_day(cells: pl.Series) -> bool:
    return cells.count() > 0 and bool(cells.str.contains(_TIME_OF_DAY).all())


def _listed(sample: pl.DataFrame) -> str:
    names = [name[:30] for name in cell_columns(sample)]
    return ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")


@cache
def _usual(kind: Kind) -> dict[str, list[str]]:
    usual: dict[str, list[str]] = {}
    for group in _GROUPS[kind]:
        for field, spellings in USUAL[group].items():
            usual.setdefault(field, []).extend(map(folded, spellings))
    if kind == "venues":
        usual["name"].insert(0, "name")
    return usual


@cache
def _all_usual() -> set[str]:
    return {name for kind in _GROUPS for spellings in _usual(kind).values() for name in spellings}
