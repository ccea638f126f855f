"""Turns held-out visits into questions whose answers are known."""

from dataclasses import dataclass

import numpy as np

from recommender.history import History
from recommender.query import Query, Visit
from recommender.visits import NOBODY, Mask, Numbers, Visits

NEW_VENUES, NEXT_VISIT = "new venues", "next visit"
WARM, COLD = "known users", "cold users"
MOST_RECENT = 50
HABITUAL = 0.1  # with this share of return visits, a list for the next visit may name visited venues


@dataclass(frozen=True)
class Question:
    query: Query
    wanted: frozenset[int]  # venue numbers


def ask(earlier: History, later: History, most: int) -> dict[tuple[str, str], list[Question]]:
    """At most `most` questions for each task and group of users. `later` numbers new users after the earlier.

    A cold user has no visit in the earlier history. Only a liked visit is a right answer.
    """
    visits = later.visits
    cold = ~np.isin(visits.user, earlier.visits.user)
    answers = np.flatnonzero((visits.user != NOBODY) & visits.liked)
    new = _is_new(earlier, later)
    revisits = bool(len(answers)) and (~new[answers]).mean() >= HABITUAL
    dated = answers[~np.isnan(visits.time[answers]) & (new[answers] | revisits)]
    fresh, questions = answers[new[answers]], {}
    for group, members in ((WARM, ~cold), (COLD, cold)):
        users = _sample(np.unique(visits.user[fresh[members[fresh]]]), most)
        questions[NEW_VENUES, group] = [_new_venues(earlier, later, user) for user in users]
    for group, members in ((WARM, ~cold), (COLD, cold)):
        rows = _sample(dated[members[dated]], most)
        questions[NEXT_VISIT, group] = [_next_visit(earlier, later, row, revisits) for row in rows]
    return {key: asked for key, asked in questions.items() if asked}


def _is_new(earlier: History, later: History) -> Mask:
    """Whether each later visit is its user's first to the venue."""
    both = earlier.visits + later.visits
    new = np.zeros(len(both), bool)
    new[np.unique(both.user.astype(int) * earlier.venue_count + both.venue, return_index=True)[1]] = True
    return new[len(earlier.visits) :]


def _known(earlier: History, user: int) -> Visits:
    return earlier.visits_of(user if user < len(earlier.user_ids) else None)


def _sample(rows: Numbers, most: int) -> list[int]:
    return sorted(np.random.default_rng(0).permutation(rows)[:most].tolist())


def _new_venues(earlier: History, later: History, user: int) -> Question:
    visits = later.visits_of(user)
    wanted = np.setdiff1d(visits.venue[visits.liked], _known(earlier, user).venue)
    return Question(Query(later.user_ids[user]), frozenset(wanted.tolist()))


def _next_visit(earlier: History, later: History, row: int, revisits: bool) -> Question:
    """Only a check-in tells the hour. Its question also has the place of the visit before, never its own."""
    user, time = int(later.visits.user[row]), later.visits.time[row]
    own = later.visits_of(user)
    before = own[own.time < time][-MOST_RECENT:]
    at, near = None, None
    if not np.isnan(later.visits.hour[row]):
        at, near = int(time), _last_place(earlier, _known(earlier, user)[-1:] + before)
    recent = tuple(
        Visit(earlier.venue_ids[venue], int(when), None if np.isnan(stars) else float(stars))
        for venue, when, stars in zip(before.venue, before.time, before.rating, strict=True)
    )
    query = Query(later.user_ids[user], at=at, near=near, recent=recent, revisits=revisits)
    return Question(query, frozenset([int(later.visits.venue[row])]))


def _last_place(history: History, visits: Visits) -> tuple[float, float] | None:
    if not len(visits):
        return None
    lat, lon = (history.venues[name][int(visits.venue[-1])] for name in ("lat", "lon"))
    return None if lat is None or lon is None else (lat, lon)
