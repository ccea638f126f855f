"""Amazon's reviews stand in for LABR's stars, and the Arabic restaurant reviews for its language."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.papers.setting import Split, amazon, error, imported, table
from recommender.papers.arabic_svd import GRIDS, adjusted, grid_search

# The paper's best RMSE of each kind: on stars, and on ratings adjusted by Arabic BERT-mini.
REPORTED = {
    "user-based": ("1.86", "1.88"),
    "item-based": ("1.15", "1.14"),
    "kNN": ("1.07", "0.62"),
    "SVD": ("1.01", "0.58"),
    "NMF": ("1.08", "0.66"),
}
OURS = ["Ours, stars", "Ours, its protocol", "Ours, fair"]


def tables(shared: Path) -> Iterator[str]:
    split = amazon(shared)
    rows = [[kind, *reported, *_errors(split, kind)] for kind, reported in REPORTED.items()]
    rows += [[name, "", "", *figures] for name, *figures in _baselines(split)]
    yield table("RMSE on Amazon", ["Model", "Paper, stars", "Paper, adjusted", *OURS], rows)

    file = shared / "data/arabic-restaurants/RES1.csv"
    split = Split.learnt(imported(file, "--map", "rating=polarity", "--scale=-1,1"))
    rows = [["SVD", *_errors(split, "SVD")], *_baselines(split)]
    yield table("RMSE on the Arabic reviews, with polarity as 1 or 5 stars", ["Model", *OURS], rows)
    positive = split.held.stars > 3
    accuracies = [
        ["default sentiment", np.mean((split.held.sentiments > 0) == positive)],
        ["always positive", positive.mean()],
    ]
    yield table("Sentiment of held-out Arabic reviews", ["Model", "Accuracy"], accuracies)


def _errors(split: Split, kind: str) -> list[float]:
    """Stars from stars; adjusted ratings from adjusted ratings; and stars from adjusted ratings."""
    plain, mixed = (
        grid_search(known, GRIDS[kind]).fit_predict(known, split.held)
        for known in (split.known, adjusted(split.known))
    )
    stars = split.held.stars
    return [error(plain, stars), error(mixed, adjusted(split.held).stars), error(mixed, stars)]


def _baselines(split: Split) -> list[list[object]]:
    mean, default = np.full(len(split.held), adjusted(split.known).mean), split.default_error()
    return [
        [
            "mean rating",
            split.mean_error(),
            error(mean, adjusted(split.held).stars),
            error(mean, split.held.stars),
        ],
        ["default (`stars`)", default, "", default],
    ]
