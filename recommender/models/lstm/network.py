"""The network in Keras, for training. `scorer.py` holds the same forward pass in NumPy."""

import os
from functools import lru_cache
from typing import Any

import numpy as np

from recommender.models.lstm.encoding import CONTEXTS, RELATIONS
from recommender.saving import Arrays
from recommender.tuning.space import Values
from recommender.visits import Floats

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import keras
import tensorflow as tf

NEVER = -1e4  # a logit that no softmax picks

BATCH = {
    **{name: tf.TensorSpec([None] * rank, tf.int32) for name, rank in (("venues", 1), ("negatives", 1))},
    **{name: tf.TensorSpec([None, None], tf.int32) for name in ("visits", "targets")},
    **{name: tf.TensorSpec([None] * 3, tf.int32) for name in ("visit_contexts", "query_contexts")},
    **{name: tf.TensorSpec([None] * 3) for name in ("visible", "negative_remoteness")},
    **{name: tf.TensorSpec([None] * 2) for name in ("taught", "target_remoteness")},
    "relations": tf.TensorSpec([None, None, RELATIONS, None]),
    "negative_log_odds": tf.TensorSpec([None]),
}


class Network:
    """One softmax over two ways to choose a venue: afresh among all, or by pointing back at a past visit."""

    def __init__(self, venue_count: int, trait_count: int, units: int) -> None:
        self.lstm = keras.layers.LSTM(units, return_sequences=True)
        self.lstm.build((None, None, units))
        shapes = {
            "own": (venue_count, units),
            "projection": (trait_count, units),
            "bias": (venue_count,),
            "contexts": (CONTEXTS, units),
            "taste": (units, units),
            "hidden": (units, units),
            "output": (units, units),
            "heads": (units, units + RELATIONS + 2),
            "head_bias": (units + RELATIONS + 2,),
        }
        self.weights = {name: keras.Variable(np.zeros(shape, np.float32)) for name, shape in shapes.items()}
        self.weights.update(zip(("kernel", "recurrent", "gate_bias"), self.lstm.weights, strict=True))
        self.traits = tf.Variable(tf.zeros((venue_count, trait_count)), trainable=False)
        self.dropout, self.decay = tf.Variable(0.0), tf.Variable(0.0)
        self.optimizer = keras.optimizers.Adam()
        self.optimizer.build(list(self.weights.values()))
        self._step = tf.function(
            self._learn, input_signature=[BATCH, tf.TensorSpec([], tf.bool)], autograph=False
        )

    def start(self, weights: Arrays, traits: Floats, values: Values) -> None:
        for variable in self.optimizer.variables:
            variable.assign(tf.zeros_like(variable))
        for name, variable in self.weights.items():
            variable.assign(weights[name])
        self.traits.assign(traits)
        self.dropout.assign(values["dropout"])
        self.decay.assign(values["weight_decay"])
        self.optimizer.learning_rate = values["learning_rate"]

    def read(self) -> Arrays:
        return {name: variable.numpy() for name, variable in self.weights.items()}

    def run(self, batch: Arrays, *, learn: bool) -> float:
        """The batch's summed loss. One graph serves training and checking, since tracing it takes seconds."""
        return float(self._step(tensors(batch), learn))

    def logits(self, batch: dict[str, Any], dropout: Any = 0.0) -> tuple[Any, Any, Any]:
        """Of choosing the target afresh, of choosing each negative afresh, and of returning to each visit."""
        weights, units = self.weights, self.lstm.units
        venues = tf.gather(weights["own"], batch["venues"])
        venues += tf.gather(self.traits, batch["venues"]) @ weights["projection"]
        bias = tf.gather(weights["bias"], batch["venues"])
        visits = tf.gather(venues, batch["visits"])
        window = visits[:, -tf.shape(batch["targets"])[1] :]
        states = self.lstm(self._dropped(window, dropout, 0) + self._context(batch["visit_contexts"]))
        visible = batch["visible"]
        taste = visible @ visits / tf.maximum(tf.reduce_sum(visible, -1, keepdims=True), 1)
        wish = self._dropped(states + taste @ weights["taste"], dropout, 1) + self._context(
            batch["query_contexts"]
        )
        wish += tf.nn.relu(wish @ weights["hidden"]) @ weights["output"]
        heads = wish @ weights["heads"] + weights["head_bias"]
        pointer, bearing, loyalty, reluctance = tf.split(heads, [units, RELATIONS, 1, 1], axis=-1)
        target = tf.reduce_sum(wish * tf.gather(venues, batch["targets"]), -1)
        target += tf.gather(bias, batch["targets"]) - reluctance[..., 0] * batch["target_remoteness"]
        negatives = tf.einsum("bqu,nu->bqn", wish, tf.gather(venues, batch["negatives"]))
        negatives += tf.gather(bias, batch["negatives"]) - reluctance * batch["negative_remoteness"]
        returns = tf.matmul(pointer, visits, transpose_b=True) + loyalty
        returns += tf.einsum("bqr,bqrv->bqv", bearing, batch["relations"])
        return target, negatives, returns + NEVER * (1 - visible)

    def _loss(self, batch: dict[str, Any], dropout: Any) -> Any:
        """A sampled softmax, corrected for how often each negative is drawn (Bengio and Senécal, 2008)."""
        target, negatives, returns = self.logits(batch, dropout)
        wanted = batch["targets"][..., None]
        negatives = tf.where(
            tf.equal(wanted, batch["negatives"]), NEVER, negatives - batch["negative_log_odds"]
        )
        chances = tf.nn.softmax(tf.concat([target[..., None], returns, negatives], -1))
        right = tf.cast(tf.equal(wanted, batch["visits"][:, None]), tf.float32)
        chance = chances[..., 0] + tf.reduce_sum(chances[..., 1 : 1 + tf.shape(right)[-1]] * right, -1)
        return -tf.reduce_sum(tf.math.log(chance + 1e-12) * batch["taught"])

    def _learn(self, batch: dict[str, Any], learn: Any) -> Any:
        variables = list(self.weights.values())
        with tf.GradientTape() as tape:
            loss = self._loss(batch, tf.where(learn, self.dropout, 0.0))
            mean = loss / tf.maximum(tf.reduce_sum(batch["taught"]), 1)
        gradients = [tf.convert_to_tensor(gradient) for gradient in tape.gradient(mean, variables)]

        def update() -> None:
            self.optimizer.apply(gradients, variables)
            own = self.weights["own"]  # what a venue's traits do not explain is drawn towards nothing
            own.assign(own * (1 - self.optimizer.learning_rate * self.decay))

        tf.cond(learn, update, lambda: None)
        return loss

    def _context(self, rows: Any) -> Any:
        return tf.reduce_sum(tf.gather(self.weights["contexts"], rows), -2)

    def _dropped(self, values: Any, rate: Any, layer: int) -> Any:
        seed = tf.stack([tf.cast(self.optimizer.iterations, tf.int32), layer])
        kept = tf.random.stateless_uniform(tf.shape(values), seed) >= rate
        return values * tf.cast(kept, tf.float32) / (1 - rate)


def tensors(batch: Arrays) -> dict[str, Any]:
    return {name: np.asarray(batch[name], spec.dtype.as_numpy_dtype) for name, spec in BATCH.items()}


@lru_cache(maxsize=1)
def network_for(venue_count: int, trait_count: int, units: int) -> Network:
    """A run fits several networks of one shape, which share a traced graph."""
    return Network(venue_count, trait_count, units)
