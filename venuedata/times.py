"""Times, their precision, and the zones that make them local."""

from datetime import date, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

import polars as pl

HOUR = 3600
DAY = 24 * HOUR
UNDATED = -(2**35)  # where times must be ordered, that of an event which is older than any day


class Precision(StrEnum):
    SECOND = "second"
    DAY = "day"
    MONTH = "month"
    YEAR = "year"
    UNKNOWN = "unknown"


_FORMATS = {
    Precision.SECOND: "%Y-%m-%dT%H:%M:%S",
    Precision.DAY: "%Y-%m-%d",
    Precision.MONTH: "%Y-%m",
    Precision.YEAR: "%Y",
}


def day_start(day: date, zone: str) -> int:
    return int(datetime.combine(day, time(), ZoneInfo(zone)).timestamp())


def day_end(day: date, zone: str) -> int:
    """The first second that no longer belongs to the day."""
    return day_start(day + timedelta(days=1), zone)


def day_of(moment: float, zone: str) -> date:
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).date()


def zones_at(lat: pl.Series, lon: pl.Series) -> pl.Series:
    """The time zone at each point; null where a coordinate is."""
    import tzfpy  # loads its map on first use

    points = zip(lat, lon, strict=True)
    zones = [None if y is None or x is None else tzfpy.get_tz(x, y) or None for y, x in points]
    return pl.Series("zone", zones, pl.String)


def offsets_at(times: pl.Series, zones: pl.Series) -> pl.Series:
    """Each zone's offset from UTC, in seconds, at each UTC time."""
    rows = pl.DataFrame({"time": times, "zone": zones}).with_row_index()
    parts = [pl.DataFrame(schema={"index": pl.UInt32, "utc_offset": pl.Int32})]
    for (zone,), part in rows.group_by("zone"):
        local = pl.from_epoch("time").dt.replace_time_zone("UTC").dt.convert_time_zone(str(zone))
        offset = local.dt.replace_time_zone(None).dt.epoch("s") - pl.col("time")
        parts.append(part.select("index", utc_offset=offset.cast(pl.Int32)))
    return pl.concat(parts).sort("index")["utc_offset"]


def offsets_of_clocks(clocks: pl.Series, zones: pl.Series) -> pl.Series:
    """Each zone's offset when its clocks read as given.

    A reading that occurs twice or not at all, as clocks change, takes the offset from before the change.
    """
    before, after = offsets_at(clocks - DAY, zones), offsets_at(clocks + DAY, zones)
    changed = (offsets_at(clocks - before, zones) != before) & (offsets_at(clocks - after, zones) == after)
    return after.zip_with(changed.fill_null(False), before)


def written() -> pl.Expr:
    """The `time` column in ISO 8601, at its `precision` and on the clock of its `utc_offset`."""
    offset = pl.col("utc_offset").fill_null(0)
    clock = pl.from_epoch(pl.col("time") + offset)
    size = pl.from_epoch(offset.abs().cast(pl.Int64)).dt.strftime("%H:%M")
    suffix = pl.when(offset == 0).then(pl.lit("Z")).when(offset > 0).then("+" + size).otherwise("-" + size)
    spellings = (
        pl.when(pl.col("precision") == precision.value).then(
            clock.dt.strftime(form) + (suffix if precision is Precision.SECOND else "")
        )
        for precision, form in _FORMATS.items()
    )
    return pl.coalesce(spellings).alias("time")
