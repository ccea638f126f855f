import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import ndcg_score

from recommender.evaluation.intervals import mean_interval, paired_interval
from recommender.evaluation.metrics import coverage, mae, ranking_metrics, rmse


@given(st.permutations(range(15)), st.sets(st.integers(0, 14), min_size=1))
def test_ndcg_agrees_with_scikit_learn(ranked, wanted):
    expected = ndcg_score([[venue in wanted for venue in ranked]], [range(15, 0, -1)], k=10)
    assert ranking_metrics([ranked], [wanted])["ndcg"][0] == pytest.approx(expected)


def test_a_repeated_venue_counts_once_and_an_empty_list_is_a_miss():
    figures = ranking_metrics([["a", "b", "b", "c"], []], [{"b", "z"}, {"a"}], k=4)
    assert {name: list(values) for name, values in figures.items() if name != "ndcg"} == {
        "recall": [0.5, 0],
        "precision": [0.25, 0],
        "hit@1": [0, 0],
        "mrr": [0.5, 0],
    }


def test_coverage_and_rating_errors():
    assert coverage([["a", "b"], ["b", "c"]], 6) == 0.5
    assert rmse(np.array([1, 5]), np.array([4, 1])) == pytest.approx(math.sqrt(12.5))
    assert mae(np.array([1, 5]), np.array([4, 1])) == 3.5


def test_the_paired_interval_is_that_of_the_paired_t_test():
    model, baseline = np.random.default_rng(0).random((2, 30))
    interval = paired_interval(model, baseline)
    assert (interval.low, interval.high) == pytest.approx(
        stats.ttest_rel(model, baseline).confidence_interval()
    )


def test_repeating_each_users_queries_does_not_narrow_the_interval():
    values = np.random.default_rng(0).random(20)
    repeated = mean_interval(values.repeat(5), users=np.arange(20).repeat(5))
    assert repeated.low == pytest.approx(mean_interval(values).low)


@pytest.mark.parametrize("values", [[], [-1.0]])
def test_too_few_values_judge_nothing(values):
    assert mean_interval(np.array(values)).high == math.inf
