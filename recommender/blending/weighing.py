"""Learns the simple blend: one weight for each scorer and each leaning, by softmax regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.blending.blend import Errand, leanings, opinions
from recommender.blending.examples import Example
from recommender.models.scorer import Scorer, best
from recommender.visits import Floats

MOST_EXAMPLES = 1500
TOP, SAMPLED = 100, 100
# The weights that hold until there is evidence against them, and how many examples' worth they count for.
USUAL = {
    "popularity": 0.5,
    "habits": 0.6,
    "place": 0.5,
    "nearness": 1.5,
    "timing": 0.8,
    "lstm": 0.3,
    "content": 0.4,
}
USUAL_OTHERWISE = 0.2
USUAL_STRENGTH = 20
# Visits alone may not show it, but a user wants good venues, and near ones when they say where they are.
LEAST = {"popularity": 0.2, "nearness": 0.2}
MOST, MOST_LEANING = 3, 1


@dataclass(frozen=True)
class Contests:
    """For each example, its strongest candidates and a sample of the rest."""

    rivals: Floats  # examples by scorers and then leanings by venues
    counts: Floats  # how many candidates each of those venues stands for
    wanted: Floats  # the same of the wanted venues, summed over the examples

    @classmethod
    def of(cls, scorers: Sequence[Scorer], examples: Sequence[Example]) -> Self:
        examples, random = examples[:MOST_EXAMPLES], np.random.default_rng(0)
        usual = _usual([scorer.name for scorer in scorers]).astype(np.float32)
        traits = leanings(scorers)[1]
        wanted, counts = np.zeros(len(scorers) + len(traits)), np.zeros((len(examples), TOP + SAMPLED))
        rivals = np.zeros((len(examples), len(wanted), TOP + SAMPLED))
        for row, example in enumerate(examples):
            table = opinions(scorers, example.situation())
            others = np.setdiff1d(example.candidates(table.shape[1]), example.wanted, assume_unique=True)
            chosen = example.wanted[:TOP]
            top = best((usual @ table)[others], TOP - len(chosen))
            rest = np.delete(others, top)
            sample = random.choice(rest, min(SAMPLED, len(rest)), replace=False)
            venues = np.concatenate([chosen, others[top], sample])
            rivals[row, :, : len(venues)] = np.vstack([table[:, venues], traits[:, venues]])
            counts[row, : len(venues)] = 1
            counts[row, len(venues) - len(sample) : len(venues)] = len(rest) / max(len(sample), 1)
            wanted += rivals[row, :, : len(chosen)].mean(axis=1)
        return cls(rivals, counts, wanted)


def learn_weights(errand: Errand, names: Sequence[str], contests: Contests) -> Floats:
    from scipy.optimize import minimize

    # With nothing else to go on, a stranger's list is popularity's own.
    fixed = {"popularity": (1, 1)} if errand is Errand.STRANGER else {}
    bounds = [fixed.get(name, (LEAST.get(name, 0), MOST)) for name in names]
    leaning_count, reach = len(contests.wanted) - len(names), 0 if errand is Errand.STRANGER else MOST_LEANING
    bounds += [(-reach, reach)] * leaning_count
    usual = np.append(_usual(names), np.zeros(leaning_count))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = weights @ contests.rivals
        highest = logits.max(axis=1, keepdims=True)
        chances = np.exp(logits - highest) * contests.counts
        totals = chances.sum(axis=1, keepdims=True)
        pull = USUAL_STRENGTH * (weights - usual)
        value = (np.log(totals) + highest).sum() - contests.wanted @ weights + pull @ (weights - usual) / 2
        return value, np.einsum("esv,ev->s", contests.rivals, chances / totals) - contests.wanted + pull

    return minimize(loss, usual, jac=True, bounds=bounds, method="L-BFGS-B").x.astype(np.float32)


def _usual(names: Sequence[str]) -> Floats:
    return np.array([USUAL.get(name, USUAL_OTHERWISE) for name in names])
