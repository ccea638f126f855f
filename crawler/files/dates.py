"""Reads a column of dates and times. The order of day and month is decided once for the whole column."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime

import polars as pl

from crawler.files.cells import normalised
from crawler.files.options import DateOrder
from crawler.files.sheets import ROW
from crawler.values.dates import parse_date
from venuedata.errors import UserError
from venuedata.tables import WRITTEN_TIME
from venuedata.times import DAY, HOUR, Precision

FIRST_YEAR = 1900  # anything earlier is a database's way of writing "none"
PATIENCE = 100  # wordy cells in a row that are no dates, after which the slow parser is spared the rest
CENTURY_PIVOT = 69  # as in POSIX, two-digit years from here on are 19xx

_TIME_OF_DAY = (
    r"(?i)[T\s,]+(?:at\s+)?(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    r"\s*(?:(?<half>[ap])\.?m\b\.?)?\s*(?<zone>Z\b|UTC|GMT|(?-i:[A-Z]{2,3}T)\b)?\s*"
    r"(?:(?<sign>[+-])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:\s?[-/.年]\s?(\d\d?)(?:\s?[-/.月]\s?(\d\d?))?)?[年月日.]?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)(?:[-/.] ?| )(\d\d?)(?:[-/.,] ?| )(\d{4}|\d\d)\.?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")

_WORDS_AND_YEAR = re.compile(r"(?=.*[^\W\d])(.*(?<!\d)\d{4}(?!\d).*|\d\d?\W*[^\W\d]+\W*\d\d)")
# Others, such as CST and IST, name several zones, and are taken for the venue's own.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9}
_ZONE_HOURS |= {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}

_SERIAL_DAYS = (20_000, 80_000)  # 1954 to 2119, as a spreadsheet numbers days
_SERIAL_OF_1970 = 25_569
_EPOCH_SECONDS = (2e8, 1e10)  # 1976 to 2286; each thousandfold is a finer unit

_Day = tuple[int, str]  # the clock at its start, and its precision


class DateColumn:
    """`whole_column` yields every batch of the column, and is called only if an early one leaves doubt."""

    def __init__(
        self, where: str, order: DateOrder | None, whole_column: Callable[[], Iterable[pl.DataFrame]]
    ) -> None:
        self._where = where
        self._given = order
        self._whole_column = whole_column
        self._evidence: dict[DateOrder, str] = {}
        self._patience = PATIENCE

    def read(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Turns `time` cells, with their rows, into `WRITTEN_TIME` columns. An unreadable one gives nulls."""
        parts = _parts(cells)
        dates = _distinct_dates(parts)
        order = self._order(dates)
        days = pl.DataFrame(
            [(text, *day) for text, _ in dates if (day := _day(text, order) or self._in_words(text))],
            schema={"date": pl.String, "start": pl.Int64, "coarse": pl.String},
            orient="row",
        )
        return _assembled(parts.join(days, on="date", how="left", maintain_order="left"))

    def _in_words(self, text: str) -> _Day | None:
        """A date must state its year: a file does not say from when "3 weeks ago" is counted."""
        if not self._patience or len(text) > 60 or not _WORDS_AND_YEAR.fullmatch(text):
            return None
        order = self._given or next(iter(self._evidence), None)
        found = parse_date(text, datetime.now(UTC), day_first=order == "day-first" if order else None)
        self._patience = PATIENCE if found else self._patience - 1
        return (found.clock, found.precision.value) if found and not found.relative else None

    def _order(self, dates: list[tuple[str, int]]) -> DateOrder | None:
        if self._given:
            return self._given
        doubtful = self._weigh(dates)
        if doubtful and not self._evidence:
            for cells in self._whole_column():
                self._weigh(_distinct_dates(_parts(cells)))
                if self._evidence:
                    break
            else:
                raise self._doubt(f"{doubtful} may have the day or the month first, and no other date tells")
        return next(iter(self._evidence), None)

    def _weigh(self, dates: list[tuple[str, int]]) -> str | None:
        """Notes the dates that only one order can read. Returns one that both can, differently."""
        doubtful = None
        for text, row in dates:
            if _YEAR_LAST.fullmatch(text):
                day_first, month_first = _day(text, "day-first"), _day(text, "month-first")
                example = f'"{text}" in row {row}'
                if bool(day_first) != bool(month_first):
                    self._evidence.setdefault("day-first" if day_first else "month-first", example)
                elif day_first != month_first:
                    doubtful = doubtful or example
        if len(self._evidence) > 1:
            day, month = self._evidence["day-first"], self._evidence["month-first"]
            raise self._doubt(f"{day} has the day first, but {month} has the month first")
        return doubtful

    def _doubt(self, cause: str) -> UserError:
        return UserError(f"{self._where}: {cause}. Pass --dates day-first or --dates month-first.")


def _parts(cells: pl.DataFrame) -> pl.DataFrame:
    """Parts the time of day from the date. Dates are few, so each distinct one can be parsed with care."""
    text = pl.col("time")
    number = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    counted = number.is_between(*_SERIAL_DAYS) | (number >= _EPOCH_SECONDS[0])
    return cells.with_columns(normalised(cells["time"], "NFKC")).select(
        ROW,
        text.str.extract_groups(_TIME_OF_DAY).struct.unnest(),
        number=pl.when(counted).then(number),
        date=pl.when(~counted.fill_null(False)).then(text.str.replace(_TIME_OF_DAY, " ").str.strip_chars()),
    )


def _distinct_dates(parts: pl.DataFrame) -> list[tuple[str, int]]:
    return parts.select("date", ROW).drop_nulls().unique("date", keep="first", maintain_order=True).rows()


def _day(text: str, order: DateOrder | None) -> _Day | None:
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _start(*(int(part) for part in found.groups() if part))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        if len(found[3]) == 2:
            year += 1900 if year >= CENTURY_PIVOT else 2000
        return _start(year, first, second) if order == "month-first" else _start(year, second, first)
    if found := _MONTH_AND_YEAR.fullmatch(text):
        return _start(int(found[2]), int(found[1]))
    return None


def _start(*parts: int) -> _Day | None:
    """Takes a year, a year and a month, or those and a day."""
    try:
        day = date(*(*parts, 1, 1)[:3])
    except ValueError:
        return None
    precision = (Precision.YEAR, Precision.MONTH, Precision.DAY)[len(parts) - 1]
    return ((day - date(1970, 1, 1)).days * DAY, precision.value) if day.year >= FIRST_YEAR else None


def _assembled(parts: pl.DataFrame) -> pl.DataFrame:
    hour, minute, second, hours, minutes = (
        pl.col(name).cast(pl.Int64) for name in ("hour", "minute", "second", "hours", "minutes")
    )
    after_noon = (pl.col("half").str.to_lowercase() == "p").cast(pl.Int64)
    since_midnight = pl.coalesce(hour % 12 + 12 * after_noon, hour) * HOUR + minute * 60 + second.fill_null(0)
    offset = (hours * HOUR + minutes.fill_null(0) * 60) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    impossible = (since_midnight > DAY) | (minute > 59) | (second > 60) | (hours > 14)
    timed = hour.is_not_null() & (pl.col("coarse") == Precision.DAY.value)

    number = pl.col("number")
    is_serial = number <= _SERIAL_DAYS[1]
    epoch = pl.coalesce(
        pl.when((number / unit).is_between(*_EPOCH_SECONDS)).then(number // unit)
        for unit in (1, 1e3, 1e6, 1e9)
    )
    counted = pl.when(is_serial).then(((number - _SERIAL_OF_1970) * DAY).round()).otherwise(epoch)

    written = pl.when(~impossible.fill_null(False)).then(
        pl.col("start") + pl.when(timed).then(since_midnight).otherwise(0)
    )
    return parts.select(
        clock=pl.coalesce(counted.cast(pl.Int64), written),
        utc_offset=pl.when(~is_serial)
        .then(0)
        .when(timed)
        .then(
            pl.coalesce(
                offset, HOUR * pl.col("zone").str.to_uppercase().replace_strict(_ZONE_HOURS, default=None)
            )
        ),
        precision=pl.when(is_serial & (number == number.floor()))
        .then(pl.lit(Precision.DAY.value))
        .when(timed | number.is_not_null())
        .then(pl.lit(Precision.SECOND.value))
        .otherwise("coarse"),
    ).cast(pl.Schema(WRITTEN_TIME))
