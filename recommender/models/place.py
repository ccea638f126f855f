"""Where the user is, and where they usually go."""

import numpy as np

from recommender.history import History, km_between
from recommender.models.scorer import Lesson, Scorer, no_opinion, strongest_source
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.visits import Floats, Numbers
from venuedata.distance import EARTH_RADIUS_KM

HAUNTS = 16
WALK_KM = 0.3
UNKNOWN_KM = 99_999.0
LATEST_VISITS = 150


class Nearness(Scorer):
    """How close the venue is to where the user says they are."""

    name = "nearness"
    detail_names = ("from_here",)

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        if situation.point is None:
            return no_opinion(candidates)
        return _log_density(self.history, situation.point[None], np.ones(1))[candidates]

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        if situation.point is None:
            return [UNKNOWN_KM]
        return [np.fmin(km_between(self.history.points[venues], situation.point), UNKNOWN_KM)]


class Place(Scorer):
    """How close the venue is to those that the user goes to."""

    name = "place"
    detail_names = (
        *("from_last", "from_favourite", "from_nearest", "from_nearest_lately"),
        *("block", "district", "district_lately", "block_now", "district_now", "crowding"),
    )

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.points = history.points
        self.placed = ~np.isnan(self.points[:, 0])

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        from scipy.spatial import KDTree

        placed = ~np.isnan(history.points[:, 0])
        points = history.points[placed] * EARTH_RADIUS_KM
        crowding = np.zeros(history.venue_count, np.float32)
        crowding[placed] = KDTree(points).query_ball_point(points, WALK_KM, return_length=True)
        return {"crowding": crowding}

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        venues, weights = situation.taste
        haunts = np.flatnonzero(self.placed[venues])[:HAUNTS]
        if not len(haunts):
            return no_opinion(candidates)
        # Someone who says where they are may be far from home.
        trust = 1.0 if situation.point is None else 0.4
        return trust * _log_density(self.history, self.points[venues[haunts]], weights[haunts])[candidates]

    def details(self, situation: Situation, venues: Numbers) -> list[Floats | float]:
        points, latest = self.points[venues], slice(-LATEST_VISITS, None)
        visits, lately = situation.liked.venue[latest], 0.5 ** (situation.steps_back[latest] / 8)
        been, which = np.unique(visits, return_inverse=True)
        km = np.fmin(km_between(self.points[been], points), UNKNOWN_KM).astype(np.float32)
        counts, recent, now = (np.bincount(which, way) for way in (None, lately, situation.same_hour[latest]))
        ways = np.sqrt(np.array([counts, recent, now], np.float32))
        ways /= ways.sum(axis=1, keepdims=True) + 0.1
        others = np.where(been[:, None] == venues, np.float32(UNKNOWN_KM), km)
        block, district = (ways @ (1 / (1 + np.square(others / reach))) for reach in (0.15, 1.0))
        nearest = others.min(axis=0), others[which[-10:]].min(axis=0)
        distances = km[which[-1]], km[counts.argmax()], *nearest
        densities = block[0], district[0], district[1], block[2], district[2]
        return [*distances, *densities, self.arrays["crowding"][venues]]

    def leanings(self) -> list[Floats]:
        return [np.log1p(self.arrays["crowding"])]

    def led_by(self, situation: Situation, venues: Numbers) -> Numbers:
        """The user's nearest other venue, if it is a short walk away."""
        sources = situation.taste[0]
        closeness = np.nan_to_num(2 * WALK_KM - km_between(self.points[sources], self.points[venues]))
        return strongest_source(sources, closeness * (sources[:, None] != venues))


def _log_density(history: History, centres: Floats, weights: Floats) -> Floats:
    """Of 1 / (km² + walk²) around each centre, for every venue. The tail is heavy, like that of trips."""
    scale = 2 * EARTH_RADIUS_KM**2  # a squared chord is scale * (1 - cosine)
    spread = (scale + WALK_KM**2 - (scale * centres) @ history.points.T).astype(np.float32)
    return np.log(weights.astype(np.float32) @ np.reciprocal(spread, out=spread))
