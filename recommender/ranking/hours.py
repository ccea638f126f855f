"""Which venues are open at a time, each by its own clock."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray
from opening_hours import OpeningHours, ParserError, State  # type: ignore[attr-defined]

from recommender.query import Query
from venuedata.times import DAY

CACHED_DAYS = 16

_EPOCH = datetime.fromtimestamp(0, UTC).replace(tzinfo=None)
_SECOND = timedelta(seconds=1)
# Finding a point's country loads a map, so only the hours that depend on the place are given theirs.
_DEPENDS_ON_PLACE = re.compile("PH|SH|sunrise|sunset|dawn|dusk")


@dataclass(frozen=True)
class Openings:
    """For each venue. Where the hours are unknown, unreadable or say "maybe", it is neither open nor shut."""

    shut: NDArray[np.bool_]
    open: NDArray[np.bool_]
    clock: NDArray[np.int64]
    closes: NDArray[np.int64]  # on its own clock, where it is open
    open_ended: NDArray[np.bool_]  # as in "18:00+"

    def state(self, venue: int) -> bool | None:
        return True if self.open[venue] else False if self.shut[venue] else None

    def until(self, venue: int) -> str | None:
        """HH:MM, if it is open and closes at a stated time within a day."""
        if not self.open[venue] or self.open_ended[venue] or self.closes[venue] - self.clock[venue] > DAY:
            return None
        return f"{_EPOCH + int(self.closes[venue]) * _SECOND:%H:%M}"


class Timetable:
    """Evaluates each distinct opening-hours text once a day, so that a query is a few array comparisons."""

    def __init__(self, venues: pl.DataFrame) -> None:
        self._venues = venues.select("hours", "zone", "lat", "lon")
        self.has_hours = venues["hours"].count() > 0
        self._spans = lru_cache(CACHED_DAYS)(self._spans_around)

    def at(self, query: Query) -> Openings | None:
        """None where the query has no time, or no venue has hours."""
        moment = query.at if query.clock is None else query.clock
        if moment is None or not self.has_hours:
            return None
        zones, zone_of = self._zones
        offsets = [offset_at(moment, zone) if query.clock is None else 0 for zone in zones]
        clocks = moment + np.array(offsets)[zone_of]
        rule, start, end, sure = self._spans(moment // DAY)
        now = np.flatnonzero((start <= clocks[rule]) & (clocks[rule] < end))
        shut, is_open, closes = self._readable.copy(), np.zeros_like(self._readable), np.zeros_like(clocks)
        shut[rule[now]], is_open[rule[now]], closes[rule[now]] = False, sure[now], end[now]
        own = self._rule_of
        return Openings(shut[own], is_open[own], clocks[own], closes[own], self._open_ended)

    @cached_property
    def _rules(self) -> pl.DataFrame:
        first_point = pl.col("lat", "lon").filter(pl.col("lat").is_not_null()).first()
        return self._venues.group_by("hours", "zone", maintain_order=True).agg(first_point).with_row_index()

    @cached_property
    def _rule_of(self) -> NDArray[np.intp]:
        joined = self._venues.join(self._rules, on=["hours", "zone"], nulls_equal=True, maintain_order="left")
        return joined["index"].to_numpy().astype(np.intp)

    @cached_property
    def _zones(self) -> tuple[list[str], NDArray[np.intp]]:
        zones, zone_of = np.unique(self._rules["zone"].to_list(), return_inverse=True)
        return zones.tolist(), zone_of

    @cached_property
    def _parsed(self) -> list[OpeningHours | None]:
        return [_parse(*row) for row in self._rules.select("hours", "zone", "lat", "lon").iter_rows()]

    @cached_property
    def _open_ended(self) -> NDArray[np.bool_]:
        return self._venues["hours"].str.contains(r":\d\d\+").fill_null(False).to_numpy()

    @cached_property
    def _readable(self) -> NDArray[np.bool_]:
        return np.array([hours is not None for hours in self._parsed])

    def _spans_around(self, day: int) -> NDArray[np.int64]:
        """Rule, start, end and whether surely open, of all that is not closed: wide enough for any zone."""
        first, last = _EPOCH + timedelta(days=day - 1), _EPOCH + timedelta(days=day + 3)
        spans: list[list[int]] = []
        for rule, hours in enumerate(self._parsed):
            for opens, closes, state, comment in hours.intervals(first, last) if hours else ():
                if state == State.CLOSED:
                    continue
                start, end = _reading(opens), _reading(closes or last)
                # The library reads `Tu-Sa "evenings"` as open all day.
                sure = int(state == State.OPEN and not (comment and end - start >= DAY))
                if spans and (spans[-1][0], *spans[-1][2:]) == (rule, start, sure):
                    spans[-1][2] = end  # only the comment changed
                else:
                    spans.append([rule, start, end, sure])
        return np.array(spans, np.int64).reshape(-1, 4).T.copy()


def offset_at(moment: int, zone: str) -> int:
    return (datetime.fromtimestamp(moment, ZoneInfo(zone)).utcoffset() or timedelta()) // _SECOND


def moment_of(clock: int, zone: str) -> int:
    """The UTC time at which the zone's clocks read as given."""
    return int((_EPOCH + clock * _SECOND).replace(tzinfo=ZoneInfo(zone)).timestamp())


def _reading(moment: datetime) -> int:
    return (moment.replace(tzinfo=None) - _EPOCH) // _SECOND


def _parse(hours: str | None, zone: str, lat: float | None, lon: float | None) -> OpeningHours | None:
    if hours is None:
        return None
    try:
        if lat is not None and lon is not None and _DEPENDS_ON_PLACE.search(hours):
            return OpeningHours(hours, timezone=ZoneInfo(zone), coords=(lat, lon))
        return OpeningHours(hours)
    except ParserError:
        return None
