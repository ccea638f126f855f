"""The main paper's classifiers of tips. It names its baselines without describing them."""

import warnings
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor

from recommender.networks import keras
from recommender.tuning.space import Dimension, Values
from recommender.visits import Floats, Numbers

CLASSES, UNITS, CODE = 3, 32, 96
EPOCHS, BATCH = 4, 128
NOISE = 0.2  # the share of inputs that the autoencoder loses
SPACE = (Dimension("learning_rate", 0.001, 0.04, 0.002, log=True), Dimension("dropout", 0, 0.3, 0.1))
DEFAULTS = {axis.name: axis.default for axis in SPACE}  # the learning rate is the paper's

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # the epochs are few on purpose


@dataclass(frozen=True, eq=False)
class Tips:
    """Every tip's features, and the rows of the 70:20:10 split."""

    bags: Floats  # TF-IDF, then the mean word vector
    words: Numbers  # rows of `embedding`, padded by 0
    embedding: Floats
    contexts: Floats
    train: Numbers
    validation: Numbers
    test: Numbers
    seed: int = 0

    def without_contexts(self) -> Self:
        return replace(self, contexts=0 * self.contexts)

    @property
    def features(self) -> Floats:
        return np.hstack([self.bags, self.contexts], dtype=np.float32)


def knn(tips: Tips, labels: Numbers) -> Numbers:
    return _guess(KNeighborsClassifier(15, metric="cosine"), tips.features, tips, labels)


def ann(tips: Tips, labels: Numbers) -> Numbers:
    return _guess(_perceptron((32,), tips.seed), sparse.csr_array(tips.features), tips, labels)


def dnn(tips: Tips, labels: Numbers) -> Numbers:
    return _guess(_perceptron((64, 32, 16), tips.seed), sparse.csr_array(tips.features), tips, labels)


def dae(tips: Tips, labels: Numbers) -> Numbers:
    """A denoising autoencoder's codes, read by one hidden layer."""
    return _guess(_perceptron((32,), tips.seed), _codes(tips), tips, labels)


def dae_sr(tips: Tips, labels: Numbers) -> Numbers:
    """The same codes, read by softmax regression."""
    return _guess(LogisticRegression(C=10), _codes(tips), tips, labels)


def lstm(tips: Tips, labels: Numbers, values: Values = DEFAULTS) -> tuple[Numbers, float]:
    """The test tips' classes after the epoch with the least validation loss, and that loss."""
    network, random = (
        _network(*tips.embedding.shape, tips.contexts.shape[1]),
        np.random.default_rng(tips.seed),
    )
    for variable in network.optimizer.variables:
        variable.assign(0 * variable)
    network.optimizer.learning_rate = values["learning_rate"]
    fresh = [
        random.normal(0, len(each) ** -0.5, each.shape) * (each.ndim > 1) for each in network.get_weights()
    ]
    network.set_weights([tips.embedding, *fresh[1:]])
    outcomes = []
    for _ in range(EPOCHS):
        for rows in np.array_split(random.permutation(tips.train), len(tips.train) // BATCH + 1):
            kept = random.random(tips.words[rows].shape) >= values["dropout"]
            network.train_on_batch([tips.words[rows] * kept, tips.contexts[rows]], labels[rows])
        checked, tested = (
            network.predict_on_batch([tips.words[rows], tips.contexts[rows]])
            for rows in (tips.validation, tips.test)
        )
        loss = -np.log(np.take_along_axis(checked, labels[tips.validation, None], axis=1) + 1e-9).mean()
        outcomes.append((tested.argmax(axis=1), float(loss)))
    return min(outcomes, key=lambda outcome: outcome[1])


@cache
def _network(terms: int, width: int, contexts: int) -> Any:
    """One traced network serves every fit."""
    words, context = keras.Input((None,), dtype="int32"), keras.Input((contexts,))
    states = keras.layers.LSTM(UNITS, return_sequences=True)(keras.layers.Embedding(terms, width)(words))
    joined = keras.layers.Concatenate()([keras.layers.GlobalMaxPooling1D()(states), context])
    network = keras.Model([words, context], keras.layers.Dense(CLASSES, "softmax")(joined))
    network.compile(keras.optimizers.Adam(), "sparse_categorical_crossentropy")
    network.optimizer.build(network.trainable_variables)
    return network


@cache
def _codes(tips: Tips) -> Floats:
    features = tips.features
    clean = features[tips.train]
    noisy = clean * (np.random.default_rng(tips.seed).random(clean.shape, np.float32) >= NOISE)
    coder = MLPRegressor(
        hidden_layer_sizes=(CODE,),
        activation="tanh",
        max_iter=6,
        learning_rate_init=0.003,
        random_state=tips.seed,
    )
    coder.fit(noisy, clean)
    codes = np.tanh(features @ coder.coefs_[0] + coder.intercepts_[0])
    return (codes - codes.mean(axis=0)) / codes.std(axis=0)


def _perceptron(layers: tuple[int, ...], seed: int) -> MLPClassifier:
    return MLPClassifier(layers, max_iter=8, learning_rate_init=0.004, random_state=seed)


def _guess(classifier: Any, features: Any, tips: Tips, labels: Numbers) -> Numbers:
    return classifier.fit(features[tips.train], labels[tips.train]).predict(features[tips.test])
