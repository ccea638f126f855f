"""The one path from a query to ranked venues, live or in a batch."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recommender.model import Model
from recommender.models.registry import BLEND
from recommender.query import Query
from recommender.ranking import filters, weighing
from recommender.ranking.catalog import Catalog
from recommender.ranking.hours import Openings, moment_of
from recommender.ranking.towns import out_of_town
from recommender.situation import Situation, zone_of_user
from recommender.text.matching import Match
from recommender.visits import Floats, Numbers

POPULARITY = "popularity"
OVERALL, PERSONAL = "overall", "personal"


@dataclass(frozen=True, eq=False)
class Ranking:
    """`scores` and each of `weights` are parallel to `candidates`; the other arrays cover every venue."""

    query: Query
    situation: Situation
    model: str
    left_out: filters.LeftOut
    candidates: Numbers
    scores: Floats
    weights: dict[str, Floats]  # what was added to the model's own scores
    km: Floats | None
    openings: Openings | None
    match: Match | None

    @property
    def label(self) -> str:
        return PERSONAL if len(self.situation.visits) and self.model != POPULARITY else OVERALL

    @cached_property
    def places(self) -> Numbers:
        """Of the best k among the candidates."""
        return weighing.best_first(self.scores, self.query.k)

    @cached_property
    def venues(self) -> list[int]:
        return self.candidates[self.places].tolist()


class Ranker:
    def __init__(self, model: Model, catalog: Catalog, unpublished: filters.LeftOut, town_km: float) -> None:
        self.model = model
        self.catalog = catalog
        self.unpublished = unpublished
        self.published = filters.remaining(unpublished)
        self.town_km = town_km

    def rank(self, query: Query, name: str | None = None) -> Ranking:
        km = None if query.near is None else self.catalog.km_from(*query.near)
        situation, openings = self._situation(query), self.catalog.timetable.at(query)
        left_out = self._left_out(query, situation, km, openings)
        candidates = np.flatnonzero(filters.remaining(left_out))
        name, known = name or self.model.name, len(situation.visits) > 0
        if name == BLEND and not known and situation.at is None:
            name = POPULARITY

        # The blend has learnt from people's histories how far they go, but not how far a wish takes them.
        knows_distance = name == BLEND and known and query.text is None
        if name == BLEND and not knows_distance:
            situation = replace(situation, point=None)
        scores = np.asarray(self.model.score(situation, candidates, name) if len(candidates) else (), float)
        weights, match = {}, None
        if km is not None and not knows_distance:
            weights["distance"] = weighing.nearness(km[candidates])
            scores = scores + weights["distance"]
        if query.text is not None:
            match = self.model.profiles.match(query.text)
            weights["wording"] = weighing.fit(match.relevance[candidates], scores)
            scores = scores + weights["wording"]
        return Ranking(query, situation, name, left_out, candidates, scores, weights, km, openings, match)

    def _left_out(
        self, query: Query, situation: Situation, km: Floats | None, openings: Openings | None
    ) -> filters.LeftOut:
        left_out = self.unpublished | filters.unwanted(self.catalog, query, situation, km, openings)
        if query.within_km is None:
            elsewhere = out_of_town(self.catalog, self.published, situation, km, self.town_km)
            left_out |= {} if elsewhere is None else {"in another town": elsewhere}
        return left_out

    def _situation(self, query: Query) -> Situation:
        if query.clock is not None:
            query = replace(query, at=moment_of(query.clock, self._zone(query)))
        return self.model.situation(query)

    def _zone(self, query: Query) -> str:
        history = self.model.history
        if not history.spans_zones:
            return history.main_zone
        timeless = self.model.situation(query)
        return zone_of_user(history, timeless.visits, timeless.point)
