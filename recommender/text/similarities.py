"""The five similarities, as sparse graphs of the pairs of phrases that lie within a radius.

A distance is 1 less the similarity. Cosine, Dice and Tversky compare words; the other two compare letters.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import distance, process
from scipy import sparse

from recommender.text.options import Similarity

TVERSKY_ALPHA, TVERSKY_BETA = 0.8, 0.2
BLOCK_CELLS = 2_000_000  # pairs held at once
TOLERANCE = 1e-6  # a pair exactly at the radius is inside it, whatever the rounding

# A quick lower bound, and the distance itself. Every edit, a swap included, shortens the longest common
# subsequence by at most one letter.
_LETTER_DISTANCES: dict[str, tuple[Any, Any]] = {
    "jaro-winkler": (distance.JaroWinkler.normalized_distance, distance.JaroWinkler.normalized_distance),
    "damerau-levenshtein": (
        distance.LCSseq.normalized_distance,
        distance.DamerauLevenshtein.normalized_distance,
    ),
}

Pairs = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]


def neighbour_graph(phrases: Sequence[str], similarity: Similarity, radius: float) -> sparse.csr_array:
    """The distances of at most `radius`, which is below 1. Stored zeros are pairs too, as on the diagonal."""
    blocks = (_letter_pairs if similarity in _LETTER_DISTANCES else _word_pairs)(
        phrases, similarity, radius + TOLERANCE
    )
    own = np.arange(len(phrases))
    rows, columns, distances = [own], [own], [np.zeros(len(phrases))]
    for first, second, apart in blocks:
        near = (apart <= radius + TOLERANCE) & (first < second)
        rows += [first[near], second[near]]
        columns += [second[near], first[near]]
        distances += [apart[near].clip(0)] * 2
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.concatenate(distances), places), shape=(len(phrases), len(phrases)))


def _word_pairs(phrases: Sequence[str], similarity: Similarity, _radius: float) -> Iterator[Pairs]:
    """Only phrases that share a word are compared."""
    words = _word_counts(phrases)
    if similarity != "cosine":
        words.data[:] = 1
    size = (words * words).sum(axis=1)
    transposed = words.T.tocsr()
    step = max(1, BLOCK_CELLS // max(1, len(phrases)))
    for start in range(0, len(phrases), step):
        shared = (words[start : start + step] @ transposed).tocoo()
        first, second, both = shared.row + start, shared.col, shared.data
        if similarity == "cosine":
            yield first, second, 1 - both / np.sqrt(size[first] * size[second])
        elif similarity == "dice":
            yield first, second, 1 - 2 * both / (size[first] + size[second])
        else:
            # Tversky's index depends on which phrase comes first, and DBSCAN needs one distance for a pair.
            # The shorter phrase comes first, which gives the larger of the two values.
            less, more = np.minimum(size[first], size[second]), np.maximum(size[first], size[second])
            yield (
                first,
                second,
                1 - both / (both + TVERSKY_ALPHA * (less - both) + TVERSKY_BETA * (more - both)),
            )


def _word_counts(phrases: Sequence[str]) -> sparse.csr_array:
    numbers: dict[str, int] = {}
    counted = [Counter(numbers.setdefault(word, len(numbers)) for word in each.split()) for each in phrases]
    counts = np.array([count for words in counted for count in words.values()], np.float64)
    columns = np.array([number for words in counted for number in words], np.intp)
    starts = np.cumsum([0, *map(len, counted)])
    return sparse.csr_array((counts, columns, starts), shape=(len(phrases), len(numbers)))


def _letter_pairs(phrases: Sequence[str], similarity: Similarity, radius: float) -> Iterator[Pairs]:
    """In order of length, each phrase is compared only with those short enough to be within the radius."""
    order = np.argsort([len(phrase) for phrase in phrases], kind="stable")
    ordered = np.array(phrases, object)[order]
    lengths = np.array([len(phrase) for phrase in ordered])
    # Jaro is at most (2 + shorter / longer) / 3, and Winkler's bonus closes at most 0.4 of the gap to 1.
    least_ratio = 1 - 5 * radius if similarity == "jaro-winkler" else 1 - radius
    bound, exact = _LETTER_DISTANCES[similarity]
    step = max(1, BLOCK_CELLS // max(1, len(phrases)))
    for start in range(0, len(phrases), step):
        block = slice(start, start + step)
        others = slice(
            start, np.searchsorted(lengths * max(least_ratio, 0), lengths[block][-1], side="right")
        )
        rough = process.cdist(ordered[block], ordered[others], scorer=bound, score_cutoff=min(radius, 1))
        first, second = np.nonzero(rough <= radius)
        first, second = first + start, second + start
        apart = process.cpdist(ordered[first], ordered[second], scorer=exact, dtype=np.float64)
        yield order[first], order[second], np.where(first < second, apart, 1)
        yield order[second], order[first], np.where(first < second, apart, 1)
