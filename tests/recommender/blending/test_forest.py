import lightgbm
import numpy as np
import pytest

from recommender.blending.boosting import Shortlists, boost
from recommender.blending.forest import MOST_LEAVES, Forest, forest_arrays


@pytest.mark.parametrize("leaves", [2, 7, MOST_LEAVES])
def test_the_arrays_predict_as_lightgbm_does_and_credit_the_features_that_matter(leaves):
    random = np.random.default_rng(leaves)
    features = random.normal(size=(2000, 4)).astype(np.float32)
    features[:, 1], features[:, 3] = features[:, 1].round(), 0
    target = np.sin(3 * features[:, 0]) + features[:, 1] * features[:, 2]
    settings = {"num_leaves": leaves, "verbose": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(features, target), 30)
    forest = Forest(forest_arrays(booster.dump_model(), [0, 1, 1, 2]))
    on_thresholds = random.choice(forest.arrays["thresholds"], (500, 4))
    asked = np.vstack([features, on_thresholds, np.nextafter(on_thresholds, np.float32(9))])
    asked[np.abs(asked) < 1e-30] = 0  # as LightGBM reads them
    reached = forest.leaves(asked.T)
    assert np.ptp(forest.predict(reached) - booster.predict(asked, num_threads=1)) < 1e-5
    credit = forest.credit(reached)
    np.testing.assert_allclose(credit.sum(axis=1), forest.predict(reached), atol=1e-5)
    assert credit[:, 0].any() and not credit[:, 2].any()


def test_trees_learn_what_the_simple_blend_misses():
    def shortlists(seed):
        features = np.random.default_rng(seed).normal(size=(500, 10, 3)).astype(np.float32)
        wanted = np.arange(10) == np.abs(features[..., 0]).argmin(axis=1)[:, None]
        return Shortlists(features.reshape(-1, 3), np.zeros(5000), wanted.ravel(), np.full(500, 10))

    unseen = shortlists(2)
    corrections = boost(shortlists(0), shortlists(1), [0, 0, 0]).predict(unseen.features)
    assert unseen.loss(corrections) < unseen.loss(unseen.simple) / 2
