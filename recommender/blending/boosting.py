"""Learns the trees that correct the simple blend's shortlist."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from recommender.blending.blend import SHORTLIST, Blend, feature_names
from recommender.blending.examples import Example
from recommender.blending.forest import MOST_LEAVES, forest_arrays
from recommender.models.scorer import best
from recommender.saving import Arrays
from recommender.visits import Floats, Mask, Numbers
from venuedata.progress import tracked

FEWEST_EXAMPLES = 300
MOST_TREES = 300
PARAMETERS = {
    "num_leaves": MOST_LEAVES,
    "learning_rate": 0.07,
    "min_data_in_leaf": 50,
    "min_sum_hessian_in_leaf": 3,
    "lambda_l2": 20,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "metric": "none",
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbose": -1,
}
# What must never count against a venue (1), or for it (-1), whatever the visits suggest.
DIRECTIONS = {"opinion": 1, "behind": 1, "stars": 1, "sentiment": 1, "signals": 1, "from_here": -1}


@dataclass(frozen=True)
class Shortlists:
    """The shortlists that hold a wanted venue, end to end."""

    features: Floats  # rows by features
    simple: Floats
    wanted: Mask
    sizes: Numbers

    def chances(self, scores: Floats) -> Floats:
        starts = self.sizes.cumsum() - self.sizes
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), self.sizes))
        return odds / np.repeat(np.add.reduceat(odds, starts), self.sizes)

    def loss(self, scores: Floats) -> float:
        return float(-np.log(self.chances(scores)[self.wanted] + 1e-12).mean())


def shortlists(blend: Blend, examples: Sequence[Example]) -> Shortlists:
    size, used, sizes = SHORTLIST[blend.errand], 0, []
    features = np.empty((len(examples) * size, len(feature_names(blend.scorers))), np.float32)
    simple, wanted = np.empty(len(features)), np.empty(len(features), bool)
    for example in tracked(examples, f"Examples for the {blend.errand} blend", len(examples)):
        situation = example.situation()
        scores = blend.simple(situation)
        candidates = example.candidates(len(scores))
        venues = candidates[best(scores[candidates], size)]
        if (hits := (venues[:, None] == example.wanted).any(axis=1)).any():
            rows = slice(used, used := used + len(venues))
            features[rows], simple[rows], wanted[rows] = (
                blend.features(situation, venues).T,
                scores[venues],
                hits,
            )
            sizes.append(len(venues))
    return Shortlists(features[:used], simple[:used], wanted[:used], np.array(sizes, np.int64))


def learn_forest(blend: Blend, taught: Sequence[Example], checked: Sequence[Example]) -> Arrays:
    """No arrays where there is too little to learn from, or where trees do not help on `checked`."""
    if len(taught) < FEWEST_EXAMPLES:
        return {}
    lessons, checks = shortlists(blend, taught), shortlists(blend, checked)
    if len(lessons.sizes) < FEWEST_EXAMPLES or not len(checks.sizes):
        return {}
    names = feature_names(blend.scorers)
    booster = boost(lessons, checks, [DIRECTIONS.get(name, 0) for _, name in names])
    if booster.best_score["checks"]["loss"] >= checks.loss(checks.simple):
        return {}
    scorers = [scorer.name for scorer in blend.scorers]
    return forest_arrays(booster.dump_model(), [scorers.index(scorer) for scorer, _ in names])


def boost(lessons: Shortlists, checks: Shortlists, directions: list[int]) -> Any:
    """Minimises the cross-entropy of a softmax over each shortlist, starting from the simple blend."""
    import lightgbm

    hits = np.repeat(np.add.reduceat(lessons.wanted, lessons.sizes.cumsum() - lessons.sizes), lessons.sizes)

    def objective(scores: Floats, _: Any) -> tuple[Floats, Floats]:
        chances = lessons.chances(scores)
        return hits * chances - lessons.wanted, hits * chances * (1 - chances)

    data = lightgbm.Dataset(lessons.features, lessons.wanted, init_score=lessons.simple)
    return lightgbm.train(
        {
            **PARAMETERS,
            "objective": objective,
            "monotone_constraints": directions,
            "feature_pre_filter": False,
        },
        data,
        MOST_TREES,
        valid_sets=[data.create_valid(checks.features, checks.wanted, init_score=checks.simple)],
        valid_names=["checks"],
        feval=lambda scores, _: ("loss", checks.loss(scores), False),
        callbacks=[lightgbm.early_stopping(30, verbose=False)],
    )
