"""Held-out visits as queries, in all the shapes that real queries take."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from recommender.blending.blend import Errand
from recommender.history import History
from recommender.situation import Situation
from recommender.visits import NOBODY, Mask, Numbers, Visits

# How often a query lacks each thing that the held-out visit could have supplied.
NO_TIME, NO_PLACE, NO_RECENT, NO_RECENT_TIMES, NO_CATEGORY = 0.15, 0.15, 0.1, 0.5, 0.5
STRANGER_SHARE = 0.04
MOST_PER_USER = 0.015  # of the examples, so that a few heavy users do not set the blend for everyone


@dataclass(frozen=True)
class Example:
    user: int
    wanted: Numbers
    asked: Situation
    among: Mask | None = None  # the venues of the category that is asked for

    def situation(self) -> Situation:
        """A fresh copy, so that what scorers note on it is freed after use."""
        return replace(self.asked, memo={})

    def candidates(self, venue_count: int) -> Numbers:
        allowed = np.ones(venue_count, bool) if self.among is None else self.among.copy()
        if not self.asked.revisits:
            allowed[self.asked.visits.venue] = False
        return np.flatnonzero(allowed)


def held_out_examples(history: History, later: Visits, *, dated: bool, most: int) -> list[Example]:
    """Up to `most` of each errand, in random order, from the visits after the history."""
    random = np.random.default_rng(0)
    later = later[later.user != NOBODY]
    if not dated:
        users = random.permutation(np.unique(later.user))[:most]
        return [example for user in users for example in _of_user(history, later, int(user))]
    maker, examples, counts = _Maker(history, later, random), list[Example](), Counter[Errand]()
    per_user = np.bincount(later.user)[later.user]
    kept = later.liked & (random.random(len(later)) * per_user < max(MOST_PER_USER * most, 50))
    for row in random.permutation(np.flatnonzero(kept)):
        for example in maker.examples(int(row)):
            if counts[errand := Errand.of(example.asked)] < most:
                counts[errand] += 1
                examples.append(example)
    return examples


def _of_user(history: History, later: Visits, user: int) -> Iterator[Example]:
    """Without dates a user's held-out venues are all wanted at once."""
    own = later[slice(*np.searchsorted(later.user, [user, user + 1]))]
    if own.liked.any():
        yield Example(user, np.unique(own.venue[own.liked]), Situation(user, history.visits_of(user)))


class _Maker:
    def __init__(self, history: History, later: Visits, random: np.random.Generator) -> None:
        self.history, self.later, self.random = history, later, random
        self.outing = later.continues_outing()
        self.broad = history.venues["categories"].list.first().rank("dense").fill_null(0).to_numpy()
        self.categories: dict[int, Mask] = {}
        self.timelines: dict[tuple[int, bool], Visits] = {}

    def examples(self, row: int) -> Iterator[Example]:
        """A first visit asks what is new to the user, and a check-in asks where they go next.

        Reviews cannot ask the second, since people review a venue once however often they return.
        """
        user, wanted = int(self.later.user[row]), self.later.venue[row : row + 1]
        asked = self._situation(row, user)
        if len(asked.visits) and np.isnan(self.later.rating[row]) and np.isnan(self.later.sentiment[row]):
            yield Example(user, wanted, replace(asked, revisits=True))
        if wanted[0] not in asked.visits.venue:
            yield Example(user, wanted, asked, self._category(wanted[0]))
        if len(asked.visits) and self._happens(STRANGER_SHARE):
            yield Example(user, wanted, replace(asked, user=None, visits=asked.visits[:0], recent_count=0))

    def _situation(self, row: int, user: int) -> Situation:
        later = self.later
        first, end = np.searchsorted(later.user, [user, user + 1])
        recent_count = 0 if self._happens(NO_RECENT) else int(row - first)
        timeline = self._timeline(user, later[first:end], hidden=self._happens(NO_RECENT_TIMES))
        visits = timeline[: len(timeline) - (end - first) + recent_count]
        timed = not np.isnan(later.hour[row]) and not self._happens(NO_TIME)
        point = self.history.points[later.venue[row - 1]]
        placed = self.outing[row] and not np.isnan(point[0]) and not self._happens(NO_PLACE)
        at, hour = (float(later.time[row]), float(later.hour[row])) if timed else (None, None)
        return Situation(user, visits, recent_count, at, hour, point if placed else None)

    def _timeline(self, user: int, recent: Visits, *, hidden: bool) -> Visits:
        """All of a user's visits, of which each example is a view."""
        if (user, hidden) not in self.timelines:
            recent = replace(recent, user=np.full_like(recent.user, NOBODY))
            if hidden:
                recent = replace(recent, time=recent.time * np.nan, hour=recent.hour * np.nan)
            self.timelines[user, hidden] = self.history.visits_of(user) + recent
        return self.timelines[user, hidden]

    def _category(self, venue: int) -> Mask | None:
        category = int(self.broad[venue])
        if not category or self._happens(NO_CATEGORY):
            return None
        if category not in self.categories:
            self.categories[category] = self.broad == category
        return self.categories[category]

    def _happens(self, chance: float) -> bool:
        return self.random.random() < chance
