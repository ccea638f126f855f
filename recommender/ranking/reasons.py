"""Why a venue is in a list. Each reason states only what the data show of that venue."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from recommender.model import Model, Part
from recommender.ranking.catalog import Catalog
from recommender.ranking.lists import TRENDING
from recommender.ranking.ranker import PERSONAL, Ranking
from recommender.text.analysis import ASPECTS
from recommender.visits import Mask
from venuedata.counting import counted

MOST_MATCHES = 3
PRAISED_ASPECT = 0.3  # the shrunk score, from -1 to 1, at which reviewers are said to praise an aspect
LEAST_MENTIONS = 3
TELLING_WORTH = 0.05  # log odds: a scorer that adds less did not lead here

# How each scorer links a result to a venue in the user's history.
LINKS = {
    "item-neighbours": "People who went to {}, as you did, also come here",
    "transitions": "People come here after {}",
    "content": "Similar to {}, where you have been",
    "place": "A short walk from {}, where you have been",
}
LINK = "Suggested by your visit to {}"
# What a scorer says where it names no venue.
LEANINGS = {
    "user-neighbours": "People with a history like yours come here",
    "factors": "Fits the kind of places you go to",
    "content": "Similar to places you have been to",
    "lstm": "Follows from your latest visits",
}

ONE_PRAISE = "A reviewer's praise"  # it says nothing without its quotation

_EVENTS = {"checkins": "check-in", "reviews": "review"}
_TIMES = {1: "once", 2: "twice"}


@dataclass(frozen=True)
class Reason:
    text: str
    review_id: str | None = None  # a review to quote after the text
    topic: str = ""  # which of its sentences


class Reasons:
    """For one model. What does not depend on the query is worked out once for each venue."""

    def __init__(self, model: Model, catalog: Catalog) -> None:
        self.model = model
        self.catalog = catalog
        self._reputations: dict[int, list[Reason]] = {}

    def of(self, ranking: Ranking, concealed: Mask) -> list[list[Reason]]:
        """For each listed venue, what the query asked about first. None names a concealed venue."""
        parts = {}
        if ranking.label == PERSONAL and ranking.venues:
            parts = self.model.parts(ranking.situation, np.array(ranking.venues), ranking.model)
        return [
            list(
                chain(
                    self._wording(ranking, venue),
                    self._history(ranking, venue, place, parts, concealed),
                    _convenience(ranking, venue),
                    self.reputation(venue),
                )
            )
            for place, venue in enumerate(ranking.venues)
        ]

    def _wording(self, ranking: Ranking, venue: int) -> Iterator[Reason]:
        if ranking.match is None or not ranking.match.relevance[venue] > 0:
            return
        for found in islice(ranking.match.evidence(venue), MOST_MATCHES):
            if found.count:
                matching = f"Matches “{found.label}” in {counted(found.count, 'review')}"
                yield Reason(matching, found.review_id, found.topic)
            else:
                yield Reason(f"Matches “{found.label}” in its listing")

    def _history(
        self, ranking: Ranking, venue: int, place: int, parts: dict[str, Part], concealed: Mask
    ) -> Iterator[Reason]:
        situation = ranking.situation
        if ranking.query.revisits and (visits := int(np.count_nonzero(situation.visits.venue == venue))):
            verdict = ", and did not like it" if venue in situation.disliked else ""
            yield Reason(f"You have been here {_TIMES.get(visits, f'{visits} times')}{verdict}")
            return
        telling = [name for name, part in parts.items() if part.worth[place] >= TELLING_WORTH]
        telling.sort(key=lambda name: -parts[name].worth[place])
        for name in telling:
            if (
                (led_by := parts[name].led_by) is not None
                and led_by[place] >= 0
                and not concealed[led_by[place]]
            ):
                yield Reason(LINKS.get(name, LINK).format(self.catalog.title(led_by[place])))
                return
        yield from islice((Reason(LEANINGS[name]) for name in telling if name in LEANINGS), 1)

    def reputation(self, venue: int) -> list[Reason]:
        """The reasons that hold whatever the query."""
        if venue not in self._reputations:
            self._reputations[venue] = [*self._praise(venue), *map(Reason, _record(self.catalog.row(venue)))]
        return self._reputations[venue]

    def _praise(self, venue: int) -> Iterator[Reason]:
        profiles = self.model.profiles
        # "The fish tacos" says more than "the food", if several people say it.
        telling = (
            one for one in profiles.themes(venue, "positive", LEAST_MENTIONS) if one.label not in ASPECTS
        )
        if theme := next(chain(telling, profiles.themes(venue, "positive")), None):
            praise = f"{theme.count:,} reviewers praise the {theme.label}" if theme.count > 1 else ONE_PRAISE
            yield Reason(praise, theme.review_id, theme.topic)
            return
        judged = zip(ASPECTS, profiles.aspects[venue], profiles.aspect_counts[venue], strict=True)
        praised = [
            name for name, score, count in judged if score >= PRAISED_ASPECT and count >= LEAST_MENTIONS
        ]
        if praised:
            yield Reason(f"Reviewers praise the {_listed(praised)}")


def _convenience(ranking: Ranking, venue: int) -> Iterator[Reason]:
    if ranking.km is not None and not np.isnan(km := ranking.km[venue]):
        yield Reason(f"{distance(km)} away")
    if ranking.openings is not None and ranking.openings.open[venue]:
        until = ranking.openings.until(venue)
        yield Reason(f"Open until {until}" if until else "Open at that time")


def _record(row: dict[str, Any]) -> Iterator[str]:
    if row[TRENDING]:
        yield "Trending: busier than usual lately"
    if row["rating"] is not None:
        where = " at its source" if row["rated_by_site"] else ""
        count = f" from {counted(row['rating_count'], 'rating')}" if row["rating_count"] else ""
        yield f"Rated {row['rating']:.1f}{count}{where}"
    elif events := [counted(row[name], noun) for name, noun in _EVENTS.items() if row[name]]:
        yield _listed(events)
    else:
        yield "No reviews or check-ins yet"


def distance(km: float) -> str:
    if not (metres := round(km * 100) * 10):
        return "Under 10 m"
    return f"{metres} m" if metres < 1000 else f"{km:.1f} km" if km < 100 else f"{km:,.0f} km"


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
