"""A query in the history's own numbers."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from recommender.history import History, km_between, point_at
from recommender.query import Query, Visit
from recommender.visits import (
    LOWEST_LIKING_STARS,
    NOBODY,
    Floats,
    Numbers,
    Visits,
    hour_closeness,
    hour_of_week,
)

REMEMBERED_VISITS = 1000
TASTE_VENUES = 100
TASTE_STEPS = 20  # a visit this many visits ago counts half


@dataclass(frozen=True, eq=False)
class Situation:
    user: int | None  # None for a visitor whom the history does not know
    visits: Visits  # the stored ones and then the recent ones, oldest first
    recent_count: int = 0
    at: float | None = None
    hour: float | None = None  # of the local week
    point: Floats | None = None  # where the user is, as in `History.points`
    revisits: bool = False
    memo: dict[object, Any] = field(default_factory=dict, repr=False)  # work that scorers share or reuse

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
        return visits if visits.liked.all() else visits[visits.liked & ~np.isin(visits.venue, self.disliked)]

    @cached_property
    def steps_back(self) -> Floats:
        """How many visits ago each liked visit was. Undated stored visits share one age."""
        steps = np.arange(len(self.liked), dtype=np.float32)[::-1].copy()
        undated = np.isnan(self.liked.time) & (self.liked.user != NOBODY)
        if undated.any():
            steps[undated] = steps[undated].min()
        return steps

    @cached_property
    def taste(self) -> tuple[Numbers, Floats]:
        """The venues that say most about the user, the most telling first, with weights that sum to 1."""
        venues, which = np.unique(self.liked.venue, return_inverse=True)
        weights = np.sqrt(np.bincount(which, 1 / (1 + self.steps_back / TASTE_STEPS)))
        order = np.argsort(-weights, kind="stable")[:TASTE_VENUES]
        return venues[order], (weights[order] / weights[order].sum()).astype(np.float32)

    @cached_property
    def same_hour(self) -> Floats:
        """How close each liked visit's time of day is to the query's, from 0 to 1; 0 if unknown."""
        return np.nan_to_num(hour_closeness(self.liked.hour, np.nan if self.hour is None else self.hour))


def resolve(query: Query, history: History) -> Situation:
    """Recent visits to venues that the history does not know are passed over."""
    user = None if query.user_id is None else history.user_numbers.get(query.user_id)
    recent = [visit for visit in query.recent if visit.venue_id in history.venue_numbers]
    visits = history.visits_of(user)
    if recent:
        visits += _recent_visits(recent, history)
    point = None if query.near is None else point_at(*query.near)
    hour = None if query.at is None else _local_hour(query.at, zone_of_user(history, visits, point))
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


def zone_of_user(history: History, visits: Visits, point: Floats | None) -> str:
    """The clock that the user is on: that of the nearest venue, else of their latest visit."""
    if point is not None and history.spans_zones:
        km = km_between(history.points, point)
        if not np.isnan(km).all():
            return history.zones[int(np.nanargmin(km))]
    return history.zones[visits.venue[-1]] if len(visits) else history.main_zone


def _local_hour(moment: int, zone: str) -> float:
    offset = datetime.fromtimestamp(moment, ZoneInfo(zone)).utcoffset()
    return hour_of_week(moment + (offset.total_seconds() if offset else 0))
