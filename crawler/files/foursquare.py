"""Foursquare's research files, which are Latin-1 and tab-separated, with no header and no quoting."""

import json
import re
from pathlib import PurePath

import polars as pl

from crawler.files.delimited import Dialect, delimited_sheet
from crawler.files.finding import File
from crawler.files.sheets import Sheet

_TSMC = ["user_id", "venue_id", "category_id", "categories", "lat", "lon", "utc_offset", "time"]
_COLUMNS_BY_NAME = {
    "ubicomp2013_checkins": ["user_id", "venue_id"],
    "ubicomp2013_tips": ["user_id", "venue_id", "text"],
    "ubicomp2013_tags": ["venue_id", "tags"],
    "tist2015_checkins": ["user_id", "venue_id", "time", "utc_offset"],
    "tist2015_pois": ["venue_id", "lat", "lon", "categories", "country"],
}
_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/nrt]))+')
# The TSMC 2014 files are cut and renamed often, and no other format has lines like theirs.
_TSMC_LINE = re.compile(rb"\d+\t([^\t]*\t){5}-?\d+\t\w{3} \w{3} \d\d \d\d:\d\d:\d\d \+0000 \d{4}\s*$")


def foursquare_sheet(file: File) -> Sheet | None:
    with file.binary() as stream:
        line = stream.readline(1000)
    name = PurePath(file.name).name.lower()
    named = (
        columns for part, columns in _COLUMNS_BY_NAME.items() if part in name and re.match(rb"\w*\d", line)
    )
    columns = _TSMC if _TSMC_LINE.match(line) else next(named, None)
    if not columns:
        return None
    sheet = delimited_sheet(file, Dialect(columns, "\t", "latin-1", quoted=False))
    return Sheet(sheet.name, lambda: map(_with_plain_text, sheet.batches()))


def _with_plain_text(rows: pl.DataFrame) -> pl.DataFrame:
    """Tips and tags keep the escapes of the JSON that they were cut from."""
    return rows.with_columns(
        pl.Series(name, [text and _ESCAPES.sub(_unescaped, text) for text in rows[name]], pl.String)
        for name in ("text", "tags")
        if name in rows
    )


def _unescaped(escapes: re.Match[str]) -> str:
    return json.loads(f'"{escapes[0]}"').encode(errors="replace").decode()
