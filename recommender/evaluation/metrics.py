"""How good a ranking or a predicted rating is."""

from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np

K = 10
RANKING_METRICS = ("ndcg", "recall", "precision", "hit@1", "mrr")


def ranking_metrics(
    ranked: Iterable[Iterable[Hashable]], wanted: Sequence[Collection[Hashable]], k: int = K
) -> dict[str, np.ndarray]:
    """One figure a query for each metric, from its venues, best first, and the venues it really chose."""
    hits = np.zeros((len(wanted), k), bool)
    for row, (listed, chosen) in enumerate(zip(ranked, wanted, strict=True)):
        top = list(dict.fromkeys(listed))[:k]
        hits[row, : len(top)] = [venue in chosen for venue in top]
    counts = np.array([max(len(chosen), 1) for chosen in wanted], int)
    ranks = np.arange(1, k + 1)
    gains = 1 / np.log2(ranks + 1)
    return {
        "ndcg": hits @ gains / gains.cumsum()[np.minimum(counts, k) - 1],
        "recall": hits.sum(axis=1) / counts,
        "precision": hits.mean(axis=1),
        "hit@1": hits[:, 0].astype(float),
        "mrr": (hits / ranks).max(axis=1),
    }


def coverage(ranked: Iterable[Iterable[Hashable]], venues: int) -> float:
    """The share of all venues that appear in some list."""
    return len({venue for listed in ranked for venue in listed}) / max(venues, 1)


def rmse(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(predicted - actual))))


def mae(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.mean(np.abs(predicted - actual)))
