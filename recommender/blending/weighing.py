"""Learns the simple blend: one weight for each scorer, by softmax regression."""

from collections.abc import Sequence

import numpy as np

from recommender.blending.blend import Errand, best, opinions
from recommender.blending.examples import Example
from recommender.models.scorer import Scorer
from recommender.visits import Floats

MOST_EXAMPLES = 1500
TOP, SAMPLED = 100, 100
# The weights that hold until there is evidence against them, and how many examples' worth they count for.
USUAL = {
    "popularity": 0.5,
    "habits": 0.6,
    "place": 0.5,
    "nearness": 1.0,
    "timing": 0.8,
    "lstm": 0.3,
    "content": 0.4,
}
USUAL_OTHERWISE = 0.2
USUAL_STRENGTH = 20
# Visits alone may not show it, but a user wants good venues, and near ones when they say where they are.
LEAST = {"popularity": 0.2, "nearness": 0.2}


def learn_weights(errand: Errand, scorers: Sequence[Scorer], examples: Sequence[Example]) -> Floats:
    from scipy.optimize import minimize

    usual = np.array([USUAL.get(scorer.name, USUAL_OTHERWISE) for scorer in scorers])
    bounds: list[tuple[float, float]] = [(LEAST.get(scorer.name, 0), 3) for scorer in scorers]
    if errand is Errand.STRANGER:  # with nothing else to go on, the list is popularity's own
        bounds = [
            (1, 1) if scorer.name == "popularity" else bound
            for scorer, bound in zip(scorers, bounds, strict=True)
        ]
    rivals, counts, wanted = _contests(scorers, examples[:MOST_EXAMPLES], usual)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = np.einsum("esv,s->ev", rivals, weights)
        highest = logits.max(axis=1, keepdims=True)
        chances = np.exp(logits - highest) * counts
        totals = chances.sum(axis=1, keepdims=True)
        drift = weights - usual
        value = (np.log(totals) + highest).sum() - wanted @ weights + USUAL_STRENGTH * drift @ drift / 2
        return value, np.einsum("esv,ev->s", rivals, chances / totals) - wanted + USUAL_STRENGTH * drift

    return minimize(loss, usual, jac=True, bounds=bounds, method="L-BFGS-B").x.astype(np.float32)


def _contests(
    scorers: Sequence[Scorer], examples: Sequence[Example], usual: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each example's strongest rivals and a sample of the rest, how many venues each stands for, and the sum
    of the opinions of what was wanted."""
    random = np.random.default_rng(0)
    rivals = np.zeros((len(examples), len(scorers), TOP + SAMPLED))
    counts, wanted = np.zeros((len(examples), TOP + SAMPLED)), np.zeros(len(scorers))
    for row, example in enumerate(examples):
        table = opinions(scorers, example.situation())
        candidates = example.candidates(table.shape[1])
        others = candidates[~np.isin(candidates, example.wanted)]
        top = best(usual @ table[:, others], TOP)
        rest = np.delete(others, top)
        sample = random.choice(rest, min(SAMPLED, len(rest)), replace=False)
        listed = np.concatenate([example.wanted[:TOP], others[top]])[:TOP]
        rivals[row, :, : len(listed) + len(sample)] = table[:, np.concatenate([listed, sample])]
        counts[row, : len(listed)] = 1
        counts[row, len(listed) : len(listed) + len(sample)] = len(rest) / max(len(sample), 1)
        wanted += table[:, example.wanted[:TOP]].mean(axis=1)
    return rivals, counts, wanted
