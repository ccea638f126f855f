"""A query in the history's own numbers."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from recommender.history import History, km_between, point_at
from recommender.query import Query, Visit
from recommender.visits import LOWEST_LIKING_STARS, NOBODY, Floats, Numbers, Visits, hour_of_week

REMEMBERED_VISITS = 1000


@dataclass(frozen=True, eq=False)
class Situation:
    user: int | None  # None for a visitor whom the history does not know
    visits: Visits  # the stored ones and then the recent ones, oldest first
    recent_count: int = 0
    at: float | None = None
    hour: float | None = None  # of the local week
    point: Floats | None = None  # where the user is, as in `History.points`
    revisits: bool = False
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # work that scorers share or reuse

    @cached_property
    def visited(self) -> Numbers:
        """Every venue the user has been to, liked or not, each once."""
        return np.unique(self.visits.venue)

    @cached_property
    def disliked(self) -> Numbers:
        """The venues where the user's latest visit earned a bad review."""
        if self.visits.liked.all():
            return self.visits.venue[:0]
        venues, latest = np.unique(self.visits.venue[::-1], return_index=True)
        return venues[~self.visits.liked[::-1][latest]]

    @cached_property
    def liked(self) -> Visits:
        """The latest liked visits, oldest first."""
        visits = self.visits[-REMEMBERED_VISITS:]
        return (
            visits[visits.liked & ~np.isin(visits.venue, self.disliked)] if not visits.liked.all() else visits
        )


def resolve(query: Query, history: History) -> Situation:
    """Recent visits to venues that the history does not know are passed over."""
    user = None if query.user_id is None else history.user_numbers.get(query.user_id)
    recent = [visit for visit in query.recent if visit.venue_id in history.venue_numbers]
    visits = history.visits_of(user)
    if recent:
        visits += _recent_visits(recent, history)
    point = None if query.near is None else point_at(*query.near)
    hour = None if query.at is None else _local_hour(query.at, _zone(history, visits, point))
    return Situation(user, visits, len(recent), query.at, hour, point, query.revisits)


def _recent_visits(recent: list[Visit], history: History) -> Visits:
    venues = [history.venue_numbers[visit.venue_id] for visit in recent]
    hours = [
        None
        if visit.time is None or visit.rating is not None
        else _local_hour(visit.time, history.zones[venue])
        for visit, venue in zip(recent, venues, strict=True)
    ]
    ratings = np.array([visit.rating for visit in recent], np.float32)
    return Visits(
        user=np.full(len(recent), NOBODY, np.int32),
        venue=np.array(venues, np.int32),
        time=np.array([visit.time for visit in recent], np.float64),
        hour=np.array(hours, np.float32),
        rating=ratings,
        sentiment=np.full(len(recent), np.nan, np.float32),
        liked=~(ratings < LOWEST_LIKING_STARS),
    )


def _zone(history: History, visits: Visits, point: Floats | None) -> str:
    """The clock that the user is on: that of the nearest venue, else of their latest visit."""
    if point is not None and history.spans_zones:
        km = km_between(history.points, point)
        if not np.isnan(km).all():
            return history.zones[np.nanargmin(km)]
    return history.zones[visits.venue[-1]] if len(visits) else history.main_zone


def _local_hour(moment: int, zone: str) -> float:
    offset = datetime.fromtimestamp(moment, ZoneInfo(zone)).utcoffset()
    return hour_of_week(moment + (offset.total_seconds() if offset else 0))
