"""Turns columns of text into numbers, places, lists and yes or no. An unreadable cell gives null."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any, Literal

import polars as pl

from crawler.values.counts import parse_count
from crawler.values.hours import LONGEST_TEXT, parse_hours

# How people and programs write "not known". Ids, names and texts are never read this way.
NO_VALUE = r"(?i)^(n/?a|#n/a|null|none|nan|nat|nil|unknown|\\N|[-–—?]+|\[\]|\{\})$"

COMMAS_OUTNUMBER = 5

_YES = ["true", "t", "yes", "y", "1", "1.0", "x", "closed", "wahr", "vrai", "verdadero"]
_NO = ["false", "f", "no", "n", "0", "0.0", "open", "falsch", "faux", "falso"]
_PAIR = r"^[(\[]?\s*(?<lat>-?\d+\.\d+)\s*[, ]\s*(?<lon>-?\d+\.\d+)\s*[)\]]?$"
_OSM_SPAN = re.compile(r"\d\d:\d\d-\d\d:\d\d")
_DEGREES = (
    r"""^(?<whole>[\d.]+)\s*°?\s*(?:(?<minutes>[\d.]+)['′]\s*(?:(?<seconds>[\d.]+)(?:"|''|′′))?)?\s*"""
    r"(?<side>[NSEW])$"
)


def numbers(cells: pl.Expr) -> pl.Expr:
    """For quantities too small to have thousands, where a comma can only be the decimal mark."""
    number = _plain(cells).cast(pl.Float64, strict=False)
    return pl.when(number.is_finite()).then(number)


def degrees(cells: pl.Expr, limit: int) -> pl.Expr:
    """Reads -73.98, 73.98° W and 73°58'48"W."""
    parts = _plain(cells).str.extract_groups(_DEGREES).struct
    whole, minutes, seconds = (
        parts.field(name).cast(pl.Float64, strict=False) for name in ("whole", "minutes", "seconds")
    )
    sign = pl.when(parts.field("side").is_in(["S", "W"])).then(-1).otherwise(1)
    compass = sign * (whole + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600)
    value = pl.coalesce(numbers(cells.str.strip_chars_end("°")), compass)
    return pl.when(value.abs() <= limit).then(value)


def half_of_position(cells: pl.Expr, half: str) -> pl.Expr:
    """The `lat` or `lon` of "40.73, -73.98"."""
    return cells.str.extract_groups(_PAIR).struct.field(half)


def booleans(cells: pl.Expr) -> pl.Expr:
    word = cells.str.to_lowercase()
    return pl.when(word.is_in(_YES)).then(True).when(word.is_in(_NO)).then(False)


def list_separator(cells: pl.Series) -> str:
    """Items may hold commas, so a comma divides them only where it far outnumbers any better mark."""
    marked = {mark: cells.str.contains(mark, literal=True) for mark in ";|"}
    mark = max(marked, key=lambda mark: marked[mark].sum())
    only_commas = cells.str.contains(",", literal=True) & ~marked[mark]
    return "," if only_commas.sum() > COMMAS_OUTNUMBER * marked[mark].sum() else mark


def lists(cells: pl.Expr, separator: str) -> pl.Expr:
    """Also reads ['Bar', 'Grill'], as Python and JSON write a list."""
    quoted = cells.str.extract_all(r"""'[^']*'|"[^"]*\"""").list.eval(pl.element().str.strip_chars("'\""))
    divided = cells.str.replace_all(";", separator, literal=True).str.split(separator)
    items = pl.when(cells.str.contains(r"""^\[\s*u?['"].*\]$""")).then(quoted).otherwise(divided)
    item = pl.element().str.strip_chars()
    return items.list.eval(item.filter(item != "")).list.unique(maintain_order=True)


def normalised(cells: pl.Series, form: Literal["NFC", "NFKC"]) -> pl.Series:
    """In a Unicode normal form. That is slow, and changes no ASCII."""
    foreign = (cells.str.len_bytes() != cells.str.len_chars()).arg_true()
    return (
        cells.clone().scatter(foreign, [unicodedata.normalize(form, text) for text in cells[foreign]])
        if len(foreign)
        else cells
    )


def counts(cells: pl.Series) -> pl.Series:
    return _each_distinct(cells, _count, pl.Int64)


def opening_hours(cells: pl.Series) -> pl.Series:
    return _each_distinct(cells, _hours, pl.String)


def _count(text: str) -> int | None:
    """A sentence with a number in it is no count."""
    return parse_count(text) if re.fullmatch(r"\(?\d[\d.,'’\s]*\w{0,12}\)?", text) else None


def _hours(text: str) -> str | None:
    """OpenStreetMap's syntax stays as it is, and so do its mappers' near misses, which a person can read."""
    from opening_hours import validate

    if len(text) > LONGEST_TEXT:
        return None
    return text if validate(text) else parse_hours(text) or (text if _OSM_SPAN.search(text) else None)


def _each_distinct(cells: pl.Series, parse: Callable[[str], Any], dtype: Any) -> pl.Series:
    parsed = {text: parse(text) for text in cells.drop_nulls().unique()}
    return pl.Series(cells.name, [parsed.get(text) for text in cells], dtype)


def _plain(cells: pl.Expr) -> pl.Expr:
    return cells.str.normalize("NFKC").str.replace_many({",": ".", "−": "-", "–": "-"})


def are_float_ids(ids: pl.Series) -> bool:
    """pandas writes 12 as 12.0 throughout a column of numbers that has a gap."""
    return ids.str.contains(r"^\d+\.0$").all()
