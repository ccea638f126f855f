"""Absolute and relative dates, with how precise they are."""

import re
import threading
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from venuedata.times import Precision

COMMON_LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "ru", "tr", "pl", "ar", "zh", "ja", "ko")
EARLIEST_YEAR = 1990  # anything earlier stands in for "no date"

_EPOCH = datetime.combine(date(1970, 1, 1), time())
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\s*[-/.年년]\s*(\d\d?)(?!\d)\s*(?:[-/.月월]\s*(\d\d?)(?!\d))?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_MONTH_AND_YEAR = re.compile(r"\D*(\d\d?)[-/.](\d{4})")
_CLOCK = re.compile(r"\d:\d\d")
_DATEPARSER = threading.Lock()  # its caches are shared and unguarded


class WrittenDate(NamedTuple):
    clock: int  # the clock's reading as seconds since 1970; the start of the period where that is coarse
    utc_offset: int | None
    precision: Precision
    relative: bool = False  # "a year ago", which names another date at each reading


def parse_date(
    text: str, now: datetime, language: str | None = None, day_first: bool | None = None
) -> WrittenDate | None:
    """`now` has a zone. 03/04/2026 is read by `day_first`, else by the language, and else not at all."""
    text = " ".join(text[:120].split())
    try:
        moment, precision, relative = _read(text, now, language, day_first)
    except (ValueError, OverflowError):
        return None
    if not EARLIEST_YEAR <= moment.year <= now.year + 1:
        return None
    offset = now.utcoffset() if relative else moment.utcoffset()
    clock = int((moment.replace(tzinfo=None) - _EPOCH).total_seconds())
    return WrittenDate(clock, None if offset is None else int(offset.total_seconds()), precision, relative)


def evident_order(texts: Iterable[str]) -> bool | None:
    """Whether the day comes first, if some of these dates can be read in only one way."""
    numeric = [found for text in texts if not _ISO.match(text) and (found := _YEAR_LAST.search(text[:120]))]
    orders = {int(found[1]) > 12 for found in numeric if max(int(found[1]), int(found[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def _read(
    text: str, now: datetime, language: str | None, day_first: bool | None
) -> tuple[datetime, Precision, bool]:
    if _ISO.match(text):
        try:
            return datetime.fromisoformat(text), Precision.SECOND if text[10:] else Precision.DAY, False
        except ValueError:
            pass
    if text.isdecimal():
        return *_from_digits(text), False
    if found := _YEAR_LAST.search(text):
        text = f"{_year_last(found, now, language, day_first)}{text[found.end() :]}"
    elif found := _MONTH_AND_YEAR.fullmatch(text):
        text = f"{found[2]}-{found[1]}"
    if found := _YEAR_FIRST.search(text):
        day = date(int(found[1]), int(found[2]), int(found[3] or 1))
        rest = text[found.end() :].lstrip("日일.,T ")
        if found[3] and _CLOCK.search(rest) and (timed := _from_words(f"{day} {rest}", day, language)):
            return timed
        return datetime.combine(day, time()), Precision.DAY if found[3] else Precision.MONTH, False
    if re.fullmatch(r"\w{3}, \d\d? \w{3} \d{4} [\d:]{8} \S+", text):
        return parsedate_to_datetime(text), Precision.SECOND, False
    if worded := _from_words(text, now.replace(minute=0, second=0, microsecond=0, tzinfo=None), language):
        return worded
    raise ValueError(text)


def _from_digits(text: str) -> tuple[datetime, Precision]:
    if len(text) == 4:
        return _EPOCH.replace(year=int(text)), Precision.YEAR
    if len(text) == 8:
        return datetime.fromisoformat(text), Precision.DAY
    if len(text) in (10, 13):  # seconds or milliseconds since 1970
        return datetime.fromisoformat(f"{_EPOCH + timedelta(seconds=int(text[:10]))}Z"), Precision.SECOND
    raise ValueError(text)


def _year_last(found: re.Match[str], now: datetime, language: str | None, day_first: bool | None) -> date:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    language = (language or "").lower().replace("_", "-")
    if year < 100 and language.startswith(("zh", "ja", "ko", "hu")):
        return date(2000 + first, second, year)
    if max(first, second) > 12 or first == second:
        day_first = first > 12
    elif day_first is None:
        if found[2] != "." and language in ("", "en"):
            raise ValueError("day and month could be either way round")
        day_first = found[2] == "." or language not in ("en-us", "en-ph", "es-us")
    if year < 100:
        year += 2000 if 2000 + year <= now.year + 1 else 1900
    return date(year, second, first) if day_first else date(year, first, second)


@lru_cache(maxsize=20_000)
def _from_words(text: str, now: date, language: str | None) -> tuple[datetime, Precision, bool] | None:
    """Drops leading words, as in "Edited 3 years ago", until the rest is a date."""
    words = re.sub(r"^\D{2,30}[:：] ?|\(.*?\)|[·•|].*", "", text).split()
    base = now if isinstance(now, datetime) else datetime.combine(now, time())
    own = (language or "").lower().replace("_", "-").partition("-")[0]
    for start in range(min(len(words), 5)):
        rest = " ".join(words[start:])
        if rest.isdecimal() and len(rest) != 4:
            break
        with _DATEPARSER:
            if found := _absolute(rest, base, own) or _relative(rest, base, own):
                return found
        if any(map(str.isdecimal, words[start])):
            break  # dropping a number would make another date of it
    return None


def _absolute(text: str, now: datetime, language: str) -> tuple[datetime, Precision, bool] | None:
    if not re.search(r"\d", text):
        return None  # "May" or "Sat" is as likely a name as a date
    found = _parser(language, "absolute-time", now).get_date_data(text)
    if found.date_obj is None or not re.search(r"[^\W\d]{2}|[月월]|\d{4}", text):
        return None
    if found.period == "time":
        return found.date_obj, Precision.SECOND, False
    precision = Precision(found.period.replace("week", "day"))
    return _start_of(found.date_obj, precision), precision, False


def _relative(text: str, now: datetime, language: str) -> tuple[datetime, Precision, bool] | None:
    found = _parser(language, "relative-time", now).get_date_data(text)
    if found.date_obj is None:
        return None
    if found.date_obj.date() > now.date():
        raise ValueError(text)
    # "3 hours ago" is not known to the second, nor "2 weeks ago" to the day.
    precision = Precision({"time": "day", "week": "month"}.get(found.period, found.period))
    return _start_of(found.date_obj, precision), precision, True


def _start_of(moment: datetime, precision: Precision) -> datetime:
    day = moment.date() if precision is Precision.DAY else moment.date().replace(day=1)
    return datetime.combine(day.replace(month=1) if precision is Precision.YEAR else day, time())


@lru_cache(maxsize=64)
def _parser(language: str, kind: str, now: datetime) -> Any:
    from dateparser.date import DateDataParser  # slow to import, and most markup has ISO dates

    settings = {
        "PARSERS": [kind],
        "RELATIVE_BASE": now,
        "PREFER_DATES_FROM": "past",
        "RETURN_TIME_AS_PERIOD": True,
    }
    own = [language] if language in _known_languages() else []
    languages = list(dict.fromkeys([*own, *COMMON_LANGUAGES]))
    return DateDataParser(languages, try_previous_locales=False, use_given_order=True, settings=settings)


@cache
def _known_languages() -> frozenset[str]:
    from dateparser.data.languages_info import language_order

    return frozenset(language_order)
