"""Weighs distance and wording against a model's scores. All are in units of log odds."""

import numpy as np

from recommender.visits import Floats, Numbers

# The odds of a trip fall as (1 + km / STROLL_KM) to this power: 1 km away is a ninth as likely as next door.
STROLL_KM = 0.5
DISTANCE_POWER = 2.0
# Wording comes before standing: half the relevance costs as much as having a sixteenth of the visitors.
RELEVANCE_POWER = 4.0
FAINTEST_RELEVANCE = 0.02


def nearness(km: Floats) -> Floats:
    """A venue with no coordinates counts as being as far as the farthest."""
    return -DISTANCE_POWER * np.log1p(np.nan_to_num(km, nan=np.fmax.reduce(km, initial=0)) / STROLL_KM)


def fit(relevance: Floats, scores: Floats) -> Floats:
    """What the wording adds to each score. No venue that lacks it comes before one that has it."""
    matched = relevance > 0
    if not matched.any():
        return np.zeros(len(scores))
    worth = RELEVANCE_POWER * np.log(np.maximum(relevance, FAINTEST_RELEVANCE))
    total = scores + worth
    lead = total[~matched].max(initial=-np.inf) - total[matched].min()
    return np.where(matched, worth, worth - max(lead + 1, 0))


def best_first(scores: Floats, k: int) -> Numbers:
    """The places of the k best. Ties go to the earlier place, so a shorter list is the start of a longer."""
    places = np.arange(len(scores))
    if k < len(scores):
        places = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
    return places[np.argsort(-scores[places], kind="stable")[:k]]
