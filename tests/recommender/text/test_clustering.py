from collections import Counter
from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

from recommender.text import similarities
from recommender.text.clustering import NOISE, cluster
from recommender.text.similarities import TOLERANCE, TVERSKY_ALPHA, TVERSKY_BETA, neighbour_graph


def cosine(a, b):
    a, b = Counter(a.split()), Counter(b.split())
    return sum(a[w] * b[w] for w in a) / sqrt(sum(n * n for n in a.values()) * sum(n * n for n in b.values()))


def dice(a, b):
    a, b = set(a.split()), set(b.split())
    return 2 * len(a & b) / (len(a) + len(b))


def tversky(a, b):
    def index(x, y):
        return len(x & y) / (len(x & y) + TVERSKY_ALPHA * len(x - y) + TVERSKY_BETA * len(y - x))

    a, b = set(a.split()), set(b.split())
    return max(index(a, b), index(b, a))


def jaro_winkler(a, b):
    window, taken, ours = max(0, max(len(a), len(b)) // 2 - 1), set(), []
    for i, letter in enumerate(a):
        near = range(max(0, i - window), min(len(b), i + window + 1))
        if (j := next((j for j in near if j not in taken and b[j] == letter), None)) is not None:
            taken.add(j)
            ours.append(letter)
    if not ours:
        return 0
    swaps = sum(letter != b[j] for letter, j in zip(ours, sorted(taken), strict=True)) // 2
    jaro = (len(ours) / len(a) + len(ours) / len(b) + 1 - swaps / len(ours)) / 3
    prefix = max(size for size in range(min(4, len(a), len(b)) + 1) if a[:size] == b[:size])
    return jaro + 0.1 * prefix * (1 - jaro) if jaro > 0.7 else jaro


def damerau_levenshtein(a, b):
    """Lowrance and Wagner's recurrence."""
    edits = {(i, j): i + j for i in range(len(a) + 1) for j in range(len(b) + 1)}
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            ways = [edits[i - 1, j] + 1, edits[i, j - 1] + 1, edits[i - 1, j - 1] + (a[i - 1] != b[j - 1])]
            k, m = a.rfind(b[j - 1], 0, i - 1), b.rfind(a[i - 1], 0, j - 1)
            if min(k, m) >= 0:
                ways.append(edits[k, m] + (i - k - 2) + 1 + (j - m - 2))
            edits[i, j] = min(ways)
    return 1 - edits[len(a), len(b)] / max(len(a), len(b))


TEXTBOOK = {
    "cosine": cosine,
    "dice": dice,
    "tversky": tversky,
    "jaro-winkler": jaro_winkler,
    "damerau-levenshtein": damerau_levenshtein,
}
PHRASES = st.lists(
    st.lists(st.text("abc", min_size=1, max_size=3), min_size=1, max_size=3).map(" ".join),
    min_size=1,
    max_size=7,
)


def dense(phrases, similarity):
    return np.array([[1 - TEXTBOOK[similarity](a, b) for b in phrases] for a in phrases]).clip(0)


@pytest.fixture(autouse=True, scope="module")
def _small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(similarities, "BLOCK_CELLS", 14)
        yield


@pytest.mark.parametrize("similarity", TEXTBOOK)
@given(PHRASES, st.sampled_from([0, 0.07, 0.15, 0.25, 0.5, 0.9]))
def test_the_graph_holds_exactly_the_textbook_pairs(similarity, phrases, radius):
    graph, expected = neighbour_graph(phrases, similarity, radius).tocoo(), dense(phrases, similarity)
    assert set(zip(graph.row, graph.col, strict=True)) == set(
        map(tuple, np.argwhere(expected <= radius + TOLERANCE))
    )
    np.testing.assert_allclose(graph.data, expected[graph.row, graph.col], atol=1e-6)


@pytest.mark.parametrize(
    ("similarity", "eps"),
    [("cosine", 0.2), ("dice", 0.21), ("tversky", 0.1), ("jaro-winkler", 0.09), ("damerau-levenshtein", 0.3)],
)
def test_sparse_clustering_gives_the_dense_labels(similarity, eps):
    random = np.random.default_rng(0)
    words = ["fish", "taco", "wait", "long", "soup", "beer", "cold", "rice", "crab", "cake"]
    phrases = [" ".join(random.choice(words, random.integers(1, 4), replace=False)) for _ in range(60)]
    weights = random.integers(1, 3, len(phrases))
    expected = DBSCAN(eps=eps + TOLERANCE, min_samples=4, metric="precomputed").fit_predict(
        dense(phrases, similarity), sample_weight=weights
    )
    assert expected.min() == NOISE < expected.max() - 2
    assert cluster(phrases, similarity, weights, least=4, eps=eps).labels.tolist() == expected.tolist()


def test_the_radius_widens_to_join_variants_and_narrows_to_stop_chains():
    variants = cluster(["fish taco", "baja fish taco", "clam chowder"], "cosine", np.array([9, 1, 5]))
    assert (variants.labels.tolist(), variants.heads.tolist()) == ([0, 0, 1], [0, 2])
    chain = cluster(["fish", "fish taco", "taco", "taco salad", "salad"], "cosine", np.array([9, 3, 8, 3, 7]))
    assert chain.eps < variants.eps
    assert len(set(chain.labels)) == 5


@pytest.mark.parametrize("similarity", TEXTBOOK)
def test_too_few_phrases_make_no_cluster(similarity):
    assert cluster([], similarity).labels.tolist() == []
    assert cluster(["soup"], similarity).labels.tolist() == [NOISE]
