"""Where people go next."""

import numpy as np
from scipy import sparse

from recommender.history import History
from recommender.models.links import Links
from recommender.models.scorer import Lesson, Scorer, no_opinion, strongest_source
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import NOBODY, Floats, Numbers, Visits

WIDTH = 60
REACH = 4  # visits
LATEST_WEIGHTS = np.array([0.1, 0.1, 0.15, 0.25, 1], np.float32)


class Transitions(Scorer):
    """Venues that others visited just after, or around the same time as, the user's latest ones."""

    name = "transitions"
    detail_names = ("next", "around")

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.next, self.around = Links.read(arrays, "next"), Links.read(arrays, "around")

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        visits, count = history.visits, history.venue_count
        visits = visits[visits.liked & (visits.user != NOBODY) & ~np.isnan(visits.time)]
        moves = [_moves(visits, steps, count) for steps in range(1, REACH + 1)]
        around = sum((move + move.T) / steps for steps, move in enumerate(moves, 1))
        return {**_shares(moves[0]).named("next"), **_shares(sparse.csr_array(around)).named("around")}

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        venues, weights = _latest(situation)
        flow = self.next.spread(venues[-1:], weights[-1:]) + self.around.spread(venues, weights)
        return np.log1p(100 * flow[candidates]) if flow.any() else no_opinion(candidates)

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        following = self.next.spread(situation.liked.venue[-1:], LATEST_WEIGHTS[-1:])
        return [following[venues], self.around.spread(*situation.taste)[venues]]

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers:
        sources = _latest(situation)[0][-1:]
        return strongest_source(sources, self.next.between(sources, venues))


def _latest(situation: Situation) -> tuple[Numbers, Floats]:
    venues = situation.liked.venue[-len(LATEST_WEIGHTS) :]
    return venues, LATEST_WEIGHTS[len(LATEST_WEIGHTS) - len(venues) :]


def _moves(visits: Visits, steps: int, venue_count: int) -> sparse.csr_array:
    """How many people went from each venue to each other in this many steps. A routine counts once."""
    same = visits.user[steps:] == visits.user[:-steps]
    origins, goals = visits.venue[:-steps][same], visits.venue[steps:][same]
    keys = (visits.user[steps:][same].astype(np.int64) * venue_count + origins) * venue_count + goals
    _, first = np.unique(keys, return_index=True)
    cells = np.ones(len(first), np.float32), (origins[first], goals[first])
    return sparse.csr_array(cells, shape=(venue_count, venue_count))


def _shares(moves: sparse.csr_array) -> Links:
    totals = moves.sum(axis=1) + 5
    return Links.strongest(lambda rows: moves[rows].toarray() / totals[rows, None], moves.shape[0], WIDTH)
