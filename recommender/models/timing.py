"""When people go to each venue."""

import numpy as np
from scipy import sparse

from recommender.history import History
from recommender.models.scorer import Lesson, Scorer, no_opinion
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers, hour_closeness, is_weekend

PRIOR_VISITS = 10
OTHER_DAY_TYPE = 0.15  # how much a weekday's hours say about the weekend's, and the reverse


class Timing(Scorer):
    """The log of how much likelier than usual a visit to the venue is at this hour and on this day.

    A venue's pattern is shrunk towards that of its kind, and its kind's towards that of all venues.
    """

    name = "timing"
    detail_names = ("hour_lift", "day_lift", "kind_hour_lift", "kind_day_lift", "hour", "day")

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        timed = history.visits[~np.isnan(history.visits.hour)]
        if not len(timed):
            return {}
        slots = np.arange(48)
        blur = hour_closeness(slots[:, None], slots) ** 2
        blur *= np.where(slots[:, None] // 24 == slots // 24, 1, OTHER_DAY_TYPE)
        hours = _counts(history, timed.venue, _slot(timed.hour), 48) @ (
            blur / blur.sum(axis=1, keepdims=True)
        )
        days = _counts(history, timed.venue, timed.hour // 24, 7)
        (hour_lift, kind_hour_lift), (day_lift, kind_day_lift) = (
            _lifts(counts, history.kinds, prior) for counts, prior in ((hours, 1), (days, 3))
        )
        return dict(zip(cls.detail_names, (hour_lift, day_lift, kind_hour_lift, kind_day_lift), strict=False))

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        if situation.hour is None or not self.arrays:
            return no_opinion(candidates)
        slot, day = int(_slot(situation.hour)), int(situation.hour // 24)
        return (self.arrays["hour_lift"][slot] + self.arrays["day_lift"][day])[candidates]

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        if situation.hour is None or not self.arrays:
            return [0.0, 0.0, 0.0, 0.0, -1.0, -1.0]
        slot, day, kinds = int(_slot(situation.hour)), int(situation.hour // 24), self.history.kinds[venues]
        return [
            self.arrays["hour_lift"][slot, venues],
            self.arrays["day_lift"][day, venues],
            self.arrays["kind_hour_lift"][slot, kinds],
            self.arrays["kind_day_lift"][day, kinds],
            situation.hour % 24,
            day,
        ]


def _slot(hour: Floats | float) -> Floats:
    """Weekdays' 24 hours, then the weekend's."""
    return np.floor(hour % 24) + 24 * is_weekend(hour)


def _counts(history: History, venues: Numbers, columns: Floats, width: int) -> Floats:
    cells = venues.astype(np.int64) * width + columns.astype(np.int64)
    return np.bincount(cells, minlength=history.venue_count * width).reshape(-1, width).astype(np.float64)


def _lifts(counts: Floats, kinds: Numbers, caution: float) -> tuple[Floats, Floats]:
    """For venues and for kinds, with a row for each column of the counts."""

    def shrunk(seen: Floats, towards: Floats) -> Floats:
        prior = caution * PRIOR_VISITS
        return (seen + prior * towards) / (seen.sum(axis=-1, keepdims=True) + prior)

    members = sparse.csr_array((np.ones(len(kinds)), (kinds, np.arange(len(kinds)))))
    usual = shrunk(counts.sum(axis=0), np.full(counts.shape[1], 1 / counts.shape[1]))
    of_kinds = shrunk(members @ counts, usual)
    of_venues = shrunk(counts, of_kinds[kinds])
    return np.log(of_venues / usual).T.astype(np.float32), np.log(of_kinds / usual).T.astype(np.float32)
