"""Cuts each user's visits into windows that do not overlap, so that every step has a target."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from recommender.history import History, km_between
from recommender.models.lstm import encoding
from recommender.models.lstm.encoding import MEMORY, WINDOW
from recommender.saving import Arrays
from recommender.visits import NOBODY, Floats, Mask, Numbers, Visits

NEGATIVES = 128
# Queries come with and without a time and a place, and `recent` visits often come without times.
HIDDEN_HOUR = HIDDEN_PLACE = 0.15
HIDDEN_RECENT_TIMES = 0.5


@dataclass(frozen=True)
class _Windows:
    first: Numbers  # the row of the first visit that is read
    length: Numbers
    memory: Numbers  # how many of the user's visits come before it


class Batches:
    def __init__(self, history: History) -> None:
        self.history = history
        odds = np.sqrt(np.bincount(history.visits.venue, minlength=history.venue_count) + 1)
        self.odds = odds / odds.sum()
        self.cumulative_odds = self.odds.cumsum()

    def epoch(self, taught: Mask, size: int, random: np.random.Generator) -> Iterator[Arrays]:
        """Batches of about `size` steps, in which the visits marked `taught` are the targets."""
        visits = self.history.visits
        undated = np.isnan(visits.time)
        if undated.any():  # their order means nothing, so the network must not learn it
            order = np.lexsort((np.where(undated, random.random(len(visits)), 1), visits.user))
            visits, taught = visits[order], taught[order]
        taught = taught & visits.follows() & visits.liked
        windows = self._windows(visits, taught, random)
        # Windows of one shape go together, so that little of a batch is padding.
        order = np.lexsort((random.random(len(windows.first)), windows.memory > 0, windows.length))
        groups = np.split(order, np.flatnonzero(np.diff(windows.length[order].cumsum() // size)) + 1)
        outing = visits.continues_outing()
        for index in random.permutation(len(groups)):
            if len(groups[index]):
                chosen = _Windows(*(column[groups[index]] for column in vars(windows).values()))
                yield self._batch(visits, chosen, taught, outing, random)

    def _windows(self, visits: Visits, taught: Mask, random: np.random.Generator) -> _Windows:
        rows, starts = np.flatnonzero(visits.user != NOBODY), self.history.starts
        users = visits.user[rows]
        place, counts = rows - starts[users], np.diff(starts)
        shift = np.where(counts > WINDOW + 1, random.integers(WINDOW, size=len(counts)), 0)
        opens = (place == 0) | ((place + shift[users]) % WINDOW == 0)
        first, users, place = rows[opens], users[opens], place[opens]
        length = np.minimum(WINDOW - (place + shift[users]) % WINDOW, counts[users] - 1 - place)
        lessons = taught.cumsum()
        useful = lessons[first + length] > lessons[first]
        return _Windows(first[useful], length[useful], np.minimum(place, MEMORY)[useful])

    def _batch(
        self, visits: Visits, windows: _Windows, taught: Mask, outing: Mask, random: np.random.Generator
    ) -> Arrays:
        memory, steps = int(windows.memory.max()), int(windows.length.max())
        offsets, latest = np.arange(-memory, steps), memory + np.arange(steps)
        real = (offsets >= -windows.memory[:, None]) & (offsets < windows.length[:, None])
        rows = np.where(real, windows.first[:, None] + offsets, windows.first[:, None])
        read = _with_recent_times_hidden(visits[rows], offsets, random)
        targets = rows[:, memory:] + 1
        hours = np.where(random.random(targets.shape) < HIDDEN_HOUR, np.float32("nan"), visits.hour[targets])
        points = self.history.points
        here = points[read.venue[:, memory:]]
        placed = outing[targets] & (random.random(targets.shape) > HIDDEN_PLACE) & ~np.isnan(here[..., 0])
        negatives = self.cumulative_odds[:-1].searchsorted(random.random(NEGATIVES))
        from_visits, from_targets, from_negatives = _remoteness(
            points, here, placed, read.venue, visits.venue[targets], negatives
        )
        venues, numbers = np.unique(
            np.concatenate([read.venue.ravel(), visits.venue[targets].ravel(), negatives]),
            return_inverse=True,
        )
        of_visits, of_targets, of_negatives = np.split(numbers, [rows.size, rows.size + targets.size])
        return {
            "venues": venues,  # the next three are places in this list
            "visits": of_visits.reshape(rows.shape),
            "targets": of_targets.reshape(targets.shape),
            "negatives": of_negatives,
            "visit_contexts": encoding.visit_contexts(read[:, memory:], points),
            "query_contexts": encoding.query_contexts(hours, placed),
            "relations": encoding.relations(read, latest, hours, from_visits),
            "visible": (real & read.liked)[:, None] & (offsets <= np.arange(steps)[:, None]),
            "target_remoteness": from_targets,
            "negative_remoteness": from_negatives,
            "negative_log_odds": np.log(NEGATIVES * self.odds[negatives]),
            "taught": real[:, memory:] & taught[targets],
        }


def _with_recent_times_hidden(read: Visits, offsets: Numbers, random: np.random.Generator) -> Visits:
    count = len(read.venue)
    since = np.where(
        random.random(count) < HIDDEN_RECENT_TIMES, random.integers(-WINDOW, WINDOW, count), WINDOW
    )
    hidden = offsets >= since[:, None]
    unknown = np.float32("nan")
    return replace(read, time=np.where(hidden, unknown, read.time), hour=np.where(hidden, unknown, read.hour))


def _remoteness(
    points: Floats, here: Floats, placed: Mask, visited: Numbers, targets: Numbers, negatives: Numbers
) -> tuple[Floats, Floats, Floats]:
    """From each query's place to its window's visits, to its target and to the negatives."""
    found = np.zeros((*placed.shape, visited.shape[1] + 1 + len(negatives)), np.float32)
    origins = here[placed]
    own = np.column_stack([visited[placed.nonzero()[0]], targets[placed]])
    km = [km_between(points[own], origins[:, None])[..., 0], km_between(origins, points[negatives])]
    found[placed] = encoding.remoteness(np.hstack(km))
    edge = visited.shape[1]
    return found[..., :edge], found[..., edge], found[..., edge + 1 :]
