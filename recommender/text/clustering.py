"""DBSCAN over a sparse neighbour graph, with its radius chosen from the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.text.options import Similarity
from recommender.text.similarities import TOLERANCE, neighbour_graph

# Beyond these, phrases are alike by accident: "beef" and "beer", "fish soup" and "fish tacos".
WIDEST: dict[str, float] = {
    "cosine": 0.35,
    "dice": 0.35,
    "tversky": 0.3,
    "jaro-winkler": 0.07,
    "damerau-levenshtein": 0.2,
}
RADII_TRIED = 7
COHESION = 0.97  # least share of the clustered weight that must lie within the radius of its cluster's head
NOISE = -1


@dataclass(frozen=True)
class Clusters:
    labels: NDArray[np.intp]  # of each phrase; `NOISE` outside every cluster
    heads: NDArray[np.intp]  # each cluster's heaviest phrase
    eps: float


def cluster(
    phrases: Sequence[str],
    similarity: Similarity,
    weights: NDArray[np.intp] | None = None,
    *,
    least: int = 3,
    eps: float | None = None,
) -> Clusters:
    """`weights` say how often each phrase occurs, and `least` is DBSCAN's minimum weight of a core.

    Without `eps`, the radius is the widest at which clusters have not begun to chain unlike phrases.
    """
    if not len(phrases):
        return Clusters(np.zeros(0, np.intp), np.zeros(0, np.intp), eps or 0.0)
    weights = np.ones(len(phrases), np.intp) if weights is None else weights
    radii = np.linspace(WIDEST[similarity], 0, RADII_TRIED + 1).tolist() if eps is None else [eps]
    graph = neighbour_graph(phrases, similarity, radii[0])
    for radius in radii:
        clusters = _dbscan(graph, weights, least, radius)
        if _cohesion(graph, weights, clusters) >= COHESION:
            break
    return clusters


def _dbscan(graph: sparse.csr_array, weights: NDArray[np.intp], least: int, radius: float) -> Clusters:
    from sklearn.cluster import DBSCAN
    from sklearn.neighbors import sort_graph_by_row_values

    ordered = sort_graph_by_row_values(sparse.csr_matrix(graph), copy=True, warn_when_not_sorted=False)
    dbscan = DBSCAN(eps=radius + TOLERANCE, min_samples=least, metric="precomputed")
    labels = dbscan.fit_predict(ordered, sample_weight=weights)
    heaviest_first = np.argsort(-weights, kind="stable")
    numbers, first = np.unique(labels[heaviest_first], return_index=True)
    return Clusters(labels, heaviest_first[first[numbers != NOISE]], radius)


def _cohesion(graph: sparse.csr_array, weights: NDArray[np.intp], clusters: Clusters) -> float:
    pairs = graph[clusters.heads].tocoo()
    near = (pairs.data <= clusters.eps + TOLERANCE) & (clusters.labels[pairs.col] == pairs.row)
    clustered = weights[clusters.labels != NOISE].sum()
    return weights[pairs.col[near]].sum() / clustered if clustered else 1.0
