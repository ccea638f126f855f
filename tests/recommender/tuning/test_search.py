import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.tuning.eagles import bald_eagle_search
from recommender.tuning.search import random_search
from recommender.tuning.space import Dimension

BOX = [Dimension(name, -5, 5, 0) for name in "abcd"]
OPTIMUM = np.array([3.1, -2.4, 1.7, -3.6])
SEARCHES = pytest.mark.parametrize("search", [bald_eagle_search, random_search])


def offsets(values):
    return np.array(list(values.values())) - OPTIMUM


def sphere(values):
    return (offsets(values) ** 2).sum()


def rosenbrock(values):
    x = offsets(values) + 1
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def ackley(values):
    x = offsets(values)
    return 20 + math.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - np.exp(np.cos(2 * np.pi * x).mean())


@pytest.mark.parametrize("function", [sphere, rosenbrock, ackley])
def test_eagles_end_far_below_random_search_when_the_optimum_is_off_centre(function):
    eagles, chance = (
        np.median([search(function, BOX, 1000, seed).best.loss for seed in range(5)])
        for search in (bald_eagle_search, random_search)
    )
    assert eagles < chance / 2


def test_eagles_find_an_off_centre_optimum():
    assert np.abs(offsets(bald_eagle_search(sphere, BOX, 2000).best.values)).max() < 0.05


@SEARCHES
@given(budget=st.integers(1, 40), seed=st.integers(0, 99))
def test_a_search_starts_at_the_defaults_and_keeps_to_its_budget_and_box(search, budget, seed):
    calls = []
    result = search(lambda values: calls.append(values) or sphere(values), BOX, budget, seed)
    assert len(calls) == budget
    assert calls[0] == dict.fromkeys("abcd", 0)
    assert all(-5 <= value <= 5 for values in calls for value in values.values())
    assert result.best.loss == min(map(sphere, calls))
    assert result == search(sphere, BOX, budget, seed)


@SEARCHES
def test_a_small_space_of_integers_ends_the_search_without_repeats(search):
    result = search(
        lambda values: abs(values["layers"] - 3), [Dimension("layers", 1, 3, 2, integer=True)], 50
    )
    assert sorted(trial.values["layers"] for trial in result.trials) == [1, 2, 3]


@SEARCHES
def test_a_diverged_trial_never_wins(search):
    assert search(lambda values: values["a"] if values["a"] > 0 else math.nan, BOX, 30).best.loss < 5.1


def test_a_log_dimension_is_centred_on_its_default():
    rate = Dimension("rate", 1e-4, 1e-1, 1e-2, log=True)
    assert [rate.value_at(position) for position in (-1, -0.5, 0, 1)] == pytest.approx(
        [1e-4, 1e-3, 1e-2, 0.1]
    )


def test_a_default_outside_the_bounds_is_refused():
    with pytest.raises(ValueError, match="units"):
        Dimension("units", 8, 64, 128)
