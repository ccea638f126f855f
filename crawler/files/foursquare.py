"""Foursquare's research files, which are Latin-1 and tab-separated, with no header and no quoting."""

import re
from pathlib import PurePath

from crawler.files.delimited import Dialect
from crawler.files.finding import File

_TSMC = ["user_id", "venue_id", "category_id", "categories", "lat", "lon", "utc_offset", "time"]
_COLUMNS_BY_NAME = {
    "ubicomp2013_checkins": ["user_id", "venue_id"],
    "ubicomp2013_tips": ["user_id", "venue_id", "text"],
    "ubicomp2013_tags": ["venue_id", "tags"],
    "tist2015_checkins": ["user_id", "venue_id", "time", "utc_offset"],
    "tist2015_pois": ["venue_id", "lat", "lon", "categories", "country"],
}
# The TSMC 2014 files are cut and renamed often, and no other format has lines like theirs.
_TSMC_LINE = re.compile(rb"\d+\t([^\t]*\t){5}-?\d+\t\w{3} \w{3} \d\d \d\d:\d\d:\d\d \+0000 \d{4}\s*$")


def foursquare_dialect(file: File) -> Dialect | None:
    with file.binary() as stream:
        line = stream.readline(1000)
    name = PurePath(file.name).name.lower()
    named = (
        columns for part, columns in _COLUMNS_BY_NAME.items() if part in name and re.match(rb"\w*\d", line)
    )
    columns = _TSMC if _TSMC_LINE.match(line) else next(named, None)
    return Dialect(columns, "\t", "latin-1", quoted=False) if columns else None
