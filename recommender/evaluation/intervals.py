"""95% confidence intervals for a mean, and for the difference of two models on the same queries."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Interval:
    """With fewer than two independent values nothing can be judged, and the ends are infinite."""

    mean: float
    low: float
    high: float
    count: int


def mean_interval(values: np.ndarray, users: np.ndarray | None = None) -> Interval:
    """Student's interval. One user's values move together, so given each value's user it is widened to suit.

    The standard error is the cluster-robust one of Liang and Zeger (1986).
    """
    values = np.asarray(values, float)
    mean = float(values.mean()) if len(values) else math.nan
    totals = values - mean
    if users is not None:
        totals = np.bincount(np.unique(users, return_inverse=True)[1], totals)
    groups = len(totals)
    if groups < 2:
        return Interval(mean, -math.inf, math.inf, len(values))
    error = math.sqrt(totals @ totals * groups / (groups - 1)) / len(values)
    margin = float(stdtrit(groups - 1, 0.975)) * error
    return Interval(mean, mean - margin, mean + margin, len(values))


def paired_interval(values: np.ndarray, baseline: np.ndarray, users: np.ndarray | None = None) -> Interval:
    """The gain over a baseline, query by query. The model is surely worse when `high` is below zero."""
    return mean_interval(np.asarray(values, float) - baseline, users)
