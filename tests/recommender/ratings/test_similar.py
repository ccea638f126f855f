import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial import distance

from recommender.ratings import similar
from recommender.ratings.neighbours import by_users, by_venues


def in_common(a, b):
    return a[a * b != 0], b[a * b != 0]


def pearson(a, b):
    a, b = in_common(a, b)
    return (1 - distance.cosine(a, b)) * (len(a) - 1) / (len(a) + 99)


TEXTBOOK = {
    similar.cosine: lambda a, b: 1 - distance.cosine(a, b),
    similar.euclidean: lambda a, b: 1 / (1 + distance.euclidean(a, b)),
    similar.manhattan: lambda a, b: 1 / (1 + distance.cityblock(a, b)),
    similar.mean_squared_difference: lambda a, b: 1 / (1 + np.mean(np.subtract(*in_common(a, b)) ** 2)),
    similar.pearson: pearson,
}


@pytest.mark.parametrize("measure", TEXTBOOK)
@given(rows=arrays(np.float32, (4, 6), elements=st.sampled_from([0, 0, 1, 2.5, 3.125, 5])))
def test_each_measure_agrees_with_its_definition(measure, rows):
    expected = [[TEXTBOOK[measure](a, b) if (a * b).any() else 0 for b in rows] for a in rows]
    assert measure(sparse.csr_array(rows), sparse.csr_array(rows.T)) == pytest.approx(
        np.array(expected), abs=1e-4
    )


def test_the_nearest_are_kept_and_a_venue_is_not_its_own(monkeypatch):
    matrix = sparse.random_array((40, 12), density=0.5, rng=0, format="csr", dtype=np.float32)
    alike = similar.cosine(matrix.T.tocsr(), matrix)
    expected = np.where(alike >= np.sort(alike)[:, [-4]], alike, 0)
    monkeypatch.setattr(similar, "CELLS_AT_ONCE", 60)
    assert similar.nearest(matrix.T.tocsr(), matrix, similar.cosine, 4).toarray() == pytest.approx(expected)
    linked = similar.linked_venues(similar.link_venues(matrix, similar.cosine, 3))
    assert linked.toarray() == pytest.approx(expected * (1 - np.eye(12)))


def test_neighbours_give_the_weighted_mean_of_those_with_a_rating():
    values = sparse.csr_array([[5.0, 2, 0], [1, 0, 0], [0, 0, 0]])
    alike = sparse.csr_array([[0, 1.0, 1], [1, 0, 1], [3, 1, 0]])
    np.testing.assert_allclose(by_venues(values, alike, np.arange(3), np.full(3, 2)), [4.25, 1, np.nan])
    np.testing.assert_allclose(by_users(values.T.tocsr(), alike, np.full(3, 2), np.arange(3)), [4, 2, np.nan])
