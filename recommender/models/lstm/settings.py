"""The LSTM's hyperparameters, and the box in which Bald Eagle Search looks for them."""

from collections.abc import Mapping

from recommender.tuning.space import Dimension, Values

SPACE = (
    Dimension("units", 32, 96, 64, integer=True),
    Dimension("learning_rate", 0.002, 0.02, 0.006, log=True),
    Dimension("dropout", 0.0, 0.6, 0.3),
    Dimension("weight_decay", 0.02, 5.0, 0.5, log=True),
)


def hyperparameters(tuned: Mapping[str, float]) -> Values:
    return {axis.name: tuned.get(axis.name, axis.default) for axis in SPACE}
