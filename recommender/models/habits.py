"""Where the user keeps going back to, and when."""

import numpy as np

from recommender.models.scorer import Scorer, no_opinion
from recommender.situation import Situation
from recommender.visits import Floats, Numbers, is_weekend

HALF_LIVES = np.array([[3], [12], [50]], np.float32)  # in visits
NEVER = 9999.0
UNVISITED = (*[0.0] * 12, 0.2, 1 / 7, NEVER, NEVER, NEVER)


class Habits(Scorer):
    """The user's own liked visits, counting most those that are recent and at this time of day."""

    name = "habits"
    detail_names = (
        *("count", "share", "lately_3", "lately_12", "lately_50", "at_hour", "at_hour_lately"),
        *("at_hour_and_day_type", "on_weekday", "after_last", "after_last_two", "before_last"),
        *("own_hours", "own_days", "steps_since", "days_since", "steps_since_first", "history", "novelty"),
    )

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        liked = situation.liked
        if not len(liked):
            return no_opinion(candidates)
        weights = 1 / (1 + situation.steps_back / 8)
        if situation.hour is not None:
            weights = weights * np.where(np.isnan(liked.hour), 0.4, 0.2 + situation.same_hour)
        shares = np.bincount(liked.venue, weights / weights.sum(), self.history.venue_count)
        return np.log1p(1000 * shares[candidates])

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        liked, steps = situation.liked, situation.steps_back
        there = liked.venue[:, None] == venues
        novelty = len(set(liked.venue[-30:].tolist())) / min(len(liked), 30)
        if not there.any():
            return [*UNVISITED, len(liked), novelty]
        weights = _visit_weights(situation)
        sums = weights @ there.astype(np.float32)
        shares = sums[:-1] / (weights[:-1].sum(axis=1, keepdims=True) + 0.5)
        count, at_hour, on_weekday, timed = sums[0], sums[4], sums[7], sums[-1]
        latest, first = len(liked) - 1 - there[::-1].argmax(axis=0), there.argmax(axis=0)
        days = np.maximum(np.nan_to_num(self.history.ages(liked.time[latest])), 0)
        since = np.where(count > 0, [steps[latest], days, steps[first]], NEVER)
        own_times = (at_hour + 0.2) / (timed + 1), (on_weekday + 1 / 7) / (timed + 1)
        return [count, *shares, *own_times, *since, len(liked), novelty]

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers:
        return np.where((situation.liked.venue[:, None] == venues).any(axis=0), venues, -1)


def _visit_weights(situation: Situation) -> Floats:
    """Ways to count the liked visits, one a row."""
    venues, hours, same_hour = situation.liked.venue, situation.liked.hour, situation.same_hour
    hour = np.nan if situation.hour is None else situation.hour
    lately = 0.5 ** (situation.steps_back / HALF_LIVES)
    was_last = venues == venues[-1]
    after_last, after_two, before_last = np.zeros((3, len(venues)), np.float32)
    after_last[1:], before_last[:-1] = was_last[:-1], was_last[1:]
    after_two[2:] = was_last[1:-1] & (venues[:-2] == venues[-2:][0])
    ways = [
        np.ones(len(venues)),
        *lately,
        same_hour,
        same_hour * lately[2],
        same_hour * (is_weekend(hours) == is_weekend(hour)),
        hours // 24 == hour // 24,
        after_last * (0.2 + lately[2]),
        after_two,
        before_last,
        ~np.isnan(hours),
    ]
    return np.array(ways, np.float32)
