"""Checks a query's parameters, alike for the command line, batch files, the API and Python."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from recommender.query import Query, Visit
from venuedata.errors import UserError

MAX_K = 1000
MAX_RECENT = 1000
MAX_TEXT = 500  # characters, of a query's text and of any name or id
MAX_KM = 20_040  # half way round the Earth
YEARS = range(1900, 2200)

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TIME_OF_DAY = re.compile(r"([0-9]{1,2}):([0-9]{2})")


class ParameterError(UserError):
    def __init__(self, parameter: str, fault: str) -> None:
        super().__init__(f"{parameter}: {fault}")
        self.parameter = parameter
        self.fault = fault


def parse_query(
    zone: str,
    user: str | int | None = None,
    at: str | datetime | None = None,
    near: str | Sequence[float | str] | None = None,
    within: str | float | None = None,
    query: str | None = None,
    category: str | None = None,
    recent: str | Sequence[str] | None = None,
    revisits: str | bool | None = False,
    k: str | int | None = None,
) -> Query:
    """Each value is text as typed or its Python form; a blank is absent. `zone` tells what day today is."""
    moment = None if _blank(at) else _moment(at, zone)
    if _blank(near) and not _blank(within):
        raise ParameterError("within", "needs near, the point to measure from")
    return Query(
        user_id=parse_text("user", user),
        at=int(moment.timestamp()) if moment and moment.tzinfo else None,
        clock=int(moment.replace(tzinfo=UTC).timestamp()) if moment and not moment.tzinfo else None,
        near=None if _blank(near) else _point(near),
        within_km=None if _blank(within) else _radius(within),
        text=(parse_text("query", query) or "").strip() or None,
        category=(parse_text("category", category) or "").strip() or None,
        recent=_visits(recent),
        revisits=_truth("revisits", revisits),
        k=parse_count("k", k, default=Query.k),
    )


def parse_text(name: str, value: object) -> str | None:
    if _blank(value):
        return None
    text = str(value)
    if len(text) > MAX_TEXT:
        raise ParameterError(name, f"has {len(text):,} characters; the limit is {MAX_TEXT}")
    if _UNSTORABLE.search(text):
        raise ParameterError(name, "holds a character that is not text")
    return text


def parse_count(name: str, value: object, default: int, low: int = 1, high: int = MAX_K) -> int:
    if _blank(value):
        return default
    number = _number(value)
    if not (number.is_integer() and low <= number <= high):
        raise ParameterError(name, f"{_shown(value)} is not a whole number from {low} to {high:,}")
    return int(number)


def parse_day(name: str, value: str | date | None) -> date | None:
    if _blank(value):
        return None
    try:
        day = value.date() if isinstance(value, datetime) else date.fromisoformat(str(value).strip())
    except ValueError:
        day = date.min
    if day.year not in YEARS:
        raise ParameterError(name, f"{_shown(value)} is not a day; write it as 2026-03-31")
    return day


def _moment(value: object, zone: str) -> datetime:
    text = str(value).strip().upper()
    if text == "NOW":
        return datetime.now(UTC)
    try:
        if clock := _TIME_OF_DAY.fullmatch(text):
            return datetime.combine(datetime.now(ZoneInfo(zone)).date(), time(int(clock[1]), int(clock[2])))
        # A plus sign that was typed into a URL arrives as a space.
        moment = datetime.fromisoformat(re.sub(r"(:\d\d) (\d\d:\d\d)$", r"\1+\2", text))
    except ValueError:
        moment = datetime.min.replace(tzinfo=UTC)
    if moment.year not in YEARS or len(text) <= len("2026-03-31"):
        examples = "2026-03-31T19:00, 2026-03-31T19:00+02:00, 19:00 or now"
        raise ParameterError("at", f"{_shown(value)} is not a date with a time of day; write {examples}")
    return moment


def _point(value: object) -> tuple[float, float]:
    parts = value if isinstance(value, tuple | list) else str(value).split(",")
    lat, lon = map(_number, parts) if len(parts) == 2 else (math.nan, math.nan)
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        form = "write LAT,LON, with a latitude from -90 to 90 and a longitude from -180 to 180"
        raise ParameterError("near", f"{_shown(','.join(map(str, parts)))} is not a point; {form}")
    return lat, lon


def _radius(value: object) -> float:
    if not 0 < (km := _number(value)) <= MAX_KM:
        raise ParameterError("within", f"{_shown(value)} is not a distance above 0 and up to {MAX_KM:,} km")
    return km


def _visits(value: str | Sequence[str] | None) -> tuple[Visit, ...]:
    ids = [] if value is None else value.split(";") if isinstance(value, str) else list(value)
    if len(ids) > MAX_RECENT:
        raise ParameterError("recent", f"lists {len(ids):,} visits; the limit is {MAX_RECENT:,}")
    return tuple(Visit(text.strip()) for id_ in ids if (text := parse_text("recent", id_)))


def _truth(name: str, value: object) -> bool:
    truth = False if _blank(value) else _TRUTH.get(str(value).strip().lower())
    if truth is None:
        raise ParameterError(name, f"{_shown(value)} is neither true nor false")
    return truth


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _shown(value: object) -> str:
    text = _UNSTORABLE.sub("?", str(value))
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'
