"""Measures a model beside popularity on held-out visits, and looks for broken arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from recommender.blending.examples import Example
from recommender.evaluation.intervals import paired_interval
from recommender.evaluation.metrics import K, ranking_metrics
from recommender.model import Model
from recommender.models.popularity import Popularity
from recommender.models.registry import BLEND, STANDARD
from recommender.models.scorer import best
from recommender.visits import Floats, Numbers
from venuedata.progress import tracked

MOST_QUERIES = 3000
FEWEST_QUERIES, FEWEST_USERS = 20, 5


def validate(model: Model, examples: Sequence[Example]) -> dict[str, Any] | None:
    """NDCG@10 of both, and the paired 95% interval of the difference. None with too little to measure."""
    examples = examples[:MOST_QUERIES]
    users = np.array([example.user for example in examples])
    if len(examples) < FEWEST_QUERIES or len(set(users)) < FEWEST_USERS:
        return None
    own, baseline = (measure(model, examples, name)["ndcg"] for name in (model.name, Popularity.name))
    gain = paired_interval(own, baseline, users)
    figures = {"ndcg": own.mean(), "popularity_ndcg": baseline.mean(), "low": gain.low, "high": gain.high}
    return {
        "queries": len(examples),
        "users": len(set(users)),
        **{name: round(float(value), 5) for name, value in figures.items()},
    }


def measure(model: Model, examples: Sequence[Example], name: str) -> dict[str, Floats]:
    """Each metric for each example, from a ranking of all its candidates."""
    ranked = (
        _top(model, example, name) for example in tracked(examples, f"Validating {name}", len(examples))
    )
    return ranking_metrics(ranked, [set(example.wanted) for example in examples])


def faulty_parts(model: Model) -> list[str]:
    """The blend and those of its scorers that hold a value that is not a finite number."""
    parts = [(name, model.scorers[name].arrays) for name in STANDARD]
    parts += [(BLEND, blend.arrays) for blend in model.blends.values()]
    broken = (
        name for name, arrays in parts if not all(np.isfinite(array).all() for array in arrays.values())
    )
    return list(dict.fromkeys(broken))


def _top(model: Model, example: Example, name: str) -> Numbers:
    candidates = example.candidates(model.history.venue_count)
    scores = model.score(example.situation(), candidates, name)
    top = best(scores, K)
    return candidates[top[np.argsort(-scores[top], kind="stable")]]
